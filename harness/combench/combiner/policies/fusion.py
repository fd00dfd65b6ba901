"""`matcher=fused`: puts the rules of `fused.rules` in their places among the others."""

from dataclasses import replace
from functools import cache
from importlib.resources import files

from combench.rules.parser import parse_rules
from combench.rules.syntax import Entry


@cache
def fused_entries() -> list[Entry]:
    text = files("combench.combiner.policies").joinpath("fused.rules").read_text(encoding="utf-8")
    return parse_rules(text, "fused.rules", allow_folds=True)


def with_fused(entries: list[Entry]) -> list[Entry]:
    names = {entry.name for entry in entries}
    ahead_of: dict[str, list[Entry]] = {}
    for fused in fused_entries():
        first, _, second = fused.name.partition("_then_")
        if second in names:
            ahead_of.setdefault(first, []).append(fused)
    placed: list[Entry] = []
    for entry in entries:
        # With that rule's source, so that a split schedule puts them in its pass.
        placed += [replace(fused, source=entry.source) for fused in ahead_of.pop(entry.name, [])]
        placed.append(entry)
    return placed
