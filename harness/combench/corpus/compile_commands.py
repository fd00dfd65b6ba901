"""Reads a JSON compilation database, as CMake, Meson, Ninja and Bear write it."""

import json
import os
import shlex
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from combench.corpus.recipe import list_faults
from combench.errors import InputError

# Builds list these too, and they give no bitcode.
_NOT_COMPILED = (".s", ".asm", ".rc", ".h", ".hh", ".hpp", ".hxx")


class _Entry(BaseModel):
    directory: str
    file: str
    arguments: list[str] | None = None
    command: str | None = None


class CompileCommand(NamedTuple):
    directory: Path
    source: Path
    # The words, or a command line that is yet to be split into them.
    arguments: tuple[str, ...] | str

    def words(self) -> list[str]:
        if isinstance(self.arguments, str):
            return split_words(self.arguments)
        return list(self.arguments)


def read_compile_commands(path: Path) -> list[CompileCommand]:
    """`path` is the database, or the folder that holds it."""
    if path.is_dir():
        path /= "compile_commands.json"
    try:
        entries = TypeAdapter(list[_Entry]).validate_python(json.loads(path.read_bytes()))
    except ValidationError as error:
        raise InputError(f"{path} is no compilation database:\n{list_faults(error)}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. Generate it again.") from None
    wanted = [entry for entry in entries if not entry.file.lower().endswith(_NOT_COMPILED)]
    if not wanted:
        raise InputError(f"{path} lists no source file. Configure the project, then try again.")
    return list(dict.fromkeys(_as_command(entry, path) for entry in wanted))


def split_words(line: str) -> list[str]:
    """Quotes and backslashes as in a shell. Nothing is expanded."""
    try:
        return shlex.split(line)
    except ValueError as error:
        raise InputError(f"its command cannot be split into words: {error}") from None


def resolve(directory: Path, name: str) -> Path:
    return Path(os.path.normpath(directory / name))


def _as_command(entry: _Entry, database: Path) -> CompileCommand:
    arguments = tuple(entry.arguments or ()) or entry.command
    if not arguments:
        raise InputError(f"{database}: the entry for {entry.file} has no `arguments` or `command`.")
    directory = database.parent.absolute() / entry.directory
    return CompileCommand(directory, resolve(directory, entry.file), arguments)
