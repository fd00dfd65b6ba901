"""Applies every rule everywhere, and loses no form on the way."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from combench.combiner.rewriter import Rewriter
from combench.ir import opcodes as op
from combench.ir.module import Module
from combench.ir.values import Instruction, Value
from combench.rules.instructions import FORMS
from combench.rules.syntax import ROOT, AnyConstant, Operation, Rule, Variable
from combench.studies.equality.graph import Extracted, Graph
from combench.studies.equality.queries import Query, queries_of
from combench.studies.equality.terms import Term, operation_of
from combench.studies.equality.workbench import Workbench


class Saturated(NamedTuple):
    cheapest: Term
    nodes: int
    is_saturated: bool  # or else the node limit stopped it


@dataclass
class _Scope:
    """One expression's part of the graph. It shares no node with another, not even a constant."""

    bench: Workbench
    # By a node's operation and its operands' nodes.
    nodes: dict[tuple[Term, tuple[int, ...]], int] = field(default_factory=dict)
    of_value: dict[Value, int] = field(default_factory=dict)
    is_full: bool = False


def saturate(
    module: Module, rules: Sequence[Rule], groups: Sequence[Sequence[Term]], node_limit: int
) -> list[Saturated]:
    """Each group is some known forms of one expression. `module` gives the target's types."""
    if not groups:
        return []
    queries = [*_folding_queries(), *(query for rule in rules for query in queries_of(rule))]
    with tempfile.TemporaryDirectory() as scratch:
        return _Saturator(module, queries, Graph(queries, Path(scratch)), node_limit).run(groups)


def _folding_queries() -> Iterator[Query]:
    """An operation whose first operand has turned out to be constant."""
    for opcode, form in FORMS.items():
        others = [Variable(f"x{index}") for index in range(1, form.arity)]
        yield Query(Operation(opcode, (AnyConstant("C"), *others), name=ROOT), None)


class _Saturator:
    def __init__(self, module: Module, queries: list[Query], graph: Graph, node_limit: int) -> None:
        self._module, self._queries, self._graph = module, queries, graph
        self._node_limit = node_limit
        self._rewriter = Rewriter(module, ["rule"])
        self._operations: list[Term] = []
        self._operation_numbers: dict[Term, int] = {}
        self._node_numbers = count(1)
        # By node:
        self._values: dict[int, Value] = {}
        self._scopes: dict[int, _Scope] = {}

    def run(self, groups: Sequence[Sequence[Term]]) -> list[Saturated]:
        roots = [self._plant(forms) for forms in groups]
        seen: set[tuple[int, ...]] = set()
        while matches := [each for each in self._graph.new_matches() if each not in seen]:
            seen.update(matches)
            for number, root, *columns in matches:
                self._apply(self._queries[number], root, columns)
        scopes = [self._scopes[root] for root in roots]
        return [
            Saturated(self._term(best), len(scope.nodes), not scope.is_full)
            for scope, best in zip(scopes, self._graph.cheapest(roots), strict=True)
        ]

    def _plant(self, forms: Sequence[Term]) -> int:
        scope = _Scope(Workbench(self._module))
        root, *others = [self._node(scope.bench.build(form), scope) for form in forms]
        for other in others:
            self._graph.merge(root, other)
        return root

    def _apply(self, query: Query, root: int, columns: list[int]) -> None:
        scope = self._scopes[root]
        if len(scope.nodes) >= self._node_limit:
            scope.is_full = True
            return

        def make(operation: int, operands: list[Value]) -> Value:
            return scope.bench.make(self._operations[operation], operands)

        matched = query.instance(columns, make, self._values)
        assert isinstance(matched, Instruction)
        result = self._rewritten(query, matched)
        # Poison may replace anything, but nothing may replace it.
        if result is not None and not _has_poison(result, scope):
            self._graph.merge(root, self._node(result, scope))

    def _rewritten(self, query: Query, matched: Instruction) -> Value | None:
        rewriter, matcher = self._rewriter, query.matcher()
        rewriter.place = matched
        if matcher is None:
            folded = rewriter.folder.instruction(matched, rewriter.folder.at_visit)
            can_swap = op.is_commutative(matched.opcode) or matched.opcode == op.ICMP
            return folded or (matched if can_swap and rewriter.swap_operands(matched) else None)
        fired = matcher.visit(rewriter, matched)
        rewriter.worklist.clear()
        return matched.replacement or matched if fired else None

    def _node(self, value: Value, scope: _Scope) -> int:
        if value in scope.of_value:
            return scope.of_value[value]
        operands = tuple(self._node(operand, scope) for operand in value.operands)
        own = operation_of(value)._replace(number=value.number)
        node = scope.nodes.get((own, operands))
        if node is None:
            # A constant counts as the oldest of its class, and so stands for it.
            node = next(self._node_numbers) * (-1 if value.opcode == op.INT else 1)
            scope.nodes[own, operands] = node
            self._values[node], self._scopes[node] = value, scope
            self._add(node, own, operands)
        scope.of_value[value] = node
        return node

    def _add(self, node: int, own: Term, operands: tuple[int, ...]) -> None:
        if own.is_argument:
            self._graph.add(node, "Argument", [node])
        elif own.opcode == op.INT:
            # Queries look at no more than this, and egglog's numbers have 64 bits.
            self._graph.add(
                node, "Constant", [node, own.number if -(2**63) <= own.number <= 0 else 1]
            )
        else:
            number = self._operation_numbers.setdefault(own, len(self._operations))
            if number == len(self._operations):
                self._operations.append(own)
            arguments = [own.opcode, own.predicate, number, *operands]
            self._graph.add(node, f"Op{len(operands)}", arguments)

    def _term(self, extracted: Extracted) -> Term:
        _, numbers, operands = extracted
        if operands:
            return self._operations[numbers[2]]._replace(operands=tuple(map(self._term, operands)))
        atom = self._values[numbers[0]]
        return Term(atom.opcode, atom.type.width, atom.number)


def _has_poison(value: Value, scope: _Scope) -> bool:
    if value in scope.of_value:
        return False
    return value.is_undefined() or any(_has_poison(each, scope) for each in value.operands)
