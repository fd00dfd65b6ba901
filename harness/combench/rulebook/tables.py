"""Renews the generated tables in the manual's pages on rules. Run it with `make rule-tables`."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

from combench.combiner.catalogue import FAMILIES, family_entries
from combench.ir import opcodes as op
from combench.rules import functions, measure
from combench.rules.instructions import FLAGS, FORMS
from combench.rules.parser import split_condition
from combench.rules.syntax import Entry, Fold

PAGES = ("rules.md", "canonical-form.md")

_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)
_GROUPS = {
    "arithmetic": functions.ARITHMETIC,
    "predicate": functions.PREDICATES,
    "flag": functions.FLAG_TESTS,
    "fact": functions.FACTS,
    "preference": functions.PREFERENCES,
}
_PLACEHOLDERS = {functions.N: "nm", functions.V: "xy", functions.P: "pq"}


def renewed(page: str) -> str:
    return _GENERATED.sub(lambda found: f"{found[1]}{_TABLES[found[2]]()}\n", page)


def _table(headings: str, rows: Iterable[Iterable[str]]) -> str:
    cells = [headings.split(), ["---"] * len(headings.split()), *rows]
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in cells)
    return "\n".join(f"| {line} |" for line in lines)


def _code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _instructions() -> str:
    rows = [
        (
            _code(op.NAMES[opcode] for opcode in opcodes),
            str(form.arity),
            _code(word for word, bit in FLAGS.items() if form.flags & bit),
        )
        for form, opcodes in groupby(FORMS, key=FORMS.__getitem__)
    ]
    return _table("instruction operands flags", rows)


def _functions() -> str:
    rows = [
        (f"`{name}({', '.join(_parameters(function))})`", kind, function.meaning)
        for kind, group in _GROUPS.items()
        for name, function in group.items()
    ]
    return _table("function kind meaning", rows)


def _parameters(function: functions.Function) -> Iterator[str]:
    for index, sort in enumerate(function.parameters):
        yield _PLACEHOLDERS[sort][function.parameters[:index].count(sort)]


def _costs() -> str:
    runs = groupby(measure.COSTS, key=measure.COSTS.__getitem__)
    return _table("instruction cost", [(_code(names), str(cost)) for cost, names in runs])


def _rules() -> str:
    blocks = []
    for family in FAMILIES:
        lines = groupby(family_entries(family), key=lambda entry: entry.source)
        rows = [_row(next(alternatives)) for _, alternatives in lines]
        blocks += [f"### {family.capitalize()}", _table("name rewrite condition", rows)]
    return "\n\n".join(blocks)


def _row(entry: Entry) -> tuple[str, str, str]:
    if isinstance(entry, Fold):
        opcodes = _code(op.NAMES[opcode] for opcode in entry.opcodes)
        return entry.name, f"A fold in `folds/{entry.module}.py`, for {opcodes}", ""
    rewrite, condition = split_condition(entry.source.text.partition(":")[2])
    return entry.name, f"`{rewrite.strip()}`", f"`{condition.strip()}`" if condition else ""


_TABLES: dict[str, Callable[[], str]] = {
    "instructions": _instructions,
    "functions": _functions,
    "costs": _costs,
    "rules": _rules,
}

if __name__ == "__main__":
    for path in (Path(sys.argv[1], page) for page in PAGES):
        path.write_text(renewed(path.read_text(encoding="utf-8")), encoding="utf-8")
