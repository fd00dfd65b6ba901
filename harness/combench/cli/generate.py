"""`combench generate` and `combench growth`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from combench.cli import options
from combench.diagnose import generators
from combench.records.limits import Limits
from combench.reports.options import GROWTH_REPEATS, ReportFormat

Kind = Annotated[str, Argument(metavar="KIND", help=f"One of {', '.join(generators.GENERATORS)}.")]


def generate(
    kind: Kind,
    size: Annotated[int, Argument(metavar="N", help="The number of rungs or loads.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT", help="Default: stdout.")
    ] = None,
) -> None:
    """Write a stress input as LLVM text, or as bitcode to a .bc file."""
    text = generators.generate(kind, size)
    if output is None or output == Path("-"):
        sys.stdout.write(text)
    else:
        from combench.drivers.filter import write_module

        write_module(text, output)


def growth(
    kind: Kind,
    sizes: Annotated[
        list[int] | None,
        Option("--size", metavar="N", help="Give three or more. Default: four that suit the kind."),
    ] = None,
    drivers: options.Drivers = None,
    repeat: Annotated[int, Option(metavar="N", help="Keep the least of N times.")] = GROWTH_REPEATS,
    timeout: options.Timeout = Limits.timeout,
    assignments: options.Assignments = None,
    rules: options.Rules = None,
    disable_rules: options.DisabledRules = None,
    opt_args: options.OptArgs = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Default: results/growth-KIND.png.")
    ] = None,
    format: Annotated[ReportFormat, Option(help="How to write it.")] = ReportFormat.TEXT,
) -> None:
    """Measure a stress input at several sizes, fit the exponent and plot it."""
    from combench.diagnose import growth as measuring
    from combench.progress import note
    from combench.reports.plots.style import format_of, save

    if plot is not None:
        format_of(plot)
    result = measuring.growth(
        kind,
        sizes or (),
        repeat=repeat,
        drivers=drivers,
        timeout=timeout,
        policies=options.parse_policies(assignments),
        rules=rules,
        disable_rules=disable_rules,
        opt_args=opt_args,
    )
    print(result.format(format))
    if plot is None:
        plot = Path("results", f"growth-{kind}.png")
        plot.parent.mkdir(exist_ok=True)
    save(result.plot(), plot)
    note(f"The plot is in {plot}.")
    raise Exit(1 if result.has_findings else 0)
