"""What a report says, apart from the format that it is written in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from combench.reports.names import demangle, shorten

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
    title: str, frame: pd.DataFrame, fields: Mapping[str, Field], limit: int | None, size: int = 0
) -> list[Section]:
    """The first rows of a list of functions, or no section if it is empty.

    Columns that are blank throughout are left out, and so is a module that all rows share.
    `size` is the whole list's length, where `frame` is just its start.
    """
    if frame.empty:
        return []
    shown = frame.iloc[:limit].astype(object)
    if "function" in shown:
        shown["function"] = shown["function"].map(_readable, na_action="ignore")
    blank = [name for name in shown if (shown[name].isna() | (shown[name] == "")).all()]
    if "function" not in blank:
        blank += [name for name in ("corpus", "module") if _is_constant(frame, name)]
    if {"corpus", "module"} <= set(shown) and shown["corpus"].equals(shown["module"]):
        blank.append("corpus")
    rest = (size or len(frame)) - len(shown)
    notes = [f"And {rest:,} more."] if rest else []
    return [Section(title, grid=Grid.of(shown.drop(columns=blank), fields), notes=notes)]


def _readable(function: Any) -> str:
    return shorten(demangle(function), NAME_WIDTH)


def _is_constant(frame: pd.DataFrame, name: str) -> bool:
    """Whether the whole run, and not just this list, has one value in the column."""
    if name not in frame or not isinstance(dtype := frame[name].dtype, pd.CategoricalDtype):
        return False
    return len(dtype.categories) == 1


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


PLACE = {
    "function": Field("Function"),
    "corpus": Field("Corpus"),
    "module": Field("Module"),
    "stage": Field("Stage"),
}
