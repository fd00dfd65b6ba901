"""Generates the matcher: Python source that offers an instruction to the rules in their order.

The decision tree is kept as a set of live rows, one bit each, so its size stays linear. Each
operand is loaded and tested once, by looking up which rows its opcode allows, and only while a
live row cares about it. The rows that are left are then tried in priority order.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from combench.ir import effects, flags, predicates, types
from combench.ir import opcodes as op
from combench.rules.actions import Action
from combench.rules.rows import Path, Row, local, rows_of
from combench.rules.syntax import Entry, Fold

_WORD = 60  # rows in one mask, so that compiled code keeps it in a register
_BRANCHES = 4
_PREDICATES = 16
_CONSTANT = re.compile(r"\b(op|fl|pr|effects|types)\.([A-Z_]+)")

_PREAMBLE = """\
from typing import Final

from combench.combiner import guards
from combench.combiner.matching import Matcher
from combench.combiner.rewriter import Rewriter
from combench.ir import constants, integers, predicates
from combench.ir.values import Instruction, Value
"""
_CLASS = """\
class GeneratedMatcher(Matcher):
    def visit(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        opcode = instruction.opcode"""


@dataclass(frozen=True)
class Candidate:
    """A row, or a fold if `row` is None, with the call that carries it out."""

    row: Row | None
    call: str


# Gives the source of `visit_<opcode>(rewriter, root)`, which tries the candidates in their order.
Strategy = Callable[[int, list[Candidate]], list[str]]


def decision_tree(opcode: int, candidates: list[Candidate]) -> list[str]:
    return _Visitor(opcode, candidates).source()


def generate_matcher(
    entries: Sequence[Entry], strategy: Strategy = decision_tree, among: Sequence[Entry] = ()
) -> str:
    """A module with `MATCHER`, whose names are those of the rules by their tallies' index.

    Matchers for parts of one list of rules share their tallies if given that list as `among`.
    """
    names = dict.fromkeys(entry.name for entry in among or entries)
    tallies = {name: index for index, name in enumerate(names)}
    modules = sorted({entry.module for entry in entries if isinstance(entry, Fold)})
    lines = [_PREAMBLE, *(f"from combench.combiner.folds import {m} as {m}_folds" for m in modules)]
    candidates: dict[int, list[Candidate]] = defaultdict(list)
    for number, entry in enumerate(entries):
        tally = tallies[entry.name]
        if isinstance(entry, Fold):
            call = f"{entry.module}_folds.{entry.name}(rewriter, root)"
            counted = f"rewriter.tried({tally}) and {call} and rewriter.fired({tally})"
            if entry.condition:
                counted = f"({_with_numbers(entry.condition)}) and {counted}"
            for opcode in entry.opcodes:
                candidates[opcode].append(Candidate(None, counted))
            continue
        action = Action(entry)
        lines += action.source(f"rule_{number}", tally)
        for row in rows_of(entry):
            arguments = "".join(f", {row.bindings[name]}" for name in action.parameters)
            call = f"rule_{number}(rewriter, root{arguments})"
            candidates[entry.pattern.opcode].append(Candidate(row, call))
    for opcode, listed in candidates.items():
        lines += strategy(opcode, listed)
    lines += [_CLASS, *_dispatch(sorted(candidates), " " * 8), "        return False"]
    return "\n".join([*lines, f"MATCHER: Final = GeneratedMatcher({list(tallies)!r})", ""])


def _dispatch(opcodes: list[int], indent: str) -> Iterator[str]:
    """A binary search, so that compiled code calls each visitor directly."""
    if len(opcodes) <= 2:
        for opcode in opcodes:
            yield f"{indent}if opcode == {opcode}:"
            yield f"{indent}    return visit_{op.NAMES[opcode]}(rewriter, instruction)"
        return
    # The opcodes from `icmp` on are few, but take most visits.
    middle = opcodes.index(op.ICMP) if op.ICMP in opcodes[1:] else len(opcodes) // 2
    yield f"{indent}if opcode < {opcodes[middle]}:"
    yield from _dispatch(opcodes[:middle], indent + "    ")
    yield f"{indent}else:"
    yield from _dispatch(opcodes[middle:], indent + "    ")


def opening(opcode: int, candidates: list[Candidate]) -> list[str]:
    """A visitor's first lines, which load the operands that the folds' conditions name."""
    conditions = " ".join(candidate.call for candidate in candidates if candidate.row is None)
    return [
        f"def visit_{op.NAMES[opcode]}(rewriter: Rewriter, root: Instruction) -> bool:",
        *(
            f"    {name} = root.operands[{index}]"
            for name, index in (("first", 0), ("last", -1))
            if re.search(rf"\b{name}\.", conditions)
        ),
    ]


def _with_numbers(condition: str) -> str:
    """Python builds a tuple of names each time, but one of numbers only once."""
    modules = {"op": op, "fl": flags, "pr": predicates, "effects": effects, "types": types}
    return _CONSTANT.sub(lambda name: str(getattr(modules[name[1]], name[2])), condition)


class _Visitor:
    """The function for one root opcode."""

    def __init__(self, opcode: int, candidates: list[Candidate]) -> None:
        self._opcode = opcode
        self._name = op.NAMES[opcode]
        self._candidates = candidates
        self._rows = [candidate.row for candidate in candidates if candidate.row is not None]
        self._words = [self._rows[i : i + _WORD] for i in range(0, len(self._rows), _WORD)]
        self._tables: list[str] = []

    def source(self) -> list[str]:
        body = [*self._narrow(), *self._try_in_order(), "return False"]
        header = opening(self._opcode, self._candidates)
        return [*self._tables, *header, *(f"    {line}" for line in body), ""]

    def _narrow(self) -> Iterator[str]:
        """The root's own operands first, since they rule out nearly every row."""
        paths = sorted({path for row in self._rows for path in row.paths if path})
        near = [path for path in paths if len(path) == 1]
        yield from (f"{local(path)} = root.operands[{path[0]}]" for path in near)
        for index, word in enumerate(self._words):
            tests = [test for path in near for test in self._tests_at(path, word)]
            yield f"live{index} = {' & '.join(tests) or _mask(word, lambda row: True)}"
            for test in self._tests_at((), word):
                yield from (f"if live{index}:", f"    live{index} &= {test}")
        yield from (f"{local(path)}: Value = root" for path in paths if len(path) > 1)
        for path in near:
            yield from self._below(path, paths)

    def _below(self, parent: Path, paths: list[Path]) -> Iterator[str]:
        for path in paths:
            if path[:-1] != parent:
                continue
            yield f"if {self._any_live(path)}:"
            yield f"    {local(path)} = {local(parent)}.operands[{path[-1]}]"
            for index, word in enumerate(self._words):
                yield from (f"    live{index} &= {test}" for test in self._tests_at(path, word))
            yield from (f"    {step}" for step in self._below(path, paths))

    def _any_live(self, path: Path) -> str:
        masks = [_mask(word, lambda row: path in row.paths) for word in self._words]
        return " or ".join(f"live{index} & {mask}" for index, mask in enumerate(masks) if mask)

    def _tests_at(self, path: Path, word: list[Row]) -> Iterator[str]:
        """Each gives the mask of the rows that the value at `path` allows."""
        opcodes = [row.opcodes.get(path) if path else None for row in word]
        yield from self._look_up(opcodes, f"{local(path)}.opcode", len(op.NAMES))
        codes = [row.predicates.get(path) for row in word]
        yield from self._look_up(codes, f"{local(path)}.predicate", _PREDICATES)

    def _look_up(self, wanted: list[int | None], key: str, keys: int) -> Iterator[str]:
        if all(value is None for value in wanted):
            return
        table = f"{self._name.upper()}_ROWS_{len(self._tables)}"
        allowed: dict[int | None, int] = defaultdict(int)
        for bit, value in enumerate(wanted):
            allowed[value] |= 1 << bit
        anything = allowed.pop(None, 0)
        spelled = " ".join(str(anything | allowed[value]) for value in range(keys))
        self._tables.append(f"{table}: Final = guards.numbers({spelled!r})")
        yield f"{table}[{key}]"

    def _try_in_order(self) -> Iterator[str]:
        position = 0
        for is_fold, run in groupby(self._candidates, key=lambda candidate: candidate.row is None):
            if is_fold:
                for fold in run:
                    yield from (f"if {fold.call}:", "    return True")
                continue
            numbered = list(enumerate(run, start=position))
            position += len(numbered)
            for _, word in groupby(numbered, key=lambda pair: pair[0] // _WORD):
                yield from _try_rows(list(word))


def _try_rows(rows: list[tuple[int, Candidate]]) -> Iterator[str]:
    """Rows of one word, under tests that each pass over a quarter of those above."""
    live = f"live{rows[0][0] // _WORD} & {sum(1 << position % _WORD for position, _ in rows)}"
    if len(rows) == 1:
        row, call = rows[0][1].row, rows[0][1].call
        assert row is not None
        yield from (f"if {' and '.join([live, *row.tests, call])}:", "    return True")
        return
    yield f"if {live}:"
    step = -(-len(rows) // _BRANCHES)
    for start in range(0, len(rows), step):
        yield from (f"    {line}" for line in _try_rows(rows[start : start + step]))


def _mask(word: list[Row], includes: Callable[[Row], bool]) -> int:
    return sum(1 << bit for bit, row in enumerate(word) if includes(row))
