"""Every operator and function that a rule's expressions may use, and what it means.

Each has one meaning for the matcher, as Python source, and one for Z3, as a formula.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.rules.formulas import (
    FALSE,
    TRUE,
    Datum,
    Integer,
    Truth,
    any_of,
    greatest,
    integer,
    least,
    truth,
    unknown_integer,
    unknown_truth,
    where,
)
from combench.rules.instructions import FLAGS
from combench.rules.proof.semantics import keeps_promise


class Sort(Enum):
    NUMBER = "a number"
    TRUTH = "a truth"
    PREDICATE = "a predicate"
    VALUE = "the name of a matched value"


@dataclass(frozen=True)
class Function:
    parameters: tuple[Sort, ...]
    result: Sort
    # With `{0}`, `{1}` for the arguments. `root` and `rewriter` are in scope.
    python: str
    # Takes and gives an `Integer`, a `Truth`, a predicate's code or a `Datum`, by sort.
    z3: Callable[..., Any]
    meaning: str = ""
    # The last parameter gives a width. Left out, it is the first name in the other arguments.
    sized: bool = False
    symmetric: bool = False


N, T, P, V = Sort.NUMBER, Sort.TRUTH, Sort.PREDICATE, Sort.VALUE


def _infix(symbol: str, sort: Sort, result: Sort, z3: Callable[..., Any]) -> Function:
    symmetric = symbol in ("+", "*", "&", "|", "^", "==", "and", "or")
    return Function((sort, sort), result, f"({{0}} {symbol} {{1}})", z3, symmetric=symmetric)


OPERATORS = {
    "+": _infix("+", N, N, operator.add),
    "-": _infix("-", N, N, operator.sub),
    "*": _infix("*", N, N, operator.mul),
    "&": _infix("&", N, N, operator.and_),
    "|": _infix("|", N, N, operator.or_),
    "^": _infix("^", N, N, operator.xor),
    "/": Function((N, N), N, "integers.quotient({0}, {1})", Integer.quotient),
    "%": Function((N, N), N, "integers.remainder({0}, {1})", Integer.remainder),
    "<<": Function((N, N), N, "integers.shift_left({0}, {1})", operator.lshift),
    ">>": Function((N, N), N, "integers.shift_right({0}, {1})", operator.rshift),
    "~": Function((N,), N, "(~{0})", operator.invert),
    "<": _infix("<", N, T, operator.lt),
    "<=": _infix("<=", N, T, operator.le),
    ">": _infix(">", N, T, operator.gt),
    ">=": _infix(">=", N, T, operator.ge),
    "==": _infix("==", N, T, Integer.equals),
    "is": _infix("==", P, T, lambda p, q: truth(p == q)),
    "and": _infix("and", T, T, operator.and_),
    "or": _infix("or", T, T, operator.or_),
    "not": Function((T,), T, "(not {0})", operator.invert),
    "if": Function((T, N, N), N, "({1} if {0} else {2})", where),
}


def _of_type(attribute: str, of_width: Callable[[int], int], meaning: str) -> Function:
    return Function(
        (V,), N, f"{{0}}.type.{attribute}", lambda x: integer(of_width(x.width)), meaning
    )


def _sized(name: str, result: Sort, meaning: str) -> Function:
    python = f"integers.{name}({{0}}, {{1}}.type.width)"
    return Function((N, V), result, python, lambda n, x: getattr(n, name)(x.width), meaning, True)


ARITHMETIC = {
    "width": _of_type("width", lambda w: w, "The number of bits in the value's type."),
    "signed_min": _of_type("signed_min", lambda w: -1 << w - 1, "Its type's least signed value."),
    "signed_max": _of_type("signed_max", lambda w: (1 << w - 1) - 1, "The greatest."),
    "min": Function((N, N), N, "min({0}, {1})", least, "The lesser number.", symmetric=True),
    "max": Function((N, N), N, "max({0}, {1})", greatest, "The greater number.", symmetric=True),
    "u": _sized("unsigned", N, "The low bits, read as unsigned."),
    "wrap": _sized("wrap", N, "The low bits, read as signed."),
    "fits_signed": _sized("fits_signed", T, "The number is a signed value of the type."),
    "fits_unsigned": _sized("fits_unsigned", T, "The number is an unsigned value of the type."),
    "is_power_of_two": _sized("is_power_of_two", T, "Exactly one of the low bits is set."),
    "log2": _sized("log2", N, "The position of the highest set bit, or -1."),
    "leading_zeros": _sized("leading_zeros", N, "The clear bits above the highest set one."),
    "trailing_zeros": _sized("trailing_zeros", N, "The clear bits below the lowest set one."),
}


def _of_predicate(name: str, result: Sort, meaning: str) -> Function:
    """The prover takes the predicates one by one, so it can call what the matcher calls."""
    call = getattr(predicates, name)
    z3 = call if result is P else lambda predicate: truth(call(predicate))
    return Function((P,), result, f"predicates.{name}({{0}})", z3, meaning)


PREDICATES = {
    "inverse": _of_predicate("inverse", P, "Holds when the given one does not."),
    "swapped": _of_predicate("swapped", P, "For operands in the other order."),
    "unsigned": _of_predicate("as_unsigned", P, "`ult` for `slt`, and so on."),
    "signed": _of_predicate("as_signed", P, "`slt` for `ult`, and so on."),
    "is_equality": _of_predicate("is_equality", T, "It is `eq` or `ne`."),
    "is_signed": _of_predicate("is_signed", T, "It is a signed order."),
    "is_unsigned": _of_predicate("is_unsigned", T, "It is an unsigned order."),
}


def question(name: str, *values: Datum) -> str:
    """Names the unknown that stands for how much an analysis finds out."""
    return f"{name}({', '.join(value.name for value in values)})"


def _guard(name: str, arity: int) -> str:
    return f"guards.{name}(rewriter, root, {', '.join(f'{{{i}}}' for i in range(arity))})"


def _claim(
    name: str, arity: int, holds: Callable[..., Truth], meaning: str, symmetric: bool = False
) -> Function:
    """An answer that may be false at any time, and true only where `holds`."""

    def z3(*values: Datum) -> Truth:
        return unknown_truth(question(name, *values)) & holds(*values)

    return Function((V,) * arity, T, _guard(name, arity), z3, meaning, symmetric=symmetric)


def _fact(
    name: str, arity: int, holds: Callable[..., Truth], meaning: str, symmetric: bool = False
) -> Function:
    def unless_poison(*values: Datum) -> Truth:
        return any_of(holds(*values), *[value.poison for value in values])

    return _claim(name, arity, unless_poison, meaning, symmetric)


def _mask(name: str, bits: Callable[[Integer], Integer], meaning: str) -> Function:
    def z3(x: Datum) -> Integer:
        return unknown_integer(question(name, x), x.width) & where(x.poison, -1, bits(x.signed))

    return Function((V,), N, _guard(name, 1), z3, meaning)


def _sign_bits(x: Datum) -> Integer:
    there = where(x.signed < 0, ~x.signed, x.signed).leading_zeros(x.width)
    found = greatest(unknown_integer(question("sign_bits", x), x.width + 1), 1)
    return least(found, where(x.poison, x.width, there))


def _no_wrap(operation: str, flag: str) -> Function:
    return _fact(
        f"{operation}_is_{flag}",
        2,
        lambda x, y: keeps_promise(op.BY_NAME[operation], FLAGS[flag], (x, y), x.width),
        f"`{operation}` of the two is known to keep the promise of `{flag}`.",
        symmetric=operation != "sub",
    )


# An analysis may know less than is true, and what it knows need not hold of poison.
FACTS = {
    "known_zeros": _mask(
        "known_zeros", operator.invert, "A mask of bits known to be clear, read as signed."
    ),
    "known_ones": _mask(
        "known_ones", lambda bits: bits, "A mask of bits known to be set, read as signed."
    ),
    "sign_bits": Function(
        (V,),
        N,
        _guard("sign_bits", 1),
        _sign_bits,
        "How many top bits are known to be equal: at least 1.",
    ),
    "non_negative": _fact(
        "non_negative", 1, lambda x: x.signed >= 0, "The sign bit is known to be clear."
    ),
    "non_zero": _fact(
        "non_zero", 1, lambda x: ~x.signed.equals(0), "The value is known not to be zero."
    ),
    "single_bit": _fact(
        "single_bit",
        1,
        lambda x: x.signed.equals(0) | x.signed.is_power_of_two(x.width),
        "The value is known to be zero or a power of two.",
    ),
    "not_poison": _claim(
        "not_poison", 1, lambda x: ~x.poison, "The value is known to be neither poison nor undef."
    ),
    "implies_poison": _claim(
        "implies_poison",
        2,
        lambda x, y: ~x.poison | y.poison,
        "If the first is poison, so is the second.",
    ),
    "no_common_bits": _fact(
        "no_common_bits",
        2,
        lambda x, y: (x.signed & y.signed).equals(0),
        "No bit is set in both.",
        symmetric=True,
    ),
    **{
        f"{operation}_is_{flag}": _no_wrap(operation, flag)
        for operation in ("add", "sub", "mul")
        for flag in ("nuw", "nsw")
    },
}


def _flag_test(name: str, bit: int) -> Function:
    meaning = f"The matched instruction has `{name}`."
    return Function(
        (V,), T, f"({{0}}.flags & {bit} != 0)", lambda x: x.flags.get(bit, FALSE), meaning
    )


FLAG_TESTS = {name: _flag_test(name, bit) for name, bit in FLAGS.items()}


def _preference(name: str, arity: int, meaning: str, python: str = "") -> Function:
    free = _claim(name, arity, lambda *_: TRUE, meaning)
    return replace(free, python=python or free.python)


# These say whether a rewrite pays. No rule's soundness may rest on them.
PREFERENCES = {
    "one_use": _preference("one_use", 1, "The value has exactly one use.", "({0}.uses == 1)"),
    "is_constant": _preference(
        "is_constant", 1, "The value is a constant of any kind.", "{0}.is_constant()"
    ),
    "worth_retyping": _preference(
        "worth_retyping", 2, "The target is content to work in the second's type instead."
    ),
    "free_to_invert": _preference("free_to_invert", 1, "Its `not` costs no instruction."),
}

FUNCTIONS = OPERATORS | ARITHMETIC | PREDICATES | FACTS | FLAG_TESTS | PREFERENCES

# These compare the bits of two values, which must therefore have one type.
OF_ONE_TYPE = {name for name, fact in FACTS.items() if len(fact.parameters) == 2} - {
    "implies_poison"
}
