"""The e-graph, which egglog keeps. Nodes, operations and queries go in and out as numbers."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from egglog import bindings

from combench.studies.equality.queries import Query

# An operation is its opcode, its predicate and its number, which also tells its width and flags.
_PRELUDE = """
(datatype E
  (Argument i64 :cost 0)
  (Constant i64 i64 :cost 0)
  (Op1 i64 i64 i64 E :cost 1000)
  (Op2 i64 i64 i64 E E :cost 1000)
  (Op3 i64 i64 i64 E E E :cost 1000))
(constructor Node (i64) E :unextractable)
(function oldest (E) i64 :merge (min old new))
(sort Roots (Vec E))
(ruleset load)
(ruleset search)
(ruleset forget)
(relation same (i64 i64))
(rule ((same a b)) ((union (Node a) (Node b))) :ruleset load)
"""
# The numbers and the operands that each constructor takes. An atom's first is its own node.
_SHAPES = {"Argument": (1, 0), "Constant": (2, 0), "Op1": (3, 1), "Op2": (3, 2), "Op3": (3, 3)}
# Each extraction prices the whole graph, and a long command is slow to parse.
_EXTRACTED_AT_ONCE = 1000

# A constructor's numbers, and then its operands.
Extracted = tuple[str, list[int], list["Extracted"]]


class Graph:
    def __init__(self, queries: Sequence[Query], scratch: Path) -> None:
        self._egraph = bindings.EGraph()
        self._scratch = scratch
        self._waiting: dict[str, list[Sequence[int]]] = defaultdict(list)
        loaders = [_loader(name, *shape) for name, shape in _SHAPES.items()]
        # One by one, since the parser hands each token a copy of the whole text.
        for command in [_PRELUDE, *loaders, *_searches(queries)]:
            self._run(command)

    def add(self, node: int, constructor: str, arguments: Sequence[int]) -> None:
        self._waiting[f"new{constructor}"].append([node, *arguments])

    def merge(self, first: int, second: int) -> None:
        self._waiting["same"].append([first, second])

    def new_matches(self) -> list[tuple[int, ...]]:
        """Each is a query's number, the oldest node of the matched class, and the columns."""
        # Files are by far egglog's fastest way in and out.
        program = []
        for relation, rows in self._waiting.items():
            with (self._scratch / relation).open("w", newline="") as file:
                csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
            program.append(f"(input {relation} {_quoted(self._scratch / relation)})")
        self._waiting.clear()
        found = self._scratch / "found"
        program += ["(run load 1)", "(run search 1)"]
        program += [f"(print-function found :file {_quoted(found)} :mode csv)", "(run forget 1)"]
        self._run("\n".join(program))
        with found.open(newline="") as file:
            return sorted(tuple(map(int, row[1:-1])) for row in csv.reader(file))

    def cheapest(self, nodes: Sequence[int]) -> list[Extracted]:
        found: list[Extracted] = []
        for start in range(0, len(nodes), _EXTRACTED_AT_ONCE):
            roots = " ".join(f"(Node {n})" for n in nodes[start : start + _EXTRACTED_AT_ONCE])
            (best,) = self._run(f"(extract (vec-of {roots}))")
            found += _read(best.termdag, best.term)[2]
        return found

    def _run(self, program: str) -> list[Any]:
        return self._egraph.run_program(*self._egraph.parse_program(program))


def _loader(constructor: str, numbers: int, operands: int) -> str:
    fields = [f"a{index}" for index in range(numbers + operands)]
    built = " ".join([*fields[:numbers], *(f"(Node {field})" for field in fields[numbers:])])
    return f"""
    (relation new{constructor} ({"i64 " * (len(fields) + 1)}))
    (rule ((new{constructor} n {" ".join(fields)}))
          ((union (Node n) ({constructor} {built})) (set (oldest (Node n)) n)) :ruleset load)"""


def _searches(queries: Sequence[Query]) -> list[str]:
    width = max(query.size for query in queries)
    fields = " ".join(f"a{index}" for index in range(width + 2))
    program = [
        f"(relation found ({'i64 ' * (width + 2)}))",
        f"(rule ((found {fields})) ((delete (found {fields}))) :ruleset forget)",
    ]
    for number, query in enumerate(queries):
        columns = " ".join(f"c{index}" if index < query.size else "0" for index in range(width))
        facts = " ".join([*query.facts(), "(= r (oldest e_root))"])
        program.append(f"(rule ({facts}) ((found {number} r {columns})) :ruleset search)")
    return program


def _read(dag: Any, index: Any) -> Extracted:
    term = dag.get(index)
    parts = [(argument, dag.get(argument)) for argument in term.args]
    numbers = [part.value.value for _, part in parts if not isinstance(part, bindings.TermApp)]
    operands = [_read(dag, at) for at, part in parts if isinstance(part, bindings.TermApp)]
    return term.name, numbers, operands


def _quoted(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'
