"""A rule as egglog looks for it, and as the combiner's own generated code then applies it.

egglog finds each place where a pattern's shape occurs among equal values. That place is built as
IR and offered to the rule, so flags, types and conditions mean just what they do in the combiner.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from combench.combiner.matching import Matcher, load_matcher
from combench.ir.values import Value
from combench.rules.commuting import commuted_forms
from combench.rules.generator import generate_matcher
from combench.rules.syntax import (
    AnyConstant,
    Apply,
    Expression,
    Literal,
    Number,
    Operation,
    Predicate,
    Rule,
    Term,
    Variable,
    subterms,
)

_TRUE = Apply("==", (Number(0), Number(0)))


@dataclass(frozen=True)
class Query:
    """One commuted form of a rule's pattern. With no rule, the match is only to be folded."""

    pattern: Operation
    rule: Rule | None

    def matcher(self) -> Matcher | None:
        return None if self.rule is None else _matcher_of(self.rule)

    @property
    def size(self) -> int:
        return len(list(subterms(self.pattern)))

    def facts(self) -> list[str]:
        """They bind `cN` for the pattern's Nth term: to its operation, or else to its node."""
        columns = {term: f"c{index}" for index, term in enumerate(subterms(self.pattern))}
        return [fact for term in columns for fact in _facts_of(term, columns)]

    def instance(
        self,
        columns: Sequence[int],
        make: Callable[[int, list[Value]], Value],
        nodes: Mapping[int, Value],
    ) -> Value:
        """The matched place as IR."""
        found = dict(zip(subterms(self.pattern), columns, strict=False))
        operations = {term.name: term for term in found if isinstance(term, Operation)}

        @cache
        def built(term: Term) -> Value:
            if isinstance(term, Operation):
                return make(found[term], [built(operand) for operand in term.operands])
            if isinstance(term, Variable) and term.name in operations:
                return built(operations[term.name])
            return nodes[found[term]]

        return built(self.pattern)


def queries_of(rule: Rule) -> Iterator[Query]:
    for form in commuted_forms(rule):
        yield Query(form, rule)


def _facts_of(term: Term, columns: dict[Term, str]) -> Iterator[str]:
    def class_of(each: Term) -> str:
        return f"e_{getattr(each, 'name', columns[each])}"

    own, column = class_of(term), columns[term]
    match term:
        case Operation(opcode, operands, predicate=predicate):
            code = predicate.code if isinstance(predicate, Predicate) else f"p{column}"
            below = " ".join(map(class_of, operands))
            yield f"(= {own} (Op{len(operands)} {opcode} {code} {column} {below}))"
        case Variable():
            yield f"(= {column} (oldest {own}))"
        case Literal(number) if -(2**63) <= number <= 0:
            yield f"(= {own} (Constant {column} {number}))"
        case AnyConstant() | Literal():
            yield f"(= {own} (Constant {column} n{column}))"


@cache
def _matcher_of(rule: Rule) -> Matcher:
    """Tests of use counts are dropped: they guess what pays, which extraction finds out."""
    pattern = _without_once(rule.pattern)
    assert isinstance(pattern, Operation)
    condition = rule.condition and _without_one_use(rule.condition)
    return load_matcher(generate_matcher([replace(rule, pattern=pattern, condition=condition)]))


def _without_once(term: Term) -> Term:
    if not isinstance(term, Operation):
        return term
    return replace(term, once=False, operands=tuple(map(_without_once, term.operands)))


def _without_one_use(expression: Expression) -> Expression:
    match expression:
        case Apply("one_use"):
            return _TRUE
        case Apply(function, arguments):
            return Apply(function, tuple(map(_without_one_use, arguments)))
    return expression
