"""`combench compare` and `combench baseline`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from combench.reports.compare.gate import Gate
from combench.reports.options import TOP, ReportFormat


def compare(
    base: Annotated[str, Argument(metavar="BASE", help="A run, or RUN:DRIVER.")],
    new: Annotated[str, Argument(metavar="NEW", help="A run, or RUN:DRIVER.")],
    exact: Annotated[
        bool, Option("--exact", help="Fail if any count differs in any function.")
    ] = Gate.exact,
    threshold: Annotated[
        float, Option(metavar="PERCENT", help="How far iterations, visits or lengths may rise.")
    ] = Gate.threshold,
    gate_time: Annotated[
        bool, Option("--gate-time", help="Fail too if the --repeat samples show NEW to be slower.")
    ] = Gate.gate_time,
    time_threshold: Annotated[
        float, Option(metavar="PERCENT", help="The smallest change in time that matters.")
    ] = Gate.time_threshold,
    top: Annotated[int, Option(min=0, metavar="N", help="Rows in each list; 0 for all.")] = TOP,
    format: Annotated[ReportFormat, Option(help="How to write it.")] = ReportFormat.TEXT,
) -> None:
    """Show what a change did, and exit 1 on a regression."""
    from combench.reports.compare import comparison, output

    result = comparison.compare(
        base,
        new,
        exact=exact,
        threshold=threshold,
        gate_time=gate_time,
        time_threshold=time_threshold,
    )
    print(output.format_comparison(result, format, top or None))
    raise Exit(0 if result.passed else 1)


def baseline(
    path: Annotated[Path, Argument(metavar="RUN", help="A folder that `run` wrote.")],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where to put the copy.")],
) -> None:
    """Copy a run without its times and machine, ready to commit."""
    from combench.runs.baseline import write_baseline
    from combench.runs.stored import load

    write_baseline(load(path), out)
    print(out)
