"""Which corpora exist, and which of them are in the cache."""

from typing import NamedTuple

from combench.atomic import remove
from combench.corpus.build import built_folder, cached_build
from combench.corpus.cache import cache_root
from combench.corpus.imported import imported_corpora
from combench.corpus.modules import Corpus, read_index
from combench.corpus.recipe import read_recipe, shipped_recipes
from combench.errors import InputError


class Listing(NamedTuple):
    name: str
    description: str
    is_quick: bool
    cached: Corpus | None


def list_corpora() -> list[Listing]:
    listings = []
    for name, path in shipped_recipes().items():
        recipe = read_recipe(path)
        listings.append(Listing(name, recipe.description, recipe.quick, cached_build(path)))
    for name, index in imported_corpora().items():
        listings.append(Listing(name, "Imported", False, read_index(name, index)))
    return listings


def forget_corpus(name: str) -> None:
    """Remove a corpus's bitcode. Its stages stay, since other inputs may share them."""
    if name in imported_corpora():
        remove(imported_corpora()[name].parent)
    elif name in shipped_recipes():
        remove(cache_root() / built_folder(name))
    else:
        raise InputError(f"unknown corpus {name!r}. `combench corpus list` shows those that exist.")
