"""What a report says, apart from the format that it is written in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from combench.reports.names import demangle, shorten
from combench.runs.stored import Run

NOT_MEASURED = "n/a"
NAME_WIDTH = 90


class Field(NamedTuple):
    """How a column is shown. `spec` is a format specification, and empty for text."""

    heading: str
    spec: str = ""

    @property
    def is_number(self) -> bool:
        return bool(self.spec)

    def show(self, value: Any) -> str:
        if pd.isna(value):
            return NOT_MEASURED if self.is_number else ""
        if isinstance(value, str):
            return value
        return format(value, self.spec if value else self.spec.removeprefix("+"))


COUNT = ",.0f"


@dataclass(frozen=True)
class Grid:
    fields: list[Field]
    rows: list[list[str]]

    @staticmethod
    def of(frame: pd.DataFrame, fields: Mapping[str, Field]) -> "Grid":
        """Show those of `fields` that `frame` has."""
        shown = {name: field for name, field in fields.items() if name in frame}
        rows = [
            [field.show(value) for field, value in zip(shown.values(), row, strict=True)]
            for row in frame[list(shown)].itertuples(index=False)
        ]
        return Grid(list(shown.values()), rows)


@dataclass(frozen=True)
class Section:
    title: str = ""
    lines: Sequence[str] = ()
    grid: Grid | None = None
    notes: Sequence[str] = ()


def listing(
    title: str, rows: pd.DataFrame, fields: Mapping[str, Field], size: int = 0
) -> list[Section]:
    """The first `rows` of a list of `size`, without blank columns. No section if it is empty."""
    if rows.empty:
        return []
    shown = rows.astype(object)
    if "function" in shown:
        shown["function"] = shown["function"].map(_readable, na_action="ignore")
    blank = [name for name in shown if (shown[name].isna() | (shown[name] == "")).all()]
    notes = [f"And {size - len(rows):,} more."] if size > len(rows) else []
    return [Section(title, grid=Grid.of(shown.drop(columns=blank), fields), notes=notes)]


def fields_for(run: Run, fields: Mapping[str, Field]) -> dict[str, Field]:
    """`fields` without the corpus and the module, where the run leaves no doubt about them."""
    inputs = run.manifest["inputs"]
    corpora = {entry["corpus"] for entry in inputs}
    obvious = {"corpus": len(corpora) == 1, "module": len(inputs) == len(corpora)}
    return {name: field for name, field in fields.items() if not obvious.get(name)}


def _readable(function: Any) -> str:
    return shorten(demangle(function), NAME_WIDTH)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


PLACE = {
    "function": Field("Function"),
    "corpus": Field("Corpus"),
    "module": Field("Module"),
    "stage": Field("Stage"),
}
