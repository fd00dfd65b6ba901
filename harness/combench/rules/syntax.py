"""The parsed form of rules, which feeds the matcher generator, the prover and the docs.

A term stands for an IR value. An expression is worked out while matching: it is a whole number
without bounds, a truth or a predicate. A constant's name in an expression is its signed value.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from combench.errors import InputError

ROOT = "root"  # the name of the instruction that a rule replaces


@dataclass(frozen=True)
class Number:
    value: int


@dataclass(frozen=True)
class Predicate:
    code: int


@dataclass(frozen=True)
class Name:
    """A constant, a predicate variable, or a value that is passed to a function."""

    name: str


@dataclass(frozen=True)
class Apply:
    """An operator or function of `functions.FUNCTIONS`."""

    function: str
    arguments: tuple[Expression, ...]


Expression = Number | Predicate | Name | Apply


# Terms compare by identity, since two that look alike may have different types.
@dataclass(frozen=True, eq=False)
class Variable:
    """Any value in a pattern; in a result, whatever the pattern gave this name."""

    name: str


@dataclass(frozen=True, eq=False)
class AnyConstant:
    """Any integer constant, or vector that repeats one. Only in a pattern."""

    name: str


@dataclass(frozen=True, eq=False)
class Literal:
    """The constant whose signed or unsigned value is `value`. Only in a pattern."""

    value: int


@dataclass(frozen=True, eq=False)
class Computed:
    """The constant that holds the low bits of an expression. Only in a result."""

    value: Expression


@dataclass(frozen=True, eq=False)
class Poison:
    """Only in a result."""


@dataclass(frozen=True, eq=False)
class Operation:
    opcode: int
    operands: tuple[Term, ...]
    # A pattern needs these flags and allows others. A result has these and no others.
    flags: int = 0
    predicate: Expression | None = None
    # In a pattern:
    name: str = ""
    once: bool = False
    # In a result:
    flags_if: tuple[tuple[int, Expression], ...] = ()
    like: str = ""  # the value whose type a cast gives


Term = Variable | AnyConstant | Literal | Computed | Poison | Operation


@dataclass(frozen=True)
class Source:
    path: str
    line: int
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}:{self.line}: {cause}")


@dataclass(frozen=True)
class Rule:
    """One alternative of a line. The alternatives of a line share its name and its counts."""

    name: str
    pattern: Operation
    result: Term
    condition: Expression | None
    source: Source
    text: str = ""  # this alternative alone, after the name

    @property
    def place(self) -> str:
        return f"{self.source.path}:{self.source.line}: {self.name}"


@dataclass(frozen=True)
class Fold:
    """The place of a hand-written fold, `combiner.folds.<module>.<name>`, among the rules."""

    name: str
    module: str
    opcodes: tuple[int, ...]
    source: Source
    # Python that speaks of `root` and its `first` and `last` operands. It spares most calls.
    condition: str = ""


Entry = Rule | Fold


def subterms(term: Term) -> Iterator[Term]:
    """`term` and all below it, each before its operands."""
    yield term
    if isinstance(term, Operation):
        for operand in term.operands:
            yield from subterms(operand)


def subexpressions(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Apply):
        for argument in expression.arguments:
            yield from subexpressions(argument)


def expressions(rule: Rule) -> Iterator[Expression]:
    """The whole expressions in a rule's condition and result."""
    if rule.condition is not None:
        yield rule.condition
    for term in subterms(rule.result):
        if isinstance(term, Computed):
            yield term.value
        elif isinstance(term, Operation):
            yield from (condition for _, condition in term.flags_if)
            if term.predicate is not None:
                yield term.predicate


def applications(rule: Rule) -> Iterator[tuple[str, list[str]]]:
    """Each function in the rule's expressions, with the names that it is given."""
    for whole in expressions(rule):
        for part in subexpressions(whole):
            if isinstance(part, Apply):
                yield part.function, [a.name for a in part.arguments if isinstance(a, Name)]


def predicate_names(rule: Rule) -> list[str]:
    """Those that the pattern binds with `icmp[p]`."""
    bound = [
        t.predicate for t in subterms(rule.pattern) if isinstance(t, Operation) and t.predicate
    ]
    parts = (part for predicate in bound for part in subexpressions(predicate))
    return list(dict.fromkeys(part.name for part in parts if isinstance(part, Name)))
