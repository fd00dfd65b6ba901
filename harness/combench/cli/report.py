"""`combench report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from combench.cli.table import Runs
from combench.errors import InputError


def report(
    paths: Runs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The HTML file.")],
    histogram: Annotated[
        Path | None, Option(metavar="FILE", help="Also save the run's histogram as a picture.")
    ] = None,
    measure_caps: Annotated[
        bool, Option("--measure-caps", help="For a pipeline run, measure again at each cap.")
    ] = False,
) -> None:
    """Write one offline page with the table, the plots and every function."""
    from combench.reports.page import build
    from combench.reports.plots import iterations, style
    from combench.runs.stored import load

    runs = [load(path) for path in paths]
    if histogram:
        if len(runs) > 1:
            raise InputError("--histogram draws one run. Name just one, or leave the option out.")
        style.save(iterations.iteration_histogram(runs[0]), histogram)
        print(f"Histogram: {histogram}")
    advice = {}
    if measure_caps:
        from combench.caps_advice import caps

        advice = {run: caps(run) for run in runs}
    print(f"Report: {build.report(*runs, output=output, caps=advice)}")
