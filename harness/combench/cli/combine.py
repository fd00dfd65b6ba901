"""`combench combine`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from combench.cli import options
from combench.records.limits import Limits

_STANDARD_STREAM = Path("-")


def combine(
    file: Annotated[Path, Argument(metavar="FILE", help="A .bc or .ll file, or - for stdin.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="Default: stdout.", show_default=False)
    ] = _STANDARD_STREAM,
    max_iterations: options.MaxIterations = None,
    fail_after: options.FailAfter = Limits.fail_after,
    timeout: options.Timeout = Limits.timeout,
    assignments: options.Assignments = None,
    rules: options.Rules = None,
    disable_rules: options.DisabledRules = None,
) -> None:
    """Run the Python combiner on one module, and write LLVM text, or bitcode to a .bc file."""
    from combench import api
    from combench.drivers.filter import write_module

    combined = api.combine(
        sys.stdin.buffer.read() if file == _STANDARD_STREAM else file,
        max_iterations=max_iterations,
        fail_after=fail_after,
        timeout=timeout,
        policies=options.parse_policies(assignments),
        rules=rules or (),
        disable_rules=disable_rules or (),
    )
    if output == _STANDARD_STREAM:
        sys.stdout.write(combined.text)
    else:
        write_module(combined.text, output)
    findings = [each for each in combined.executions if each.stop_reason.is_finding]
    for execution in findings:
        print(
            f"finding: {execution.function!r} stopped by {execution.stop_reason}", file=sys.stderr
        )
    raise Exit(1 if findings else 0)
