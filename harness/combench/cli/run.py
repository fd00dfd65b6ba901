"""`combench run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from combench.cli import options
from combench.records.limits import Limits
from combench.records.scenario import Scenario


def run(
    inputs: Annotated[
        list[str],
        Argument(metavar="INPUT...", help="Corpora, recipes, .bc or .ll files, folders, archives."),
    ],
    drivers: options.Drivers = None,
    scenario: Annotated[
        Scenario | None, Option(help="Default: staged for corpora, as-is for files.")
    ] = None,
    max_iterations: Annotated[
        str | None,
        Option(
            metavar="N|native",
            help="Stop after N iterations; 0 is allowed. native keeps LLVM's. Default: no cap.",
        ),
    ] = None,
    fail_after: options.FailAfter = Limits.fail_after,
    timeout: options.Timeout = Limits.timeout,
    assignments: options.Assignments = None,
    rules: options.Rules = None,
    disable_rules: options.DisabledRules = None,
    passes: options.Passes = None,
    opt_args: options.OptArgs = None,
    visits: Annotated[
        bool | None,
        Option(
            "--visits/--no-visits",
            help="Count real LLVM's visits in a second pass. Default: yes, except in pipeline.",
        ),
    ] = None,
    link: Annotated[bool, Option("--link", help="Join each input's modules into one.")] = False,
    cc: options.Cc = None,
    repeat: Annotated[int, Option(metavar="N", help="Take N samples of the times.")] = 1,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Measure on this Dask scheduler's workers.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder.")] = Path("results/latest"),
    resume: Annotated[
        bool, Option("--resume", help="Continue the interrupted run in that folder.")
    ] = False,
) -> None:
    """Measure, store the run, and print its table."""
    from combench import api

    measured = api.run(
        *inputs,
        drivers=drivers,
        scenario=scenario,
        max_iterations=options.parse_cap(max_iterations),
        fail_after=fail_after,
        timeout=timeout,
        policies=options.parse_policies(assignments),
        rules=rules,
        disable_rules=disable_rules,
        passes=passes,
        opt_args=opt_args,
        visits=visits,
        link=link,
        cc=cc,
        repeat=repeat,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
        resume=resume,
    )

    from combench.reports.summary import summarize

    print(summarize(measured))
    raise Exit(1 if measured.count("errors") else 0)
