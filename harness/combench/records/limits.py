"""When an execution must stop."""

from dataclasses import dataclass

from combench.records.measures import Iteration, StopReason


@dataclass(frozen=True)
class Limits:
    max_iterations: int | None = None
    fail_after: int = 1000
    timeout: float = 60.0

    def stop_reason(self, iterations: list[Iteration]) -> StopReason | None:
        """Why no sweep may follow `iterations`, or None if one may."""
        if iterations and not iterations[-1].changed:
            return StopReason.FIXPOINT
        if self.max_iterations is not None and len(iterations) >= self.max_iterations:
            return StopReason.CAP
        if len(iterations) >= self.fail_after:
            return StopReason.NO_FIXPOINT
        return None
