"""One driver's part of a run, read a few columns at a time.

A run may hold millions of executions with long names, so text is read as categories and rows
are matched by a hash of their key.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from combench.records.manifest import InputEntry
from combench.records.scenario import Scenario
from combench.runs.stored import Run

FUNCTION = ["corpus", "module", "function"]
EXECUTION = [*FUNCTION, "stage", "execution"]


@dataclass(frozen=True)
class Part:
    run: Run
    driver: str
    variant: str
    details: dict[str, Any]
    _masks: dict[str, NDArray[np.bool_]] = field(default_factory=dict, repr=False)

    @property
    def label(self) -> str:
        return label_of(self.driver, self.variant)

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever this driver's times are shown."""
        return [f"{self.label}: {note}" for note in self.details.get("notes", [])]

    @property
    def inputs(self) -> pd.DataFrame:
        return pd.DataFrame(self.run.manifest["inputs"], columns=list(InputEntry.__annotations__))

    def read(self, table: str, columns: Sequence[str]) -> pd.DataFrame:
        frame = self.run.read_compact(table, columns)
        return frame if self._is_whole_run else frame[self._mask(table)].reset_index(drop=True)

    def batches(self, table: str, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        """As `read`, but a part of the rows at a time, and no part empty."""
        start = 0
        for frame in self.run.batches(table, columns):
            start, rows = start + len(frame), slice(start, start + len(frame))
            mine = frame if self._is_whole_run else frame[self._mask(table)[rows]]
            if len(mine):
                yield mine

    def keys(self, table: str, columns: Sequence[str]) -> NDArray[np.uint64]:
        """The `row_keys` of these columns."""
        keys = map(row_keys, self.batches(table, columns))
        return np.concatenate([np.empty(0, dtype=np.uint64), *keys])

    def column(self, table: str, name: str) -> "pd.Series[Any]":
        return self.read(table, [name])[name]

    @property
    def _is_whole_run(self) -> bool:
        return len(self.run.manifest["drivers"]) == 1

    def _mask(self, table: str) -> NDArray[np.bool_]:
        if table not in self._masks:
            source = self.run.read(table, ["driver", "variant"])
            mine = (source["driver"] == self.driver) & (source["variant"] == self.variant)
            self._masks[table] = mine.to_numpy()
        return self._masks[table]


def parts_of(run: Run) -> list[Part]:
    return [
        Part(run, entry["driver"], entry["variant"], entry["details"])
        for entry in run.manifest["drivers"]
    ]


def label_of(driver: str, variant: str) -> str:
    """The name under which a driver is shown, and by which `RUN:DRIVER` picks it."""
    return f"{driver}:{variant}" if variant else driver


def caveats_of(parts: Sequence[Part]) -> list[str]:
    return list(dict.fromkeys(caveat for part in parts for caveat in part.caveats))


def scenario_of(run: Run) -> str:
    return str(run.manifest["settings"].get("scenario"))


def is_pipeline(run: Run) -> bool:
    return scenario_of(run) == Scenario.PIPELINE


def row_keys(frame: pd.DataFrame) -> NDArray[np.uint64]:
    """One number for each row, equal wherever the values are, in any run."""
    return np.asarray(pd.util.hash_pandas_object(frame, index=False), dtype=np.uint64)


def total(values: "pd.Series[Any]") -> float:
    """The sum, or NaN if nothing was measured."""
    return float(values.sum()) if values.notna().any() else float("nan")


def share(part: float, whole: float) -> float:
    return part / whole if whole else float("nan")
