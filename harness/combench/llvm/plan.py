"""What to measure in real LLVM, whichever build and method does it."""

from dataclasses import dataclass, field

from combench.records.limits import Limits
from combench.records.measures import Iteration, StopReason

O3 = "default<O3>"


@dataclass(frozen=True)
class Plan:
    limits: Limits = field(default_factory=Limits)
    # A pipeline in the syntax of `opt -passes`, or None for InstCombine alone.
    passes: str | None = None
    # Leave each pass the cap that LLVM gave it.
    native_cap: bool = False
    # Count in a second pass what would distort or slow the first.
    visits: bool = False

    @property
    def cap(self) -> int:
        """The number of iterations at which one limit or the other ends an execution."""
        limits = self.limits
        if limits.max_iterations is None:
            return limits.fail_after
        return min(limits.max_iterations, limits.fail_after)

    def stop_reason(self, iterations: list[Iteration], *, settled: bool) -> StopReason:
        """Why an execution ended, given whether LLVM saw no need for another iteration."""
        if settled:
            return StopReason.FIXPOINT
        return self.limits.stop_reason(iterations) or StopReason.CAP

    def stage(self, position: int) -> str | None:
        return None if self.passes is None else str(position)
