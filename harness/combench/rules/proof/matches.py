"""Offers a symbolic value to a rule, as the generated matcher offers a real one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.rules.commuting import commuted_forms
from combench.rules.formulas import FALSE, TRUE, Datum, Truth, all_of, truth
from combench.rules.functions import PREFERENCES
from combench.rules.instructions import FLAGS
from combench.rules.proof.instances import fit, is_literal
from combench.rules.proof.scope import Scope
from combench.rules.syntax import (
    AnyConstant,
    Apply,
    Literal,
    Name,
    Operation,
    Predicate,
    Rule,
    Term,
    Variable,
)
from combench.rules.typecheck import BOOLEAN, Typing, infer_types


class Match(NamedTuple):
    rule: Rule
    scope: Scope
    # When the rule is sure to fire, whatever computes the value's variables.
    condition: Truth


def matches(rule: Rule, value: Datum) -> Iterator[Match]:
    """One for each commuted form of the pattern that could match."""
    if rule.pattern.opcode != value.opcode:
        return
    for form, typing in forms_of(rule):
        scope = Scope(typing, {})
        shape = _bind(scope, form.pattern, value)
        if shape is not FALSE and _settle_types(scope):
            condition = shape & scope.holds(rule.condition)
            if condition is not FALSE:
                yield Match(rule, scope, condition)


@lru_cache(maxsize=4096)
def forms_of(rule: Rule) -> list[tuple[Rule, Typing]]:
    forms = [replace(rule, pattern=pattern) for pattern in commuted_forms(rule)]
    return [(form, infer_types(form)) for form in forms]


def has_one_use(value: Datum) -> Truth:
    answer: Truth = PREFERENCES["one_use"].z3(value)
    return answer


def _bind(scope: Scope, term: Term, value: Datum) -> Truth:
    if isinstance(term, Literal | AnyConstant) and value.opcode != op.INT:
        return FALSE
    if isinstance(term, Literal):
        return is_literal(value, term.value)
    assert isinstance(term, Variable | AnyConstant | Operation)
    same = _are_one_value(scope.values.setdefault(term.name, value), value)
    if not isinstance(term, Operation):
        return same
    if term.opcode != value.opcode or not _bind_predicate(scope, term, value.predicate):
        return FALSE
    return all_of(
        same,
        has_one_use(value) if term.once else TRUE,
        *[value.flags.get(bit, FALSE) for bit in FLAGS.values() if term.flags & bit],
        *[_bind(scope, *pair) for pair in zip(term.operands, value.operands, strict=True)],
    )


def _are_one_value(a: Datum, b: Datum) -> Truth:
    if a.opcode == b.opcode == op.INT and a.width == b.width:
        return a.signed.equals(b.signed)
    return truth(a is b)


def _bind_predicate(scope: Scope, term: Operation, code: int) -> bool:
    match term.predicate:
        case Predicate(wanted):
            return wanted == code
        case Name(name):
            return scope.predicates.setdefault(name, code) == code
        case Apply(_, (Name(name),)):
            swapped = predicates.swapped(code)
            return scope.predicates.setdefault(name, swapped) == swapped
    return True


def _settle_types(scope: Scope) -> bool:
    typing, widths = scope.typing, {BOOLEAN: 1}
    for name, value in scope.values.items():
        type = typing.of_name[name]
        may_be_pointer = not value.provenance.is_constant
        if widths.setdefault(type, value.width) != value.width:
            return False
        if may_be_pointer and type in typing.integers:
            return False
    scope.widths = widths
    return fit(typing, widths)
