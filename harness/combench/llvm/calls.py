"""Calls llvmlite in a child process."""

import atexit
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

import llvmlite.binding as llvm

from combench.processes.child import Child

T = TypeVar("T")

LLVM_VERSION = ".".join(map(str, llvm.llvm_version_info))

# Quick calls share a child, since starting one would dwarf them. After a slow call the child is
# ended, which gives its memory back.
_QUICK_SECONDS = 1.0
_idle: dict[tuple[str, ...], deque[Child]] = {}


def call_llvm(
    task: Callable[[], T], *, options: Sequence[str] = (), timeout: float | None = None
) -> T:
    """Run `task` in a process whose LLVM has the command-line `options`.

    Raises what `task` raises, `ChildDiedError` or `ChildTimeoutError`.
    """
    with borrow_llvm(options) as child:
        return child.call(task, timeout)


@contextmanager
def borrow_llvm(options: Sequence[str] = ()) -> Iterator[Child]:
    """A child for several calls in a row. Others may have used it before."""
    idle = _idle.setdefault(tuple(options), deque())
    child = _take(idle) or start_llvm(options)
    started = time.monotonic()
    try:
        yield child
    except BaseException:
        child.close()
        raise
    if time.monotonic() - started < _QUICK_SECONDS:
        idle.append(child)
    else:
        child.close()


def start_llvm(options: Sequence[str] = ()) -> Child:
    """A new child with llvmlite loaded and `options` set. The caller closes it."""
    child = Child()
    try:
        child.call(partial(configure_llvm, options))
    except BaseException:
        child.close()
        raise
    return child


@atexit.register
def close_idle_children() -> None:
    for idle in _idle.values():
        while child := _take(idle):
            child.close()


def _take(idle: deque[Child]) -> Child | None:
    with suppress(IndexError):
        while not (child := idle.pop()).is_alive:
            child.close()
        return child
    return None


def configure_llvm(options: Sequence[str]) -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    for option in options:
        llvm.set_option("combench", option)
