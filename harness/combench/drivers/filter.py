"""The Python combiner as a filter: one module in, its combined text out."""

import os
from functools import partial
from io import BufferedReader
from pathlib import Path

from combench.combiner.module import Combined, combine_module
from combench.corpus.content import as_file, crashed_on_reading, module_chunks, open_input
from combench.drivers.combiner_variants import combiner_variants
from combench.drivers.settings import Settings
from combench.errors import InputError, about
from combench.llvm.calls import call_llvm
from combench.llvm.modules import printed_text
from combench.processes.child import ChildDiedError


def read_as_printed(module: str | bytes | os.PathLike[str]) -> str:
    """A user's text, bitcode or file, as LLVM prints it after verifying it."""
    if isinstance(module, os.PathLike):
        with about(module), open_input(Path(module)) as file:
            return _print(file)
    with about("the module"):
        content = module if isinstance(module, bytes) else str(module).encode()
        return _print(as_file(content))


def combine_text(printed: str, settings: Settings) -> Combined:
    options, *others = combiner_variants(settings).values()
    if others:
        raise InputError("combine gives one result, so each --set key takes one value.")
    return combine_module(printed, options, settings.limits)


def _print(file: BufferedReader) -> str:
    try:
        return call_llvm(partial(printed_text, b"".join(module_chunks(file))))
    except ChildDiedError as error:
        raise InputError(crashed_on_reading(error)) from None
