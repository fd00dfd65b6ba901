"""When an execution must stop."""

from dataclasses import dataclass

from combench.errors import InputError
from combench.records.measures import Iteration, StopReason

MAX_TIMEOUT = 1_000_000


@dataclass(frozen=True)
class Limits:
    max_iterations: int | None = None
    fail_after: int = 1000
    timeout: float = 60.0

    def __post_init__(self) -> None:
        if self.max_iterations is not None and self.max_iterations < 0:
            raise InputError(f"--max-iterations must be 0 or more, not {self.max_iterations}.")
        if self.fail_after < 1:
            raise InputError(f"--fail-after must be 1 or more, not {self.fail_after}.")
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise InputError(
                f"--timeout must be above 0 and at most {MAX_TIMEOUT} seconds, not {self.timeout}."
            )

    def stop_reason(self, iterations: list[Iteration]) -> StopReason | None:
        """Why no sweep may follow `iterations`, or None if one may."""
        if iterations and not iterations[-1].changed:
            return StopReason.FIXPOINT
        return self.exhausted(len(iterations))

    def exhausted(self, sweeps: int) -> StopReason | None:
        """The limit that so many sweeps have used up, if any."""
        if self.max_iterations is not None and sweeps >= self.max_iterations:
            return StopReason.CAP
        if sweeps >= self.fail_after:
            return StopReason.NO_FIXPOINT
        return None
