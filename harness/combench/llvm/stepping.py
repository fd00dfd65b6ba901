"""Runs one iteration of llvmlite's InstCombine, or chosen visits of it, on one function.

LLVM's debug counter picks the visits. It cannot be reset, so each iteration gets a fork of the
child. From one to the next the module goes as text, with the order of its use lists.
"""

import os
import signal
import tempfile
import traceback
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple, NoReturn

import llvmlite.binding as llvm

from combench.errors import InputError
from combench.llvm.calls import call_llvm
from combench.llvm.modules import parse_module, printed_text
from combench.llvm.passes import combine_function, target_machine
from combench.processes.child import ChildDiedError

_KEEP_USE_ORDER = ("-preserve-ll-uselistorder",)
_NO_VISIT = str(2**62)


class Outcome(NamedTuple):
    # The exit status. There is no text unless it is 0.
    status: int
    text: str
    stderr: str

    @property
    def timed_out(self) -> bool:
        return self.status == -signal.SIGALRM


def ordered_text(module: bytes) -> str:
    """The module as LLVM prints it, with `uselistorder` directives."""
    return call_llvm(partial(printed_text, module), options=_KEEP_USE_ORDER)


def text_if_valid(text: str) -> str | None:
    """The module as LLVM prints it, without such directives."""
    try:
        return call_llvm(partial(_print_if_valid, text))
    except ChildDiedError:
        return None


def with_names(text: str, function: str, value: str, block: str) -> str:
    """Give each numbered value and block of `function` a name: a prefix, then its number."""
    return call_llvm(partial(_name, text, function, value, block), options=_KEEP_USE_ORDER)


def iterate(
    text: str, function: str, visits: list[range], timeout: float, *, trace: bool = False
) -> Outcome:
    """Make only those `visits`, counted from 0. Dead code is deleted all the same."""
    chunks = [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in visits if span]
    options = [f"-debug-counter=instcombine-visit={':'.join(chunks) or _NO_VISIT}"]
    if trace:
        options.append("-debug-only=instcombine")
    task = partial(_combine, text, function, options)
    return call_llvm(partial(_in_fork, task, timeout), options=_KEEP_USE_ORDER)


# The rest runs in the child.


def _print_if_valid(text: str) -> str | None:
    """Raising would cost the child its life, and a reduction makes many invalid attempts."""
    try:
        return printed_text(text.encode())
    except InputError:
        return None


def _name(text: str, function: str, value_prefix: str, block_prefix: str) -> str:
    with parse_module(text.encode()) as module:
        body, numbers = module.get_function(function), count()
        for argument in body.arguments:
            argument.name = argument.name or f"{value_prefix}{next(numbers)}"
        for block in body.blocks:
            block.name = block.name or f"{block_prefix}{next(numbers)}"
            for instruction in block.instructions:
                if not instruction.name and instruction.type.type_kind != llvm.TypeKind.void:
                    instruction.name = f"{value_prefix}{next(numbers)}"
        return str(module)


def _combine(text: str, function: str, options: list[str]) -> str:
    for option in options:
        llvm.set_option("combench", option)
    module = llvm.parse_assembly(text, llvm.create_context())
    combine_function(module.get_function(function), target_machine(module))
    return str(module)


def _in_fork(task: Callable[[], str], timeout: float) -> Outcome:
    with tempfile.TemporaryFile() as result, tempfile.TemporaryFile() as stderr:
        if (pid := os.fork()) == 0:
            _finish_fork(task, timeout, result.fileno(), stderr.fileno())
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        result.seek(0)
        stderr.seek(0)
        return Outcome(status, result.read().decode(), stderr.read().decode(errors="replace"))


def _finish_fork(task: Callable[[], str], timeout: float, result: int, stderr: int) -> NoReturn:
    try:
        os.dup2(stderr, 2)
        signal.setitimer(signal.ITIMER_REAL, timeout)
        with open(result, "wb") as file:
            file.write(task().encode())
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
