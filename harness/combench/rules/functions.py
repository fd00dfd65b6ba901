"""Every operator and function that a rule's expressions may use, and what it means."""

from dataclasses import dataclass
from enum import Enum

from combench.rules.instructions import FLAGS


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
    meaning: str = ""
    # The last parameter gives a width. Left out, it is the first name in the other arguments.
    sized: bool = False
    symmetric: bool = False


N, T, P, V = Sort.NUMBER, Sort.TRUTH, Sort.PREDICATE, Sort.VALUE

OPERATORS = {
    **{s: Function((N, N), N, f"({{0}} {s} {{1}})", symmetric=True) for s in "+*&|^"},
    "-": Function((N, N), N, "({0} - {1})"),
    "/": Function((N, N), N, "integers.quotient({0}, {1})"),
    "%": Function((N, N), N, "integers.remainder({0}, {1})"),
    "<<": Function((N, N), N, "integers.shift_left({0}, {1})"),
    ">>": Function((N, N), N, "integers.shift_right({0}, {1})"),
    "~": Function((N,), N, "(~{0})"),
    **{s: Function((N, N), T, f"({{0}} {s} {{1}})") for s in ("<", "<=", ">", ">=")},
    "==": Function((N, N), T, "({0} == {1})", symmetric=True),
    "is": Function((P, P), T, "({0} == {1})", symmetric=True),
    "and": Function((T, T), T, "({0} and {1})", symmetric=True),
    "or": Function((T, T), T, "({0} or {1})", symmetric=True),
    "not": Function((T,), T, "(not {0})"),
    "if": Function((T, N, N), N, "({1} if {0} else {2})"),
}


def _sized(name: str, result: Sort, meaning: str) -> Function:
    return Function((N, V), result, f"integers.{name}({{0}}, {{1}}.type.width)", meaning, True)


ARITHMETIC = {
    "width": Function((V,), N, "{0}.type.width", "The number of bits in the value's type."),
    "signed_min": Function((V,), N, "{0}.type.signed_min", "The least signed value of its type."),
    "signed_max": Function((V,), N, "{0}.type.signed_max", "The greatest."),
    "min": Function((N, N), N, "min({0}, {1})", "The lesser number.", symmetric=True),
    "max": Function((N, N), N, "max({0}, {1})", "The greater number.", symmetric=True),
    "u": _sized("unsigned", N, "The low bits, read as unsigned."),
    "wrap": _sized("wrap", N, "The low bits, read as signed."),
    "fits_signed": _sized("fits_signed", T, "The number is a signed value of the type."),
    "fits_unsigned": _sized("fits_unsigned", T, "The number is an unsigned value of the type."),
    "is_power_of_two": _sized("is_power_of_two", T, "Exactly one of the low bits is set."),
    "log2": _sized("log2", N, "The position of the highest set bit, or -1."),
    "leading_zeros": _sized("leading_zeros", N, "The clear bits above the highest set one."),
    "trailing_zeros": _sized("trailing_zeros", N, "The clear bits below the lowest set one."),
}

PREDICATES = {
    "inverse": Function((P,), P, "predicates.inverse({0})", "Holds when the given one does not."),
    "swapped": Function((P,), P, "predicates.swapped({0})", "For operands in the other order."),
    "unsigned": Function((P,), P, "predicates.as_unsigned({0})", "`ult` for `slt`, and so on."),
    "signed": Function((P,), P, "predicates.as_signed({0})", "`slt` for `ult`, and so on."),
    "is_equality": Function((P,), T, "predicates.is_equality({0})", "It is `eq` or `ne`."),
    "is_signed": Function((P,), T, "predicates.is_signed({0})", "It is a signed order."),
    "is_unsigned": Function((P,), T, "predicates.is_unsigned({0})", "It is an unsigned order."),
}


def _fact(name: str, arity: int, result: Sort, meaning: str, symmetric: bool = False) -> Function:
    values = ", ".join(f"{{{index}}}" for index in range(arity))
    python = f"guards.{name}(rewriter, root, {values})"
    return Function((V,) * arity, result, python, meaning, symmetric=symmetric)


# An analysis may know less than is true, and what it knows need not hold of poison.
FACTS = {
    "known_zeros": _fact("known_zeros", 1, N, "A mask of bits known to be clear, read as signed."),
    "known_ones": _fact("known_ones", 1, N, "A mask of bits known to be set, read as signed."),
    "sign_bits": _fact("sign_bits", 1, N, "How many top bits are known to be equal: at least 1."),
    "non_negative": _fact("non_negative", 1, T, "The sign bit is known to be clear."),
    "non_zero": _fact("non_zero", 1, T, "The value is known not to be zero."),
    "single_bit": _fact("single_bit", 1, T, "At most one bit is known to be set."),
    "not_poison": _fact("not_poison", 1, T, "The value is known to be neither poison nor undef."),
    "implies_poison": _fact("implies_poison", 2, T, "If the first is poison, so is the second."),
    "no_common_bits": _fact("no_common_bits", 2, T, "No bit is set in both.", symmetric=True),
    **{
        f"{operation}_is_{flag}": _fact(
            f"{operation}_is_{flag}",
            2,
            T,
            f"`{operation}` of the two is known to keep the promise of `{flag}`.",
            symmetric=operation != "sub",
        )
        for operation in ("add", "sub", "mul")
        for flag in ("nuw", "nsw")
    },
}

FLAG_TESTS = {
    name: Function((V,), T, f"({{0}}.flags & {bit} != 0)", f"The matched instruction has `{name}`.")
    for name, bit in FLAGS.items()
}

# These say whether a rewrite pays. No rule's soundness may rest on them.
PREFERENCES = {
    "one_use": Function((V,), T, "({0}.uses == 1)", "The value has exactly one use."),
    "is_constant": Function((V,), T, "{0}.is_constant()", "The value is a constant of any kind."),
    "worth_retyping": _fact(
        "worth_retyping", 2, T, "The target is content to work in the second's type instead."
    ),
    "free_to_invert": _fact("free_to_invert", 1, T, "Its `not` costs no instruction."),
}

FUNCTIONS = OPERATORS | ARITHMETIC | PREDICATES | FACTS | FLAG_TESTS | PREFERENCES
