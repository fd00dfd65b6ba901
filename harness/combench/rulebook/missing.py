"""Ranks what real InstCombine still rewrites in the Python combiner's output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from combench.corpus.inputs import Input
from combench.drivers.combiner_variants import combiner_variants
from combench.drivers.settings import Settings
from combench.errors import InputError
from combench.processes.child import ChildDiedError, ChildTimeoutError
from combench.processes.pool import Workers, run_all
from combench.reports import render
from combench.reports.document import COUNT, Field, Grid, Section
from combench.reports.options import TOP, ReportFormat
from combench.rulebook.leftovers import leftovers
from combench.runs.snapshots import collect_material

ALL_STAGES = "all"

_COUNTS = ["rewrites_on_input", "rewrites_on_output", "removed_by_llvm", "removed_by_us"]
_EXAMPLE = ["corpus", "module", "stage", "function", "old", "new"]
_EXAMPLE_WIDTH = 110
_TOTALS = {
    "corpus": Field("Corpus"),
    "stage": Field("Stage"),
    "rewrites_on_input": Field("LLVM's rewrites: on the input", COUNT),
    "rewrites_on_output": Field("On our output", COUNT),
    "rewrites_left": Field("Left", ".1%"),
    "removed_by_llvm": Field("Instructions removed: by LLVM", COUNT),
    "removed_by_us": Field("By us", COUNT),
    "removed_share": Field("Ours/LLVM's", ".1%"),
}


@dataclass(frozen=True)
class Missing:
    totals: pd.DataFrame
    # One row for each shape of rewrite, commonest first, with an example.
    ranking: pd.DataFrame
    # The modules that are left out, each with the cause.
    failures: list[str]

    def format(self, format: ReportFormat = ReportFormat.TEXT, top: int = TOP) -> str:
        ranking = self.ranking.head(top or len(self.ranking))
        if format == ReportFormat.JSON:
            parts = {"totals": self.totals, "ranking": ranking, "failures": self.failures}
            return render.as_json(parts)
        notes = [f"Left out: {failure}" for failure in self.failures]
        sections = [Section(grid=Grid.of(self.totals, _TOTALS), notes=notes)]
        if len(ranking):
            more = len(self.ranking) - len(ranking)
            notes = [f"And {more:,} more shapes: see --top."] if more else []
            sections.append(Section("What LLVM still rewrites", grid=_grid(ranking), notes=notes))
        return render.as_prose(sections, format)


def find_missing(
    inputs: Sequence[Input], settings: Settings, workers: Workers, *, rank: bool = True
) -> Missing:
    options, *others = combiner_variants(settings).values()
    if others:
        raise InputError("`rules missing` gives one ranking, so each --set key takes one value.")
    material = collect_material(inputs, settings, [], workers)
    tasks = [
        partial(leftovers, snapshot.path, options, settings.limits, trace=rank)
        for snapshot in material.snapshots
    ]
    failures = [f"{at.corpus}: {at.module}: {why.message}" for at, why in material.failures]
    counts, rewrites = [], []
    for at, outcome in zip(material.snapshots, run_all(workers, tasks, "Combining"), strict=True):
        try:
            found = outcome.result()
        except (InputError, ChildDiedError, ChildTimeoutError) as error:
            failures.append(f"{at.corpus}: {at.module} {at.stage}".rstrip() + f": {error}")
            continue
        counts.append((at.corpus, at.stage, *[getattr(found, name) for name in _COUNTS]))
        rewrites += [
            (shape, at.corpus, at.module, at.stage, function, old, new)
            for function, (shape, old, new) in found.rewrites
        ]
    if not counts:
        raise InputError("\n".join(["no module could be measured.", *failures]))
    return Missing(
        _totals(pd.DataFrame(counts, columns=["corpus", "stage", *_COUNTS])),
        _ranking(pd.DataFrame(rewrites, columns=["shape", *_EXAMPLE])),
        failures,
    )


def _totals(counts: pd.DataFrame) -> pd.DataFrame:
    parts = []
    for _, rows in counts.groupby("corpus", sort=False):
        parts += [rows, rows.assign(stage=ALL_STAGES)] if rows["stage"].nunique() > 1 else [rows]
    totals = pd.concat(parts).groupby(["corpus", "stage"], sort=False, as_index=False).sum()
    wholes = totals[["rewrites_on_input", "removed_by_llvm"]].astype("Float64")
    wholes = wholes.where(wholes > 0)
    return totals.assign(
        rewrites_left=totals["rewrites_on_output"] / wholes["rewrites_on_input"],
        removed_share=totals["removed_by_us"] / wholes["removed_by_llvm"],
    )


def _ranking(rewrites: pd.DataFrame) -> pd.DataFrame:
    by_shape = rewrites.groupby("shape")
    ranking = by_shape.first()
    ranking.insert(0, "count", by_shape.size())
    return ranking.sort_values("count", ascending=False, kind="stable").reset_index()


def _grid(ranking: pd.DataFrame) -> Grid:
    rows = []
    for row in ranking.to_dict("records"):
        place = " ".join(filter(None, [row["corpus"], row["stage"], row["function"]]))
        example = [f"in {place}", f"- {row['old']}", f"+ {row['new']}"]
        rows.append([f"{row['count']:,}", row["shape"]])
        rows += [["", f"| {line[:_EXAMPLE_WIDTH]}"] for line in example]
    return Grid([Field("Count", COUNT), Field("Shape, and an example")], rows)
