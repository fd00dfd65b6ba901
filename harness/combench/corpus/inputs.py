"""Turns what the user named into corpora."""

import os
import shlex
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TypeAlias

import llvmlite.binding
import llvmlite.ir

from combench.corpus.build import build_recipe
from combench.corpus.files import corpus_at, corpus_of
from combench.corpus.imported import imported_corpora
from combench.corpus.modules import Corpus, UniqueNames, read_index
from combench.corpus.recipe import QUICK, read_recipe, shipped_recipes
from combench.errors import InputError
from combench.processes.pool import Workers

Input: TypeAlias = str | os.PathLike[str] | llvmlite.binding.ModuleRef | llvmlite.ir.Module


def gather(inputs: Sequence[Input], workers: Workers, cc: str | None = None) -> list[Corpus]:
    """A corpus's name wins over a path that is spelled the same; `./name` means the path."""
    if not inputs:
        raise InputError("there is no input. Name a corpus, a file or a folder.")
    # All names are looked up first, so that a slip in the last one costs no build.
    found = list(dict.fromkeys(place for each in inputs for place in _locate(each)))
    if cc is not None and not any(map(_is_recipe, found)):
        raise InputError("--cc applies to recipes, and none is among the inputs. Leave it out.")
    corpora = [_open(place, workers, cc) for place in found]
    unique = UniqueNames()
    for corpus in corpora:
        corpus.name = unique(corpus.name)
    return corpora


def _locate(given: Input) -> Iterator[Input]:
    """Yield a path, the name of an imported corpus, or a module."""
    recipes = shipped_recipes()
    if isinstance(given, llvmlite.binding.ModuleRef | llvmlite.ir.Module):
        yield given
    elif not isinstance(given, str | os.PathLike):
        raise InputError(f"cannot measure a {type(given).__name__}. Give a name, path or module.")
    elif given == QUICK:
        yield from (path for path in recipes.values() if read_recipe(path).quick)
    elif given in recipes:
        yield recipes[str(given)]
    elif given in imported_corpora():
        yield given
    elif os.path.exists(given):  # noqa: PTH110, since Path("") is "." and long names raise
        yield Path(given)
    else:
        raise _unknown(os.fspath(given))


def _unknown(given: str) -> InputError:
    if "/" in given or "." in given:
        return InputError(f"{given}: no such file or folder. Check the path.")
    names = [*shipped_recipes(), *imported_corpora(), QUICK]
    guess = "".join(f" Did you mean {name}?" for name in get_close_matches(given, names, 1))
    return InputError(
        f"unknown corpus {given!r}, and no file has that name.{guess}\n"
        f"The corpora are: {', '.join(names)}."
    )


def _is_recipe(place: Input) -> bool:
    return isinstance(place, Path) and place.suffix.lower() == ".toml"


def _open(place: Input, workers: Workers, cc: str | None) -> Corpus:
    if isinstance(place, str):
        return read_index(place, imported_corpora()[place])
    if isinstance(place, os.PathLike):
        path = Path(place)
        if path.name == "compile_commands.json":
            command = shlex.join(["combench", "corpus", "import", str(path), "--name", "NAME"])
            raise InputError(f"import it first: {command}")
        return build_recipe(path, workers, cc) if _is_recipe(path) else corpus_at(path)
    name = "module" if place.name in ("", "<string>") else place.name
    is_built = isinstance(place, llvmlite.binding.ModuleRef)
    return corpus_of(name, place.as_bitcode() if is_built else str(place).encode())
