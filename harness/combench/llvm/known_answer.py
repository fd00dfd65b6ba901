"""A tiny module that every InstCombine from LLVM 10 on treats alike, to check a method with."""

from combench.records.measures import Execution, Measurement, StopReason

# Prepare folds %three, a visit rewrites %zero, and a second iteration finds nothing to do.
MODULE = b"""
declare void @keep(i32, i32)

define void @busy(i32 %x) {
  %three = add i32 1, 2
  %zero = xor i32 %x, %x
  call void @keep(i32 %three, i32 %zero)
  ret void
}

define i32 @idle(i32 %x) {
  ret i32 %x
}
"""

TO_A_FIXPOINT = [
    ("busy", [True, False], StopReason.FIXPOINT, 4, 2),
    ("idle", [False], StopReason.FIXPOINT, 1, 1),
]
CAPPED_AT_ONE = [("busy", [True], StopReason.CAP, 4, 2), TO_A_FIXPOINT[1]]
WORKLIST_INITIAL = [3, 2, 1]
REWRITES = [1, 0, 0]


def outline(measurement: Measurement) -> list[object]:
    """What to compare with `TO_A_FIXPOINT` or `CAPPED_AT_ONE`."""
    return [*map(_outline, measurement.executions), *measurement.failures]


def by_iteration(measurement: Measurement, measure: str) -> list[object]:
    return [getattr(each, measure) for one in measurement.executions for each in one.iterations]


def _outline(execution: Execution) -> object:
    return (
        execution.function,
        [iteration.changed for iteration in execution.iterations],
        execution.stop_reason,
        execution.instructions_before,
        execution.instructions_after,
    )
