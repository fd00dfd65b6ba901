"""`combench caps`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from combench.reports.options import MAX_LOSS, ReportFormat


def caps(
    path: Annotated[Path, Argument(metavar="RUN", help="A folder that `run` wrote.")],
    max_loss: Annotated[
        float,
        Option(min=0, max=100, metavar="PERCENT", help="The share of rewrites to lose less than."),
    ] = MAX_LOSS,
    inputs: Annotated[
        list[str] | None,
        Option("--input", metavar="INPUT", help="A pipeline run's input, if moved. Repeatable."),
    ] = None,
    format: Annotated[ReportFormat, Option(help="How to write it.")] = ReportFormat.TEXT,
) -> None:
    """Show what each iteration cap saves and loses, and advise one.

    A pipeline run is measured again at each cap, so its inputs must still be there.
    """
    from combench import caps_advice
    from combench.reports.caps_output import format_caps
    from combench.runs.stored import load

    print(format_caps(caps_advice.caps(load(path), inputs or ()), format, max_loss))
