"""What a driver reports. A measure that was not taken is None, never 0."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class StopReason(StrEnum):
    FIXPOINT = "fixpoint"
    CAP = "cap"
    NO_FIXPOINT = "no_fixpoint"
    VISIT_BUDGET = "visit_budget"
    TIMEOUT = "timeout"
    CRASH = "crash"

    @property
    def is_finding(self) -> bool:
        return self not in (StopReason.FIXPOINT, StopReason.CAP)


# The findings, as the column `stop_reason` spells them.
FAILED = [reason.value for reason in StopReason if reason.is_finding]


class Iteration(NamedTuple):
    """One sweep. `schema.ITERATIONS` says what each field means."""

    changed: bool | None
    visits: int | None = None
    rewrites: int | None = None
    worklist_initial: int | None = None
    worklist_peak: int | None = None
    worklist_pushes: int | None = None
    seconds: float | None = None
    prepare_seconds: float | None = None
    const_fold_calls: int | None = None
    const_fold_seconds: float | None = None
    const_fold_instruction_calls: int | None = None
    const_fold_instruction_seconds: float | None = None
    const_fold_operand_calls: int | None = None
    const_fold_operand_seconds: float | None = None
    const_fold_visit_calls: int | None = None
    const_fold_visit_seconds: float | None = None


class Execution(NamedTuple):
    """One run of a combiner on one function."""

    function: str
    iterations: list[Iteration]
    stop_reason: StopReason
    instructions_before: int | None = None
    instructions_after: int | None = None
    assumes_before: int | None = None
    assumes_after: int | None = None
    # Only a pipeline sets this. Otherwise the stage is that of the input.
    stage: str | None = None


class RuleCount(NamedTuple):
    rule: str
    tried: int
    fired: int


class Failure(NamedTuple):
    """A row of `errors`. `function` is None when a whole module failed."""

    kind: str
    message: str
    function: str | None = None
    stage: str | None = None


@dataclass
class Measurement:
    """All that one shard of work yields."""

    executions: list[Execution] = field(default_factory=list)
    rules: list[RuleCount] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
