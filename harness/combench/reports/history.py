"""A series of runs, and the steps in it."""

from collections.abc import Iterable

import pandas as pd

from combench.records.names import escape_bytes
from combench.reports import render
from combench.reports.document import COUNT, Field, Grid, Section
from combench.reports.measures import instructions_left
from combench.reports.options import TableFormat
from combench.reports.parts import Part, parts_of, scenario_of, share, total
from combench.runs.stored import Run, Stored, as_runs

COUNTS = ["executions", "iterations", "max_iterations", "visits", "instructions_left"]
FIELDS = {
    "run": Field("Run"),
    "created": Field("Measured"),
    "driver": Field("Driver"),
    **{name: Field(name.replace("_", " ").capitalize(), COUNT) for name in COUNTS},
    "step": Field("Step"),
}
OTHER_INPUTS = "other inputs"


def history(*runs: Stored) -> pd.DataFrame:
    """One row per run and driver, in the order given.

    `step` says which counts differ from that driver's row before, and is empty if none does.
    """
    return history_of((str(run.path), run) for run in as_runs(runs))


def history_of(named_runs: Iterable[tuple[str, Run]]) -> pd.DataFrame:
    rows = []
    previous: dict[str, tuple[object, dict[str, float]]] = {}
    for position, (name, run) in enumerate(named_runs):
        for part in parts_of(run):
            workload, counts = (scenario_of(run), sorted(part.inputs["sha256"])), _counts(part)
            old_workload, old_counts = previous.get(part.label, (workload, counts))
            step = _step(old_counts, counts) if workload == old_workload else OTHER_INPUTS
            previous[part.label] = workload, counts
            created = run.manifest["created"][:16].replace("T", " ")
            rows.append([position, escape_bytes(name), created, part.label, *counts.values(), step])
    return pd.DataFrame(rows, columns=["position", *FIELDS]).astype(dict.fromkeys(COUNTS, "Int64"))


def format_history(rows: pd.DataFrame, format: TableFormat) -> str:
    by_driver = rows.sort_values("driver", kind="stable")
    return render.as_table(rows, Section(grid=Grid.of(by_driver, FIELDS)), format)


def _counts(part: Part) -> dict[str, float]:
    rows = part.read("executions", ["iterations", "visits"])
    iterations = rows["iterations"].astype(float)
    values = [len(rows), total(iterations), iterations.max(), total(rows["visits"])]
    return dict(zip(COUNTS, [*values, instructions_left(part)], strict=True))


def _step(before: dict[str, float], after: dict[str, float]) -> str:
    changes = []
    for name in COUNTS:
        old, new, words = before[name], after[name], name.replace("_", " ")
        if pd.isna(old) != pd.isna(new):
            changes.append(f"{words} {'no longer' if pd.isna(new) else 'now'} measured")
        elif old != new and not pd.isna(new):
            relative = (
                f" ({share(new - old, old):+.2%})" if old and name != "max_iterations" else ""
            )
            changes.append(f"{words} {new - old:+,.0f}{relative}")
    return ", ".join(changes)
