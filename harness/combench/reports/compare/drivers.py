"""Compares one driver's results with another's."""

from dataclasses import dataclass

import pandas as pd

from combench.errors import InputError
from combench.reports.compare.difference import Difference, difference
from combench.reports.compare.gate import Gate
from combench.reports.compare.timing import MIN_SAMPLES, TimeVerdict, Timing, timing
from combench.reports.compare.verdict import count_regressions
from combench.reports.parts import Part
from combench.reports.table import part_rows

TABLE_COUNTS = ["max_iterations", "executions", "iterations", "average"]


@dataclass(frozen=True)
class DriverComparison:
    base: Part
    new: Part
    counts: Difference
    timing: Timing
    regressions: list[str]

    @property
    def label(self) -> str:
        base, new = self.base.label, self.new.label
        return base if base == new else f"{base} -> {new}"

    @property
    def table(self) -> pd.DataFrame:
        """Both sides' iteration tables. `side` is `base`, `new` or `change`."""
        base, new = (part_rows(p).set_index("name")[TABLE_COUNTS] for p in (self.base, self.new))
        new = new.reindex(base.index)
        sides = {"base": base, "new": new, "change": new - base}
        rows = pd.concat([side.reset_index().assign(side=name) for name, side in sides.items()])
        rows = rows.astype(dict.fromkeys(TABLE_COUNTS[:-1], "Int64"))
        return rows.sort_index(kind="stable", ignore_index=True)[["name", "side", *TABLE_COUNTS]]

    def breakdown(self, column: str) -> pd.DataFrame:
        """Executions and iterations on both sides, for each `stage` or count of `iterations`."""
        sides = []
        for name, part in {"base": self.base, "new": self.new}.items():
            groups = part.column("executions", "iterations").groupby(
                part.column("executions", column)
            )
            counts = pd.DataFrame({"executions": groups.size(), "iterations": groups.sum()})
            sides.append(counts.set_axis(list(counts.index)).add_suffix(f"_{name}"))
        rows = pd.concat(sides, axis=1).fillna(0).astype(int)
        rows = rows.sort_index() if column == "iterations" else rows
        return rows.reset_index(names="group")


def compare_drivers(base: Part, new: Part, gate: Gate) -> DriverComparison:
    times = timing(base, new, gate.time_threshold / 100)
    if gate.gate_time and times.low is None:
        raise InputError(
            f"cannot gate on the time of {new.label}: {times.verdict}. Measure both sides on one "
            f"machine, best as two drivers of one run, with --repeat {MIN_SAMPLES} or more."
        )
    counts = difference(base, new)
    regressions = list(count_regressions(base, new, counts, gate))
    if gate.gate_time and times.verdict is TimeVerdict.SLOWER:
        regressions.append(f"Time rose to {times.ratio:.3f} times the base's.")
    return DriverComparison(base, new, counts, times, regressions)
