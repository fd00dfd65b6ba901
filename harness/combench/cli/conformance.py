"""`combench conformance`."""

from typing import Annotated

from typer import Argument, Exit

from combench.cli import options


def conformance(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Folders, files, or corpora for their stages.")
    ],
    assignments: options.Assignments = None,
    rules: options.Rules = None,
    disable_rules: options.DisabledRules = None,
    jobs: options.Jobs = None,
) -> None:
    """Check with LLVM that modules survive the Python combiner."""
    from combench.drivers.settings import Settings
    from combench.processes.pool import LocalPool
    from combench.runs.conformance import check_conformance

    settings = Settings(
        policies=options.parse_policies(assignments),
        rules=rules or (),
        disable_rules=disable_rules or (),
    )
    with LocalPool(jobs) as pool:
        result = check_conformance(inputs, settings, pool)
    for label, messages in [
        ("skipped", result.unreadable),
        ("note", result.unsettled),
        ("FAILED", result.failed),
    ]:
        for message in messages:
            print(f"{label}: {message}")
    print(f"{result.passed} passed, {len(result.failed)} failed, {len(result.unreadable)} skipped")
    raise Exit(1 if result.failed else 0)
