"""The Python combiner as a filter: one module in, its combined text out."""

import os
import re
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import TypeAlias

from combench.combiner.module import Combined, combine_module
from combench.corpus.content import as_file, crashed_on_reading, module_chunks, open_input
from combench.drivers.combiner_variants import combiner_variants
from combench.drivers.settings import Settings
from combench.errors import InputError, about
from combench.llvm.calls import call_llvm
from combench.llvm.modules import bitcode_of, printed_text
from combench.processes.child import ChildDiedError

Given: TypeAlias = str | bytes | os.PathLike[str]


def read_as_printed(module: Given) -> str:
    """A user's text, bitcode or file, as LLVM prints it after verifying it."""
    with about(_name_of(module)):
        if isinstance(module, os.PathLike):
            with open_input(Path(module)) as file:
                return _print(file)
        return _print(as_file(module if isinstance(module, bytes) else str(module).encode()))


def combine_given(module: Given, settings: Settings) -> Combined:
    options, *others = combiner_variants(settings).values()
    if others:
        raise InputError("combine gives one result, so each --set key takes one value.")
    if isinstance(module, str) and re.fullmatch(r"\S+\.(ll|bc)", module):
        raise InputError(f"a str is read as LLVM text. For the file, give Path({module!r}).")
    limits, printed = settings.limits, read_as_printed(module)
    with about(_name_of(module)):
        return combine_module(printed, options, limits)


def write_module(text: str, path: Path) -> None:
    """As bitcode if the name ends in `.bc`, and else as text."""
    content = text.encode()
    if path.suffix.lower() == ".bc":
        with about(f"cannot write {path} as bitcode"):
            content = call_llvm(partial(bitcode_of, content))
    path.write_bytes(content)


def _name_of(module: Given) -> str:
    return os.fspath(module) if isinstance(module, os.PathLike) else "the module"


def _print(file: BufferedReader) -> str:
    try:
        return call_llvm(partial(printed_text, b"".join(module_chunks(file))))
    except ChildDiedError as error:
        raise InputError(crashed_on_reading(error)) from None
