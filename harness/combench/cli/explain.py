"""`combench explain` and `combench reduce`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from combench.cli import options
from combench.reports.options import EXPLAINED, TOP, ReportFormat

Source = Annotated[
    str, Argument(metavar="FILE|RUN", help="A run, or an input such as `run` takes.")
]
Driver = Annotated[
    str | None,
    Option(metavar="python|llvm|opt[=PATH]", help="Default: llvm, or whichever a run has."),
]
Stage = Annotated[
    str | None,
    Option(
        "--stage",
        metavar="STAGE",
        help="early, scalar, inlined, or a position in the pipeline. Default: the worst.",
    ),
]
Module = Annotated[str | None, Option(metavar="NAME", help="Only this module of the source.")]
Inputs = Annotated[
    list[str] | None,
    Option("--input", metavar="INPUT", help="A run's input, if it has moved. Repeatable."),
]
FailAfter = Annotated[int | None, Option(metavar="N", help="Give up after N iterations.")]
Timeout = Annotated[
    float | None,
    Option(metavar="SECONDS", help="What counts as a hang. Default: 10, or the run's."),
]


_SHARED = "driver stage module inputs fail_after timeout rules disable_rules opt_args"


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    """What both commands pass on. The rest is left to a run's own settings, or the defaults."""
    given = {name: arguments[name] for name in _SHARED.split() if arguments[name] is not None}
    return given | {"policies": options.parse_policies(arguments["assignments"])}


def explain(
    source: Source,
    function: Annotated[
        str | None, Option(metavar="NAME", help="Mangled or not. Default: rank all causes.")
    ] = None,
    driver: Driver = None,
    stage: Stage = None,
    module: Module = None,
    inputs: Inputs = None,
    fail_after: FailAfter = None,
    timeout: Timeout = None,
    assignments: options.Assignments = None,
    rules: options.Rules = None,
    disable_rules: options.DisabledRules = None,
    opt_args: options.OptArgs = None,
    full: Annotated[bool, Option("--full", help="Show all of the first iteration.")] = False,
    top: Annotated[int, Option(min=0, metavar="N", help="Causes to list; 0 for all.")] = TOP,
    limit: Annotated[
        int, Option(min=0, metavar="N", help="Executions to sample for each driver; 0 for all.")
    ] = EXPLAINED,
    jobs: options.Jobs = None,
    format: Annotated[ReportFormat, Option(help="How to write it.")] = ReportFormat.TEXT,
) -> None:
    """Say why a function iterates or loops, or rank the causes in a whole run."""
    from combench.diagnose import api
    from combench.diagnose.explanation_output import format_explanation

    chosen = _given(locals())
    if function is None:
        print(api.explain(source, limit=limit, jobs=jobs, **chosen).format(format, top))
        return
    explanation = api.explain(source, function, **chosen)
    print(format_explanation(explanation, format, full))
    raise Exit(1 if explanation.stop_reason.is_finding else 0)


def reduce(
    source: Source,
    function: Annotated[str, Option(metavar="NAME", help="Mangled or not.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The .ll file to write.")],
    driver: Driver = None,
    stage: Stage = None,
    module: Module = None,
    inputs: Inputs = None,
    fail_after: FailAfter = None,
    timeout: Timeout = None,
    assignments: options.Assignments = None,
    rules: options.Rules = None,
    disable_rules: options.DisabledRules = None,
    opt_args: options.OptArgs = None,
) -> None:
    """Shrink a function while it keeps its iteration count, hang or crash."""
    from combench.diagnose import api

    chosen = _given(locals())
    result = api.reduce(source, function, output=output, **chosen)
    print(
        f"{output}: {result.instructions:,} of {result.instructions_before:,} instructions are "
        f"left after {result.attempts:,} attempts, and it still {result.symptom}."
    )
