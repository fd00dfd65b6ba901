"""LLVM's own `-stats` for one InstCombine pass."""

import re
from functools import partial

import llvmlite.binding as llvm

from combench.llvm.calls import start_llvm
from combench.llvm.modules import parse_module
from combench.llvm.passes import run_passes

_STATISTIC = re.compile(r"^ *(\d+) instcombine +- (.*)$", re.MULTILINE)


def instcombine_statistics(content: bytes, timeout: float | None = None) -> dict[str, int]:
    """Each count by its description, after one iteration on a module's bitcode or text."""
    with start_llvm(["-stats"]) as child:
        child.call(partial(_combine_and_report, content), timeout)
        return {meaning: int(count) for count, meaning in _STATISTIC.findall(child.output())}


def count_rewrites(content: bytes, timeout: float | None = None) -> int:
    # LLVM leaves out a count of zero.
    return instcombine_statistics(content, timeout).get("Number of insts combined", 0)


def _combine_and_report(content: bytes) -> None:
    with parse_module(content) as module:
        run_passes(module, ["instruction_combine"])
    llvm.shutdown()  # prints the statistics
