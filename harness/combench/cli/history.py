"""`combench history`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from combench.cli.table import Runs
from combench.errors import InputError
from combench.reports.options import TableFormat

SUBJECT_WIDTH = 40


def history(
    paths: Runs,
    git: Annotated[
        bool, Option("--git", help="Follow one committed run through git's history.")
    ] = False,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also save a picture.")] = None,
    format: Annotated[TableFormat, Option(help="How to write the table.")] = TableFormat.TEXT,
) -> None:
    """Tabulate a series of runs, oldest first, and mark the steps."""
    from combench.reports import history as series
    from combench.runs.revisions import revisions
    from combench.runs.stored import load

    if not git:
        rows = series.history(*map(load, paths))
    elif len(paths) == 1:
        with TemporaryDirectory() as scratch:
            rows = series.history_of(
                (f"{each.commit} {each.subject:.{SUBJECT_WIDTH}}", each.run)
                for each in revisions(paths[0], Path(scratch))
            )
    else:
        raise InputError("--git follows one committed run. Name just its folder.")
    if plot:
        from combench.reports.plots import style, trends

        style.save(trends.history(rows), plot)
    print(series.format_history(rows, format))
