"""Formulas over whole numbers without bounds, in which the prover's meanings are written.

Equal formulas are one object, and what is constant folds as it is built. `proof.bit_vectors` and
`proof.arithmetic` spell a formula for Z3.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from combench.ir import integers
from combench.ir import opcodes as op


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    operator: str
    arguments: tuple[Any, ...]
    # No value lies outside these. A truth is 0 or 1.
    low: int
    high: int

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    def __bool__(self) -> bool:
        raise TypeError("a formula has no value yet: use `&`, `|`, `~` and `where`")


class Truth(Formula):
    def __invert__(self) -> Truth:
        if self.is_constant:
            return truth(not self.low)
        negated: Truth = self.arguments[0] if self.operator == "not" else _test("not", self)
        return negated

    def __and__(self, other: Truth) -> Truth:
        return all_of(self, other)

    def __or__(self, other: Truth) -> Truth:
        return any_of(self, other)

    def parts(self, operator: str) -> tuple[Truth, ...]:
        """What `and` or `or` joins to give this."""
        return self.arguments if self.operator == operator else (self,)


class Integer(Formula):
    @property
    def size(self) -> int:
        """The bits that hold any of its values as signed."""
        return max(~self.low, self.high, 0).bit_length() + 1

    def __add__(self, other: Operand) -> Integer:
        other = integer(other)
        return _number("+", (self, other), self.low + other.low, self.high + other.high)

    def __sub__(self, other: Operand) -> Integer:
        other = integer(other)
        return _number("-", (self, other), self.low - other.high, self.high - other.low)

    def __mul__(self, other: Operand) -> Integer:
        other = integer(other)
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return _number("*", (self, other), *corners)

    def __neg__(self) -> Integer:
        return integer(0) - self

    def __invert__(self) -> Integer:
        return _number("~", (self,), ~self.high, ~self.low)

    def __abs__(self) -> Integer:
        if (negative := self < 0).is_constant:
            return where(negative, -self, self)
        return _number("abs", (self,), 0, max(-self.low, self.high))

    def __and__(self, other: Operand) -> Integer:
        return _bitwise("&", self, integer(other))

    def __or__(self, other: Operand) -> Integer:
        return _bitwise("|", self, integer(other))

    def __xor__(self, other: Operand) -> Integer:
        return _bitwise("^", self, integer(other))

    # As in the matcher, a count is held between 0 and the greatest width.

    def __lshift__(self, count: Operand) -> Integer:
        return _shift("<<", self, least(greatest(count, 0), integers.MAX_WIDTH))

    def __rshift__(self, count: Operand) -> Integer:
        return _shift(">>", self, least(greatest(count, 0), integers.MAX_WIDTH))

    def __lt__(self, other: Operand) -> Truth:
        other = integer(other)
        if self.high < other.low or self.low >= other.high or self is other:
            return truth(self.high < other.low)
        return _test("<", self, other)

    def __gt__(self, other: Operand) -> Truth:
        return integer(other) < self

    def __le__(self, other: Operand) -> Truth:
        return ~(self > other)

    def __ge__(self, other: Operand) -> Truth:
        return ~(self < other)

    def equals(self, other: Operand) -> Truth:
        other = integer(other)
        if self is other or self.high < other.low or self.low > other.high:
            return truth(self is other)
        return _test("=", self, other)

    def quotient(self, divisor: Integer) -> Integer:
        """Rounds toward zero. Dividing by zero gives zero."""
        magnitude = _divide("/", abs(self), abs(divisor))
        negative = ((self < 0) & (divisor >= 0)) | ((self >= 0) & (divisor < 0))
        return where(negative, -magnitude, magnitude)

    def remainder(self, divisor: Integer) -> Integer:
        magnitude = _divide("%", abs(self), abs(divisor))
        return where(self < 0, -magnitude, magnitude)

    # With a width, each of these means what its namesake in `ir.integers` does.

    def wrap(self, width: int) -> Integer:
        return _reduce("wrap", self, width, -1 << width - 1)

    def unsigned(self, width: int) -> Integer:
        return _reduce("unsigned", self, width, 0)

    def fits_signed(self, width: int) -> Truth:
        return (self >= -1 << width - 1) & (self < 1 << width - 1)

    def fits_unsigned(self, width: int) -> Truth:
        return (self >= 0) & (self < 1 << width)

    def log2(self, width: int) -> Integer:
        return _log2(self.unsigned(width))

    def is_power_of_two(self, width: int) -> Truth:
        return self.unsigned(width).equals(integer(1) << self.log2(width))

    def leading_zeros(self, width: int) -> Integer:
        return integer(width - 1) - self.log2(width)

    def trailing_zeros(self, width: int) -> Integer:
        return where(self.unsigned(width).equals(0), width, (self & -self).log2(width))

    def as_choice(self) -> tuple[Truth, Integer, Integer]:
        """The condition and the two arms of an `if`, `abs`, `min` or `max`."""
        a, b = self.arguments[0], self.arguments[-1]
        match self.operator:
            case "abs":
                return a < 0, -a, a
            case "min":
                return a < b, a, b
            case "max":
                return a < b, b, a
        return a, self.arguments[1], b


Operand = Integer | int
F = TypeVar("F", bound=Formula)

_existing: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


def _intern(kind: type[F], operator: str, arguments: tuple[object, ...], low: int, high: int) -> F:
    key = (kind, operator, arguments, low, high)
    formula: F | None = _existing.get(key)
    if formula is None:
        formula = _existing[key] = kind(operator, arguments, low, high)
    return formula


def _number(operator: str, arguments: tuple[object, ...], *extremes: int) -> Integer:
    low, high = min(extremes), max(extremes)
    if low == high:
        operator, arguments = "constant", ()
    return _intern(Integer, operator, arguments, low, high)


def _test(operator: str, *arguments: object) -> Truth:
    return _intern(Truth, operator, arguments, 0, 1)


def integer(value: Operand) -> Integer:
    return value if isinstance(value, Integer) else _number("constant", (), value)


def truth(value: bool) -> Truth:
    return _intern(Truth, "constant", (), int(value), int(value))


TRUE, FALSE = truth(True), truth(False)


def unknown_truth(name: str) -> Truth:
    return _test("unknown", name)


def unknown_integer(name: str, width: int) -> Integer:
    """Any signed value of that width."""
    return _number("unknown", (name,), -1 << width - 1, ~(-1 << width - 1))


def all_of(*truths: Truth) -> Truth:
    parts = dict.fromkeys(part for each in truths for part in each.parts("and") if part is not TRUE)
    if FALSE in parts or any(~part in parts for part in parts):
        return FALSE
    return _test("and", *parts) if len(parts) > 1 else next(iter(parts), TRUE)


def any_of(*truths: Truth) -> Truth:
    parts = dict.fromkeys(part for each in truths for part in each.parts("or") if part is not FALSE)
    if TRUE in parts or any(~part in parts for part in parts):
        return TRUE
    return _test("or", *parts) if len(parts) > 1 else next(iter(parts), FALSE)


def none_of(*truths: Truth) -> Truth:
    return all_of(*[~part for part in any_of(*truths).parts("or")])


def where(condition: Truth, then: Operand, otherwise: Operand) -> Integer:
    then, otherwise = integer(then), integer(otherwise)
    if condition.is_constant or then is otherwise:
        return then if condition.low else otherwise
    extremes = (then.low, then.high, otherwise.low, otherwise.high)
    return _number("if", (condition, then, otherwise), *extremes)


def least(a: Operand, b: Operand) -> Integer:
    a, b = integer(a), integer(b)
    if (less := a < b).is_constant:
        return where(less, a, b)
    return _number("min", (a, b), min(a.low, b.low), min(a.high, b.high))


def greatest(a: Operand, b: Operand) -> Integer:
    a, b = integer(a), integer(b)
    if (less := a < b).is_constant:
        return where(less, b, a)
    return _number("max", (a, b), max(a.low, b.low), max(a.high, b.high))


def _shift(operator: str, a: Integer, count: Integer) -> Integer:
    shift = int.__lshift__ if operator == "<<" else int.__rshift__
    corners = [shift(value, n) for value in (a.low, a.high) for n in (count.low, count.high)]
    return _number(operator, (a, count), *corners)


def _log2(a: Integer) -> Integer:
    """Of a number that is not negative."""
    return _number("log2", (a,), a.low.bit_length() - 1, a.high.bit_length() - 1)


def _bitwise(operator: str, a: Integer, b: Integer) -> Integer:
    if a.is_constant and b.is_constant:
        return integer({"&": a.low & b.low, "|": a.low | b.low, "^": a.low ^ b.low}[operator])
    half = 1 << max(a.size, b.size) - 1
    return _number(operator, (a, b), 0 if min(a.low, b.low) >= 0 else -half, half - 1)


def _divide(operator: str, a: Integer, b: Integer) -> Integer:
    """Of numbers that are not negative."""
    if a.is_constant and b.is_constant:
        exact = integers.quotient if operator == "/" else integers.remainder
        return integer(exact(a.low, b.low))
    return _number(operator, (a, b), 0, a.high)


def _reduce(operator: str, number: Integer, width: int, low: int) -> Integer:
    """The number from `low` on that has the same low `width` bits."""
    while number.operator in ("wrap", "unsigned") and number.arguments[1] >= width:
        number = number.arguments[0]
    if number.is_constant:
        return integer((number.low - low) % (1 << width) + low)
    high = low + (1 << width) - 1
    if low <= number.low and number.high <= high:
        return number
    return _number(operator, (number, width), low, high)


def subformulas(whole: Formula) -> Iterator[Formula]:
    """Each once, after its arguments."""
    seen = {whole}
    path = [(whole, iter(whole.arguments))]
    while path:
        formula, arguments = path[-1]
        for argument in arguments:
            if isinstance(argument, Formula) and argument not in seen:
                seen.add(argument)
                path.append((argument, iter(argument.arguments)))
                break
        else:
            yield formula
            path.pop()


def substitute(whole: F, values: Mapping[Formula, Formula]) -> F:
    """`whole` with these parts replaced, and folded again."""
    new: dict[Any, Any] = dict(values)
    for part in subformulas(whole):
        if part not in new and any(argument in new for argument in part.arguments):
            new[part] = _BUILDERS[part.operator](*[new.get(a, a) for a in part.arguments])
    result: F = new.get(whole, whole)
    return result


_BUILDERS: dict[str, Callable[..., Formula]] = {
    **{symbol: partial(_bitwise, symbol) for symbol in "&|^"},
    **{symbol: partial(_divide, symbol) for symbol in "/%"},
    **{symbol: partial(_shift, symbol) for symbol in ("<<", ">>")},
    "+": Integer.__add__,
    "-": Integer.__sub__,
    "*": Integer.__mul__,
    "~": Integer.__invert__,
    "<": Integer.__lt__,
    "=": Integer.equals,
    "wrap": Integer.wrap,
    "unsigned": Integer.unsigned,
    "log2": _log2,
    "if": where,
    "abs": abs,
    "min": least,
    "max": greatest,
    "not": Truth.__invert__,
    "and": all_of,
    "or": any_of,
}


@dataclass(frozen=True, eq=False)
class Datum:
    """An IR value at run time, or one lane of it. Of poison, `signed` says nothing."""

    signed: Integer
    width: int
    poison: Truth = FALSE
    # Which object a pointer may reach. No comparison sees it, and integers have none.
    provenance: Integer = field(default_factory=lambda: integer(0))
    name: str = ""  # as the rule calls it
    # What gives it, and when that has each flag.
    opcode: int = op.ARGUMENT
    operands: tuple[Datum, ...] = ()
    predicate: int = 0
    flags: Mapping[int, Truth] = field(default_factory=dict)

    @property
    def unsigned(self) -> Integer:
        return self.signed.unsigned(self.width)

    def tree(self) -> list[Datum]:
        """It and all that it is computed from, each once and after its operands."""
        return list(dict.fromkeys([*(d for each in self.operands for d in each.tree()), self]))
