"""`combench table`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from combench.reports.options import TableFormat

Runs = Annotated[list[Path], Argument(metavar="RUN...", help="Folders that `run` wrote.")]


def table(
    paths: Runs,
    format: Annotated[TableFormat, Option(help="How to write the table.")] = TableFormat.TEXT,
    published: Annotated[
        bool, Option("--published", help="Add the rows of the 2019 study, LLVM review D71145.")
    ] = False,
) -> None:
    """Print the iteration table of stored runs."""
    from combench.reports.escape import printable
    from combench.reports.table import format_table, table_notes
    from combench.runs.stored import load

    runs = [load(path) for path in paths]
    print(format_table(*runs, format=format, published=published))
    if format in (TableFormat.CSV, TableFormat.JSON):
        for note in table_notes(*runs, published=published):
            print(printable(note), file=sys.stderr)
