"""Measures a module around the functions on which LLVM hangs or crashes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from combench.llvm.watch import Attempt, Fault
from combench.records.measures import Execution, Failure, Measurement

# Each costs another pass over the module.
MOST_FAULTS_IN_A_MODULE = 50


class Exclusion(NamedTuple):
    """A function to leave alone once `after` executions have finished."""

    function: str
    after: int


@dataclass
class Recovery:
    """The executions that finished, and what had to be left out for that."""

    executions: list[Execution] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def reached_the_end(self) -> bool:
        return all(fault.execution for fault in self.faults)

    def measurement(self) -> Measurement:
        executions = list(self.executions)
        # Last first, so that the earlier places stay valid.
        for exclusion, fault in reversed(list(zip(self.exclusions, self.faults, strict=False))):
            assert fault.execution
            executions.insert(exclusion.after, fault.execution)
        return Measurement(executions, failures=[_as_failure(fault) for fault in self.faults])


def recover(attempt: Callable[[Sequence[Exclusion]], Attempt]) -> Recovery:
    """Repeat `attempt`, each time without the function that ended the one before."""
    recovery = Recovery()
    while True:
        recovery.executions, fault = attempt(recovery.exclusions)
        if fault is None:
            return recovery
        if fault.execution is None:
            recovery.faults.append(fault)
            return recovery
        function = fault.execution.function
        if any(function == each.function for each in recovery.exclusions):
            return _give_up(recovery, fault, f"this opt cannot be told to skip {function!r}")
        recovery.faults.append(fault)
        recovery.exclusions.append(Exclusion(function, len(recovery.executions)))
        if len(recovery.exclusions) == MOST_FAULTS_IN_A_MODULE:
            return _give_up(recovery, fault, f"{MOST_FAULTS_IN_A_MODULE} functions hung or crashed")


def _give_up(recovery: Recovery, fault: Fault, reason: str) -> Recovery:
    recovery.faults.append(Fault(fault.kind, f"the rest of the module is unmeasured: {reason}"))
    return recovery


def _as_failure(fault: Fault) -> Failure:
    if fault.execution is None:
        return Failure(fault.kind, fault.message)
    return Failure(fault.kind, fault.message, fault.execution.function, fault.execution.stage)
