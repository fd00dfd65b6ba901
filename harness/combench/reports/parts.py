"""One driver's part of a run, read a few columns at a time.

A run may hold millions of executions with long names, so rows are matched by a hash of their
key, and names are looked up only for the rows that are shown.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from combench.records.manifest import InputEntry, driver_label
from combench.records.scenario import Scenario
from combench.reports.keys import Keys, row_keys
from combench.runs.stored import Run, as_frame

FUNCTION = ["corpus", "module", "function"]
EXECUTION = [*FUNCTION, "stage", "execution"]

# Which rows of each batch are one part's. A report asks for them dozens of times.
_Masks = list["pa.Array[Any]"]
_KNOWN_MASKS: WeakKeyDictionary[Run, dict[tuple[str, str, str], _Masks]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Part:
    run: Run
    driver: str
    variant: str
    details: dict[str, Any]

    @property
    def label(self) -> str:
        return driver_label(self.driver, self.variant)

    @property
    def inputs(self) -> pd.DataFrame:
        return pd.DataFrame(self.run.manifest["inputs"], columns=list(InputEntry.__annotations__))

    def batches(self, table: str, columns: Sequence[str]) -> Iterator[pa.Table]:
        if len(self.run.manifest["drivers"]) == 1:
            yield from self.run.batches(table, columns)
            return
        for rows, mine in zip(self.run.batches(table, columns), self._masks(table), strict=True):
            yield rows.filter(mine)

    def _masks(self, table: str) -> _Masks:
        known, key = _KNOWN_MASKS.setdefault(self.run, {}), (table, self.driver, self.variant)
        if key not in known:
            known[key] = [
                pa.array(
                    _equal(rows["driver"], self.driver) & _equal(rows["variant"], self.variant)
                )
                for rows in self.run.batches(table, ["driver", "variant"])
            ]
        return known[key]

    def read(self, table: str, columns: Sequence[str]) -> pd.DataFrame:
        return as_frame(pa.concat_tables(self.batches(table, columns)))

    def column(self, table: str, name: str) -> "pd.Series[Any]":
        return self.read(table, [name])[name]

    def keys(self, table: str, columns: Sequence[str]) -> Keys:
        return np.concatenate([row_keys(rows) for rows in self.batches(table, columns)])

    def named(self, rows: pd.DataFrame, place: Sequence[str] = FUNCTION) -> pd.DataFrame:
        """Replace `row`, a position among this part's executions, with the columns `place`."""
        if rows.empty:
            return rows.reindex(columns=[*place, *rows.columns.drop("row")])
        wanted, order = np.unique(rows["row"], return_inverse=True)
        found, start = [], 0
        for batch in self.batches("executions", place):
            here = wanted[slice(*wanted.searchsorted([start, start + len(batch)]))] - start
            found.append(batch.take(here).cast(pa.schema([(name, pa.string()) for name in place])))
            start += len(batch)
        places = as_frame(pa.concat_tables(found).take(order))
        return pd.concat([places, rows.drop(columns="row").reset_index(drop=True)], axis=1)


def _equal(labels: "pa.ChunkedArray[Any]", text: str) -> NDArray[np.bool_]:
    """Given the column itself, pyarrow would spell out the label of every row."""
    coded: Any = labels.combine_chunks()
    return np.asarray(pc.equal(coded.dictionary, pa.scalar(text)).take(coded.indices))


def parts_of(run: Run) -> list[Part]:
    return [
        Part(run, entry["driver"], entry["variant"], entry["details"])
        for entry in run.manifest["drivers"]
    ]


def caveats_of(parts: Sequence[Part]) -> list[str]:
    """What must be said wherever these drivers' figures are shown, each thing once."""
    labels: dict[str, dict[str, None]] = {}
    for part in parts:
        for note in part.details.get("notes", []):
            labels.setdefault(note, {})[part.label] = None
    return [f"{', '.join(names)}: {note}" for note, names in labels.items()]


def scenario_of(run: Run) -> str:
    return str(run.manifest["settings"].get("scenario"))


def is_pipeline(run: Run) -> bool:
    return scenario_of(run) == Scenario.PIPELINE


def rows_not_in(rows: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    own, known = (
        pd.MultiIndex.from_frame(r[key].astype(object).fillna("")) for r in (rows, others)
    )
    return rows[~own.isin(known)].reset_index(drop=True)


def total(values: "pd.Series[Any]") -> float:
    """The sum, or NaN if nothing was measured."""
    return float(values.sum()) if values.notna().any() else float("nan")


def share(part: float, whole: float) -> float:
    return part / whole if whole else float("nan")
