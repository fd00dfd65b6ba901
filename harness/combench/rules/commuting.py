"""The forms of a pattern with its commutative operands in every order."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.rules.syntax import (
    AnyConstant,
    Apply,
    Expression,
    Literal,
    Operation,
    Predicate,
    Rule,
    Term,
    subterms,
)

MAX_COMMUTABLE = 8


def check_commutable(rule: Rule) -> None:
    if sum(_commutes(term) for term in subterms(rule.pattern)) > MAX_COMMUTABLE:
        raise rule.source.error(
            f"a pattern may have at most {MAX_COMMUTABLE} commutative instructions"
        )


def commuted_forms(rule: Rule) -> list[Operation]:
    """The pattern as written, then its other orders. A swapped `icmp[p]` has `swapped(p)`."""
    return [form for form in _forms(rule.pattern) if isinstance(form, Operation)]


def _commutes(term: Term) -> bool:
    """A constant on the right stays there, since the combiner moves constants to the right."""
    return (
        isinstance(term, Operation)
        and (op.is_commutative(term.opcode) or term.opcode == op.ICMP)
        and not isinstance(term.operands[1], AnyConstant | Literal)
    )


def _forms(term: Term) -> Iterator[Term]:
    if not isinstance(term, Operation):
        yield term
        return
    for operands in product(*[list(_forms(operand)) for operand in term.operands]):
        yield replace(term, operands=operands)
        if _commutes(term):
            yield replace(term, operands=operands[::-1], predicate=_swapped(term.predicate))


def _swapped(predicate: Expression | None) -> Expression | None:
    if isinstance(predicate, Predicate):
        return Predicate(predicates.swapped(predicate.code))
    return None if predicate is None else Apply("swapped", (predicate,))
