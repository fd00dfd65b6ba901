"""`combench rules`."""

from collections import Counter
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from combench.cli import options
from combench.records.limits import Limits
from combench.reports.options import TOP, ReportFormat

app = Typer(no_args_is_help=True, help="List, prove and check rules, and find the missing ones.")

Files = Annotated[
    list[str] | None, Argument(metavar="[FILE]...", help="Rule files. Default: the built-in rules.")
]


@app.command("list")
def list_(files: Files = None) -> None:
    """Show the rules in the order in which they are tried: yours, then the built-in ones."""
    from combench.rulebook.api import entries_with

    for entry in {entry.name: entry for entry in entries_with(files or ())}.values():
        source = entry.source
        renamed = f"  # now {entry.name}" if entry.name.startswith("builtin.") else ""
        print(f"{source.path}:{source.line}: {source.text}{renamed}")


@app.command()
def prove(
    files: Files = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Prove just this rule. Repeatable.")
    ] = None,
    widths: Annotated[
        list[int] | None,
        Option("--width", metavar="BITS", help="Repeatable. Default: 1, 8, 16, 32 and 64."),
    ] = None,
    effort: Annotated[int, Option(metavar="N", help="Let Z3 take N times as many steps.")] = 1,
    jobs: options.Jobs = None,
) -> None:
    """Prove with Z3 that each rule's result refines its pattern, and that the rule can fire."""
    from combench.rulebook import api
    from combench.rules.proof.verdicts import WIDTHS, Status

    chosen = widths or WIDTHS
    verdicts = api.prove(*files or (), only=only or (), widths=chosen, effort=effort, jobs=jobs)
    for verdict in verdicts:
        if files or only or verdict.status is not Status.PROVED:
            print(verdict)
    counts = Counter(verdict.status for verdict in verdicts)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    print(f"{tally}, at widths {', '.join(map(str, chosen))}")
    raise Exit(0 if counts[Status.PROVED] == len(verdicts) else 1)


@app.command()
def check(
    files: Files = None, disable_rules: options.DisabledRules = None, jobs: options.Jobs = None
) -> None:
    """Look for cycles and shadowed rules, among yours and the built-in ones together."""
    from combench.rulebook import api

    result = api.check_rules(*files or (), disable_rules=disable_rules or (), jobs=jobs)
    print(result)
    raise Exit(0 if result.passed else 1)


@app.command()
def missing(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help="Inputs such as `run` takes.")],
    top: Annotated[int, Option(min=0, metavar="N", help="Shapes to list; 0 for all.")] = 2 * TOP,
    totals: Annotated[bool, Option("--totals", help="Only the totals, which is faster.")] = False,
    assignments: options.Assignments = None,
    rules: options.Rules = None,
    disable_rules: options.DisabledRules = None,
    timeout: options.Timeout = Limits.timeout,
    jobs: options.Jobs = None,
    format: Annotated[ReportFormat, Option(help="How to write it.")] = ReportFormat.TEXT,
) -> None:
    """Rank what real InstCombine still rewrites in the Python combiner's output."""
    from combench.rulebook import api

    found = api.missing_rules(
        *inputs,
        rank=not totals,
        jobs=jobs,
        policies=options.parse_policies(assignments),
        rules=rules,
        disable_rules=disable_rules,
        timeout=timeout,
    )
    print(found.format(format, top))
    raise Exit(1 if found.failures else 0)
