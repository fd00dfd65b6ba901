"""Turns a rule's expressions and its result into formulas."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from combench.ir import opcodes as op
from combench.rules.formulas import (
    FALSE,
    TRUE,
    Datum,
    Formula,
    Integer,
    Truth,
    integer,
)
from combench.rules.functions import FACTS, FUNCTIONS, PREFERENCES, Sort, question
from combench.rules.instructions import FLAGS
from combench.rules.proof.semantics import execute
from combench.rules.syntax import (
    Apply,
    Computed,
    Expression,
    Name,
    Number,
    Operation,
    Poison,
    Predicate,
    Term,
    Variable,
)
from combench.rules.typecheck import Typing


@dataclass
class Scope:
    """What a rule's types and names stand for, once its pattern has matched."""

    typing: Typing
    widths: Mapping[str, int]
    values: dict[str, Datum] = field(default_factory=dict)
    predicates: dict[str, int] = field(default_factory=dict)
    # Each fact or preference that was asked for.
    answers: dict[str, Formula] = field(default_factory=dict)

    def evaluate(self, expression: Expression, sort: Sort = Sort.NUMBER) -> Any:
        match expression:
            case Number(number):
                return integer(number)
            case Predicate(code):
                return code
            case Name(name) if name in self.predicates:
                return self.predicates[name]
            case Name(name):
                return self.values[name] if sort is Sort.VALUE else self.values[name].signed
            case Apply(name, arguments):
                function = FUNCTIONS[name]
                given = list(map(self.evaluate, arguments, function.parameters))
                result = function.z3(*given)
                if name in FACTS or name in PREFERENCES:
                    self.answers[question(name, *given)] = result
                return result

    def holds(self, condition: Expression | None) -> Truth:
        holds: Truth = TRUE if condition is None else self.evaluate(condition)
        return holds

    def width(self, term: Term) -> int:
        return self.widths[self.typing.of_term[term]]

    def predicate(self, term: Operation) -> int:
        return 0 if term.predicate is None else int(self.evaluate(term.predicate))

    def build(self, term: Term) -> Datum:
        """What a rule's result gives."""
        width = self.width(term)
        match term:
            case Variable(name):
                return self.values[name]
            case Computed(value):
                return constant(self.evaluate(value), width)
            case Poison():
                return Datum(integer(0), width, poison=TRUE, opcode=op.POISON)
        assert isinstance(term, Operation)
        flags = {bit: TRUE for bit in FLAGS.values() if term.flags & bit}
        for bit, condition in term.flags_if:
            flags[bit] = flags.get(bit, FALSE) | self.holds(condition)
        operands = [self.build(operand) for operand in term.operands]
        return execute(term.opcode, operands, width, flags, self.predicate(term))


def constant(number: Integer, width: int, name: str = "") -> Datum:
    return Datum(number.wrap(width), width, name=name, opcode=op.INT)
