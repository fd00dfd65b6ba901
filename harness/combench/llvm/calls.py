"""Calls llvmlite in a child process."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

import llvmlite.binding as llvm

from combench.processes.child import Child
from combench.processes.spares import Spares

T = TypeVar("T")

LLVM_VERSION = ".".join(map(str, llvm.llvm_version_info))


def call_llvm(
    task: Callable[[], T], *, options: Sequence[str] = (), timeout: float | None = None
) -> T:
    """Run `task` in a process whose LLVM has the command-line `options`.

    Raises what `task` raises, `ChildDiedError` or `ChildTimeoutError`.
    """
    with borrow_llvm(options) as child:
        return child.call(task, timeout)


def borrow_llvm(options: Sequence[str] = ()) -> AbstractContextManager[Child]:
    """A child for several calls in a row. Others may have used it before."""
    return _children.borrow(tuple(options))


def start_llvm(options: Sequence[str] = ()) -> Child:
    """A new child with llvmlite loaded and `options` set. The caller closes it."""
    child = Child()
    try:
        child.call(partial(configure_llvm, options))
    except BaseException:
        child.close()
        raise
    return child


_children: Spares[tuple[str, ...], Child] = Spares(start_llvm)


def configure_llvm(options: Sequence[str]) -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    for option in options:
        llvm.set_option("combench", option)
