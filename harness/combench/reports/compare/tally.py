"""One side's counts, function by function."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from combench.records import schema
from combench.records.measures import StopReason
from combench.reports.keys import numbers_of, row_keys
from combench.reports.parts import EXECUTION, FUNCTION, Part, is_pipeline

# The clock decides where these stop, so their counts do not repeat.
INTERRUPTED = [StopReason.TIMEOUT.value, StopReason.CRASH.value]
SUMS = ["iterations", "visits", "rewrites"]

_ROW_KEYS = {"executions": EXECUTION, "iterations": [*EXECUTION, "iteration"]}
# The columns that repeat exactly: all but the keys and the times.
COUNTS = {
    table: [
        column.name
        for column in schema.TABLES[table]
        if column.type is not float and column.name not in (*key, "driver", "variant")
    ]
    for table, key in _ROW_KEYS.items()
}


class Tally:
    """Counts for each function at each stage; in `pipeline`, for each function as a whole.

    One side may skip an execution in a pipeline, so only whole functions pair up there.
    `index` holds a key for each row of `functions`, and `Part.named` gives those their names.
    """

    def __init__(self, part: Part) -> None:
        self.part = part
        self.place = FUNCTION if is_pipeline(part.run) else [*FUNCTION, "stage"]
        self._owners, keys = pd.factorize(part.keys("executions", self.place))
        self.index = pd.Index(keys)
        self.functions = self._count()

    def lacks(self, measure: str) -> bool:
        """Whether there are functions, and none of them has `measure`."""
        return len(self.functions) > 0 and bool(self.functions[measure].isna().all())

    def digests(self) -> dict[str, NDArray[np.uint32]]:
        """For each count that was measured, a number per function that changes with any value.

        A digest is the sum of the values, each times a hash of its row's key.
        """
        sums: dict[str, NDArray[np.uint32]] = defaultdict(
            lambda: np.zeros(len(self.index), dtype=np.uint32)
        )
        for table, key in _ROW_KEYS.items():
            rest = [name for name in key if name not in self.place]
            for owners, rows in self._owned_batches(table, [*rest, *COUNTS[table]]):
                # An odd factor loses no bit, so a change in one value always shows.
                factors = row_keys(rows.select(rest)).astype(np.uint32) | 1
                for name in COUNTS[table]:
                    if rows[name].null_count < len(rows):
                        terms = numbers_of(rows[name]).astype(np.uint32)
                        np.add.at(sums[name], owners, terms * factors)
        return dict(sums)

    def _owned_batches(
        self, table: str, columns: list[str]
    ) -> Iterator[tuple[NDArray[np.intp], pa.Table]]:
        """Batches of rows, each with the positions of its rows' functions."""
        owners = self._owners
        if table != "executions":
            owners = self.index.get_indexer(pd.Index(self.part.keys(table, self.place)))
        for rows in self.part.batches(table, columns):
            yield owners[: len(rows)], rows
            owners = owners[len(rows) :]

    def _count(self) -> pd.DataFrame:
        owners = self._owners
        last = np.zeros(len(self.index), dtype=np.intp)
        np.maximum.at(last, owners, np.arange(len(owners)))
        functions = self.part.read("executions", ["corpus"]).take(last).reset_index(names="row")
        functions["executions"] = np.bincount(owners)
        for name in SUMS:
            functions[name] = np.bincount(owners, self._numbers(name))
        highest = np.zeros(len(functions))
        np.fmax.at(highest, owners, self._numbers("iterations"))
        functions["max_iterations"] = highest
        functions["instructions_left"] = self._numbers("instructions_after")[last]
        interrupted = self.part.column("executions", "stop_reason").isin(INTERRUPTED)
        functions["interrupted"] = np.bincount(owners, interrupted) > 0
        return functions

    def _numbers(self, column: str) -> NDArray[np.float64]:
        return self.part.column("executions", column).to_numpy(np.float64, na_value=np.nan)
