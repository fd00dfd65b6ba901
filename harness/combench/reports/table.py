"""The iteration table, with the columns of the published study."""

from importlib.resources import files

import pandas as pd

from combench.records.measures import FAILED, StopReason
from combench.records.names import escape_bytes
from combench.reports import render
from combench.reports.document import COUNT, Field, Grid, Section, plural
from combench.reports.options import TableFormat
from combench.reports.parts import Part, caveats_of, parts_of
from combench.runs.stored import Run, Stored, as_runs

FIELDS = {
    "run": Field("Run"),
    "name": Field("Name"),
    "driver": Field("Driver"),
    "variant": Field("Variant"),
    "bitcode_mb": Field("Bitcode size [MB]", ".1f"),
    "max_iterations": Field("Max Iterations", COUNT),
    "executions": Field("Total Executions", COUNT),
    "iterations": Field("Total Iterations", COUNT),
    "average": Field("Average Iterations Per Execution", ".2f"),
}
PUBLISHED = "published (D71145)"
CREDIT = (
    f'Rows marked "{PUBLISHED}" were not measured by combench. They are kuhar\'s figures for '
    "LLVM trunk of 2019 at -O3, from https://reviews.llvm.org/D71145."
)


def table(*runs: Stored, published: bool = False) -> pd.DataFrame:
    """One row per corpus and driver; with `published`, below the rows of the 2019 study.

    The columns `run` and `variant` appear only where they tell rows apart.
    """
    frames = [_published_rows()] if published else []
    if runs or not published:
        frames += [_run_rows(run) for run in as_runs(runs)]
    rows = pd.concat(frames, ignore_index=True).reindex(columns=list(FIELDS))
    rows = rows.astype(dict.fromkeys(["max_iterations", "executions", "iterations"], "Int64"))
    if len(runs) < 2:
        del rows["run"]
    if (rows["variant"].fillna("") == "").all():
        del rows["variant"]
    return rows


def part_rows(part: Part) -> pd.DataFrame:
    """The table's rows for one driver. A corpus in which nothing was measured has one too."""
    sizes = part.inputs.groupby("corpus", sort=False)["bitcode_bytes"].sum()
    counts = part.read("executions", ["corpus", "iterations"]).groupby("corpus")["iterations"]
    rows = pd.DataFrame(
        {
            "driver": part.driver,
            "variant": part.variant,
            "bitcode_mb": sizes / 1e6,
            "max_iterations": counts.max(),
            "executions": counts.size(),
            "iterations": counts.sum(min_count=1),
            "average": counts.mean(),
        },
        index=sizes.index,
    )
    return rows.fillna({"executions": 0}).reset_index(names="name")


def table_section(*runs: Run) -> Section:
    """The table, for a page that gives the drivers' caveats beside their times."""
    notes = [note for run in runs for note in _shortfalls(run)]
    return Section(grid=Grid.of(table(*runs), FIELDS), notes=notes)


def table_notes(*runs: Run, published: bool = False) -> list[str]:
    """What a reader must know so as not to misread the rows."""
    notes = [note for run in runs for note in _shortfalls(run)]
    notes += caveats_of([part for run in runs for part in parts_of(run)])
    return [*notes, CREDIT] if published else notes


def format_table(*runs: Run, format: TableFormat, published: bool = False) -> str:
    rows = table(*runs, published=published)
    notes = table_notes(*runs, published=published)
    return render.as_table(rows, Section(grid=Grid.of(rows, FIELDS), notes=notes), format)


def table_html(run: Run) -> str:
    return render.as_html(table_section(run))


def _run_rows(run: Run) -> pd.DataFrame:
    rows = pd.concat([part_rows(part) for part in parts_of(run)])
    # Each part numbers the corpora alike, so this puts a corpus's drivers side by side.
    return rows.sort_index(kind="stable").assign(run=escape_bytes(str(run.path)))


def _published_rows() -> pd.DataFrame:
    with files(__package__).joinpath("published_D71145.csv").open("rb") as file:
        return pd.read_csv(file).assign(driver=PUBLISHED)


def _shortfalls(run: Run) -> list[str]:
    notes = []
    reasons = run.read("executions", ["stop_reason"])["stop_reason"]
    if capped := int((reasons == StopReason.CAP).sum()):
        notes.append(f"{run.path}: {plural(capped, 'execution')} stopped at the iteration cap.")
    if failed := int(reasons.isin(FAILED).sum()):
        notes.append(f"{run.path}: {plural(failed, 'execution')} failed, and may count too few.")
    if lost := int(run.read("errors", ["function"])["function"].isna().sum()):
        notes.append(f"{run.path}: {plural(lost, 'error')} left a module unmeasured.")
    return notes
