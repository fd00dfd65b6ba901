"""What the scheduler asks of a driver."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from combench.records.manifest import DriverEntry
from combench.records.measures import Measurement
from combench.records.scenario import Scenario

# A shard pickles and carries its own input, since its worker may be on another machine.
Shard = Callable[[], Measurement]


@dataclass(frozen=True)
class Snapshot:
    """One module at one stage. Outside `staged`, `path` holds the user's original bytes."""

    corpus: str
    module: str
    stage: str
    path: Path


class Driver(Protocol):
    """A combiner with its scenario and limits already chosen and checked."""

    def describe(self) -> DriverEntry: ...

    def shards(self, snapshot: Snapshot) -> Iterator[Shard]:
        """Cut the work on `snapshot` into parts, the same way each time."""
        ...


@runtime_checkable
class PreparingDriver(Driver, Protocol):
    """A driver that pickles, and whose cutting is too slow to leave to the scheduler."""

    def prepare(self, snapshot: Snapshot) -> int:
        """In a local worker, do what makes `shards` quick. Returns the number of shards."""
        ...


@runtime_checkable
class CheckingDriver(Driver, Protocol):
    """A driver that cannot take every valid module."""

    def check_input(self, corpus: str, scenario: Scenario, modules: Sequence[Path]) -> None:
        """Raise `InputError` if it could measure nothing of the corpus."""
        ...
