"""The rules in force, in their one priority order."""

from dataclasses import replace
from functools import cache
from importlib.resources import files

from combench.combiner.options import CombinerOptions
from combench.errors import InputError
from combench.rules.expression_parser import suggestion
from combench.rules.parser import parse_rules
from combench.rules.syntax import Entry, Rule, Source

FAMILIES = (
    "normalise",
    "arithmetic",
    "division",
    "bitwise",
    "shifts",
    "casts",
    "compares",
    "selects",
    "intrinsics",
    "floats",
    "vectors",
    "addresses",
    "memory",
    "control",
    "refine",
)


@cache
def family_entries(family: str) -> list[Entry]:
    name = f"{family}.rules"
    text = files("combench.combiner").joinpath("families", name).read_text(encoding="utf-8")
    return parse_rules(text, name, allow_folds=True)


def builtin_entries() -> list[Entry]:
    return [entry for family in FAMILIES for entry in family_entries(family)]


def entries_for(options: CombinerOptions) -> list[Entry]:
    """The user's rules, then the built-in ones, without those that are disabled."""
    own = [entry for file in options.rule_files for entry in parse_rules(file.text, file.path)]
    taken = {entry.name for entry in own}
    # Both stay in force, and each keeps its own counts.
    builtin = [
        replace(e, name=f"builtin.{e.name}") if isinstance(e, Rule) and e.name in taken else e
        for e in builtin_entries()
    ]
    names = distinct_names([*builtin, *own])
    for name in sorted(options.disabled_rules - set(names)):
        raise InputError(
            f"there is no rule `{name}` to disable.{suggestion(name, names)} "
            "`combench rules list` names them all."
        )
    return [entry for entry in [*own, *builtin] if entry.name not in options.disabled_rules]


def distinct_names(entries: list[Entry]) -> list[str]:
    """Only the alternatives of one line may share a name."""
    sources: dict[str, Source] = {}
    for entry in entries:
        first = sources.setdefault(entry.name, entry.source)
        if first is not entry.source:
            raise entry.source.error(f"the name `{entry.name}` is taken: {first.path}:{first.line}")
    return list(sources)
