"""The options that several commands share."""

from typing import Annotated

from typer import Option

from combench.errors import InputError

Drivers = Annotated[
    list[str] | None,
    Option(
        "--driver",
        metavar="python|llvm|opt[=PATH]",
        help="Repeatable. Default: python and llvm, where each can run.",
    ),
]
MaxIterations = Annotated[
    int | None, Option(metavar="N", help="Stop after N iterations; 0 is allowed. Default: no cap.")
]
FailAfter = Annotated[
    int,
    Option(
        metavar="N", help="No fixpoint within N iterations, the idle one counted, is a finding."
    ),
]
Timeout = Annotated[float, Option(metavar="SECONDS", help="The limit for one execution.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A policy of the Python combiner. Repeatable."),
]
Rules = Annotated[
    list[str] | None,
    Option("--rules", metavar="FILE", help="More rules for the Python combiner. Repeatable."),
]
DisabledRules = Annotated[
    list[str] | None, Option("--disable-rule", metavar="NAME", help="Turn a rule off. Repeatable.")
]
Passes = Annotated[
    str | None, Option(metavar="PIPELINE", help="For opt: this pipeline in place of -O3.")
]
OptArgs = Annotated[
    list[str] | None, Option("--opt-arg", metavar="FLAG", help="Pass a flag to opt. Repeatable.")
]
Jobs = Annotated[int | None, Option(metavar="N", help="Worker processes. Default: one per core.")]
Cc = Annotated[
    str | None, Option(metavar="CLANG", help="Compile with this clang, and not the pinned one.")
]


def parse_cap(text: str | None) -> int | str | None:
    try:
        return text if text in (None, "native") else int(text or "")
    except ValueError:
        raise InputError(f"--max-iterations takes a number or native, not {text!r}.") from None


def parse_policies(assignments: list[str] | None) -> dict[str, list[str]]:
    policies: dict[str, list[str]] = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment} has no value. Write --set KEY=VALUE.")
        policies.setdefault(key.strip(), []).append(value)
    return policies
