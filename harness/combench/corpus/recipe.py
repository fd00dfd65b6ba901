"""A recipe: where a corpus's source is published, and how it is compiled."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from combench.corpus.content import read_user_text
from combench.errors import InputError

# Stands for all the shipped recipes that set `quick`.
QUICK = "quick"

_SHIPPED = Path(__file__).with_name("shipped")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Source(_Strict):
    registry: Literal["pypi", "npm"]
    # These two go into a client's command, so they can be no option, path or address.
    package: Annotated[str, Field(pattern=r"^(@[\w.-]+/)?\w[\w.-]*$")]
    version: Annotated[str, Field(pattern=r"^\d[\w.+!-]*$")]
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]
    # A platform tag: fetch that wheel instead of the source distribution.
    wheel: Annotated[str, Field(pattern=r"^\w[\w.]*$")] | None = None
    # An archive inside the package that holds the real source.
    inner_archive: str | None = None
    # Files that the package's own build would generate, by path.
    generated: dict[str, str] = {}


class Build(_Strict):
    directory: str = "."
    files: Annotated[list[str], Field(min_length=1)]
    exclude: list[str] = []
    flags: list[str] = []
    # Compile each folder's files as one unit, except for those that match `separate`.
    unity: bool = False
    separate: list[str] = []


class Recipe(_Strict):
    description: str = ""
    licence: str = ""
    quick: bool = False
    # Without a source, the files lie beside the recipe.
    source: Source | None = None
    build: Annotated[list[Build], Field(min_length=1)]


def shipped_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"), key=lambda p: p.stem)}


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(read_user_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise InputError(f"{path} is not a valid recipe:\n{list_faults(error)}") from None


def list_faults(error: ValidationError, most: int = 10) -> str:
    return "\n".join(
        f"  {'.'.join(map(str, fault['loc'])) or 'top level'}: {fault['msg']}"
        for fault in error.errors()[:most]
    )
