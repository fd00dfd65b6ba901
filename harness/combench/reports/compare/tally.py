"""One side's counts, function by function."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from combench.records import schema
from combench.records.measures import StopReason
from combench.reports.parts import EXECUTION, FUNCTION, Part, is_pipeline, row_keys

# The clock decides where these stop, so their counts do not repeat.
INTERRUPTED = [StopReason.TIMEOUT.value, StopReason.CRASH.value]
SUMS = ["iterations", "visits", "rewrites"]

_ROW_KEYS = {"executions": EXECUTION, "iterations": [*EXECUTION, "iteration"]}
# Every (table, column) that repeats exactly: all but the keys and the times.
COUNTS = [
    (table, column.name)
    for table, key in _ROW_KEYS.items()
    for column in schema.TABLES[table]
    if column.type is not float and column.name not in (*key, "driver", "variant")
]


class Rows(NamedTuple):
    """For each row of a table: its function's position in the tally, and a hash of its key."""

    owners: NDArray[np.intp]
    keys: NDArray[np.uint64]


class Tally:
    """Counts for each function at each stage; in `pipeline`, for each function as a whole.

    One side may skip an execution in a pipeline, so only whole functions pair up there.
    """

    def __init__(self, part: Part) -> None:
        self.part = part
        self.place = FUNCTION if is_pipeline(part.run) else [*FUNCTION, "stage"]
        rows = part.read("executions", EXECUTION)
        keys = row_keys(rows[self.place])
        owners, unique = pd.factorize(keys)
        self.index = pd.Index(unique)
        self._executions = Rows(owners, self._keys("executions", rows, keys))
        last = np.zeros(len(unique), dtype=np.intp)
        np.maximum.at(last, owners, np.arange(len(owners)))
        self.functions = rows[self.place].take(last).reset_index(drop=True)
        self._add_counts(last)

    def digest(self, table: str, column: str) -> NDArray[np.uint64] | None:
        """A number for each function that changes with any of its values in the column.

        None if the column was not measured.
        """
        values = self.part.column(table, column)
        if values.isna().all():
            return None
        rows = self._executions if table == "executions" else self._iterations
        if column == "stop_reason":
            terms = row_keys(values.to_frame())
        else:
            # Offset, so that a null, a zero and a missing row all differ.
            terms = (values.to_numpy(np.int64, na_value=-1) + 2).view(np.uint64)
        sums = np.zeros(len(self.index), dtype=np.uint64)
        np.add.at(sums, rows.owners, terms * rows.keys)
        return sums

    @cached_property
    def _iterations(self) -> Rows:
        rows = self.part.read("iterations", _ROW_KEYS["iterations"])
        keys = row_keys(rows[self.place])
        return Rows(self.index.get_indexer(pd.Index(keys)), self._keys("iterations", rows, keys))

    def _keys(
        self, table: str, rows: pd.DataFrame, place_keys: NDArray[np.uint64]
    ) -> NDArray[np.uint64]:
        rest = [name for name in _ROW_KEYS[table] if name not in self.place]
        # An odd factor loses no bit of the value that it multiplies.
        return row_keys(rows[rest].assign(place=place_keys)) | np.uint64(1)

    def _add_counts(self, last: NDArray[np.intp]) -> None:
        owners, functions = self._executions.owners, self.functions
        functions["executions"] = np.bincount(owners)
        for name in SUMS:
            functions[name] = np.bincount(owners, self._numbers(name))
        highest = np.zeros(len(functions))
        np.fmax.at(highest, owners, self._numbers("iterations"))
        functions["max_iterations"] = highest
        functions["instructions_left"] = self._numbers("instructions_after")[last]
        interrupted = self.part.column("executions", "stop_reason").isin(INTERRUPTED)
        functions["interrupted"] = np.bincount(owners, interrupted) > 0

    def _numbers(self, column: str) -> NDArray[np.float64]:
        return self.part.column("executions", column).to_numpy(np.float64, na_value=np.nan)
