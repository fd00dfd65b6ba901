"""Makes the three snapshots of the `staged` scenario from unoptimised bitcode."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import llvmlite.binding as llvm

from combench.llvm.calls import borrow_llvm
from combench.llvm.modules import read_module
from combench.llvm.passes import combine_function, run_passes, target_machine
from combench.llvm.recovery import MOST_FAULTS_IN_A_MODULE
from combench.llvm.watch import patience
from combench.processes.child import Child, ChildDiedError, ChildTimeoutError
from combench.records.measures import Failure, StopReason


class Step(NamedTuple):
    # Whether InstCombine runs before the passes.
    combines: bool
    passes: tuple[str, ...] | None  # None is the whole of -O3
    options: tuple[str, ...] = ()


_SCALAR = (
    "jump_threading simplify_cfg reassociate loop_rotate sccp new_gvn "
    "mem_copy_opt dead_store_elimination simplify_cfg"
)
STEPS = {
    "early": [Step(False, ("sroa", "simplify_cfg"))],
    "scalar": [Step(True, tuple(_SCALAR.split()))],
    "inlined": [Step(True, ()), Step(False, None, ("-opt-disable=instcombine",))],
}

_DIED = (ChildDiedError, ChildTimeoutError)
# All of -O3, in a build with assertions, on a busy machine.
_EXTRA_PATIENCE = 10


def make_stages(module: Path, folder: Path, timeout: float) -> list[Failure]:
    """Write `STAGE.bc` into `folder` for each stage that can be made, and report the rest.

    A function on which InstCombine hangs or crashes goes on to the next stage uncombined.
    """
    failures: list[Failure] = []
    source = module
    for stage, steps in STEPS.items():
        target = folder / f"{stage}.bc"
        try:
            for step in steps:
                while fault := _try_step(step, source, target, timeout, failures):
                    failures.append(fault._replace(stage=stage))
                source = target
        except _DIED as error:
            target.unlink(missing_ok=True)
            message = f"LLVM could not make this stage: {error}"
            return [*failures, Failure(_kind(error), message, stage=stage)]
    return failures


def _try_step(
    step: Step, source: Path, target: Path, timeout: float, failures: list[Failure]
) -> Failure | None:
    """Combine one function at a time, so that each has its own time limit and gets the blame."""
    limit = max(timeout, patience(_EXTRA_PATIENCE * source.stat().st_size))
    with borrow_llvm(step.options) as child:
        names = child.call(partial(_load, source), limit)
        if step.combines and (fault := _combine_each(child, names, timeout, failures)):
            return fault
        child.call(partial(_finish, step.passes, target), limit)
    return None


def _combine_each(
    child: Child, names: list[str], timeout: float, failures: list[Failure]
) -> Failure | None:
    left_out = {failure.function for failure in failures}
    for index, name in enumerate(names):
        try:
            if name not in left_out:
                child.call(partial(_combine, index), timeout)
        except _DIED as error:
            if len(failures) == MOST_FAULTS_IN_A_MODULE:
                raise
            return Failure(_kind(error), f"left uncombined in making this stage: {error}", name)
    return None


def _kind(error: Exception) -> StopReason:
    return StopReason.CRASH if isinstance(error, ChildDiedError) else StopReason.TIMEOUT


# The rest runs in the child, which holds one module from call to call.


class _Loaded(NamedTuple):
    module: llvm.ModuleRef
    machine: llvm.TargetMachine
    functions: list[llvm.ValueRef]


_loaded: _Loaded


def _load(source: Path) -> list[str]:
    global _loaded
    module = read_module(source)
    functions = [function for function in module.functions if not function.is_declaration]
    _loaded = _Loaded(module, target_machine(module), functions)
    return list(_names(module))


def _names(module: llvm.ModuleRef) -> Iterator[str]:
    """Of the definitions. LLVM numbers what has no name, starting with the variables."""
    numbers = count(sum(not _name(variable) for variable in module.global_variables))
    for function in module.functions:
        name = _name(function) or str(next(numbers))
        if not function.is_declaration:
            yield name


def _name(value: llvm.ValueRef) -> str:
    try:
        return str(value.name)
    except UnicodeDecodeError as error:
        return error.object.decode(errors="backslashreplace")


def _combine(index: int) -> None:
    combine_function(_loaded.functions[index], _loaded.machine)


def _finish(passes: tuple[str, ...] | None, target: Path) -> None:
    run_passes(_loaded.module, passes)
    # Going through bitcode after each step settles the order of use lists.
    target.write_bytes(_loaded.module.as_bitcode())
