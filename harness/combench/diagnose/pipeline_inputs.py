"""Gets the module as an InstCombine in the middle of a pipeline received it."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from combench.diagnose.listing import Listing
from combench.drivers.llvm import LlvmDriver
from combench.drivers.opt import OptDriver
from combench.drivers.real import measure_once
from combench.errors import InputError
from combench.ir.module import Module

_FIRST_WITH_DUMP_FOLDER = 18
_FIRST_WITH_SEVERAL_NUMBERS = 22
_BANNER = re.compile(r"; \*\*\* IR Dump Before (?:\d+-)?InstCombinePass on (.*) \*\*\*")


class Wanted(NamedTuple):
    """LLVM's dumps do not tell their place in the pipeline, so the length picks them out."""

    function: str
    instructions: int | None


def pipeline_inputs(
    driver: LlvmDriver | OptDriver, module: bytes, wanted: Sequence[Wanted]
) -> Iterator[tuple[Wanted, bytes]]:
    """Run the pipeline again, and yield each input that fits, in order."""
    major = driver.opt.major if isinstance(driver, OptDriver) else _FIRST_WITH_SEVERAL_NUMBERS
    if major < _FIRST_WITH_DUMP_FOLDER:
        raise InputError(
            f"LLVM {major} cannot hand out the middle of a pipeline; that takes "
            f"{_FIRST_WITH_DUMP_FOLDER} or later. Save it with -print-before=instcombine "
            "-print-module-scope, and name that file."
        )
    only = [f"-filter-print-funcs={name}" for name in {each.function for each in wanted}]
    chosen = ["-print-before=instcombine"]
    if major >= _FIRST_WITH_SEVERAL_NUMBERS:
        # A whole module takes long to print, so the functions alone first show which to ask for.
        with _dumps(driver, module, [*only, *chosen]) as dumps:
            numbers = {_number(path) for _, path in _fitting(dumps, wanted)}
        chosen = [f"-print-before-pass-number={number}" for number in numbers]
    whole = ["-print-module-scope", "-preserve-ll-uselistorder"]
    with _dumps(driver, module, [*only, *chosen, *whole]) as dumps:
        for each, path in _fitting(dumps, wanted):
            yield each, path.read_bytes()


@contextmanager
def _dumps(driver: LlvmDriver | OptDriver, module: bytes, flags: list[str]) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory(prefix="combench-") as folder:
        flags = [*flags, f"-ir-dump-directory={folder}"]
        driver = replace(driver, plan=replace(driver.plan, visits=False))
        if isinstance(driver, OptDriver):
            opt = replace(driver.opt, arguments=(*driver.opt.arguments, *flags))
            measure_once(replace(driver, opt=opt), module)
        else:
            measure_once(replace(driver, options=tuple(flags)), module)
        yield sorted(Path(folder).iterdir(), key=_number)


def _number(dump: Path) -> int:
    return int(dump.name.partition("-")[0])


def _fitting(dumps: list[Path], wanted: Sequence[Wanted]) -> Iterator[tuple[Wanted, Path]]:
    for path in dumps:
        text = path.read_text(errors="replace")
        banner = _BANNER.match(text)
        for found in Module(text).definitions:
            if banner and found.name == banner[1]:
                fits = (None, len(Listing(text[found.start : found.end])))
                for each in dict.fromkeys(wanted):
                    if each.function == found.name and each.instructions in fits:
                        yield each, path
