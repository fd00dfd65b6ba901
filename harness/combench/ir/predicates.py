"""Comparison predicates. Each is the set of outcomes for which it holds, as bits."""

from typing import Final

LESS: Final = 1
EQUAL: Final = 2
GREATER: Final = 4
OUTCOMES: Final = LESS | EQUAL | GREATER
SIGNED: Final = 8  # for `icmp`
UNORDERED: Final = 8  # for `fcmp`, where it is a fourth outcome

EQ: Final = EQUAL
NE: Final = LESS | GREATER
ULT: Final = LESS
ULE: Final = LESS | EQUAL
UGT: Final = GREATER
UGE: Final = GREATER | EQUAL
SLT: Final = SIGNED | ULT
SLE: Final = SIGNED | ULE
SGT: Final = SIGNED | UGT
SGE: Final = SIGNED | UGE

INTEGER: Final = {
    "eq": EQ,
    "ne": NE,
    "ult": ULT,
    "ule": ULE,
    "ugt": UGT,
    "uge": UGE,
    "slt": SLT,
    "sle": SLE,
    "sgt": SGT,
    "sge": SGE,
}
INTEGER_NAMES: Final = {predicate: name for name, predicate in INTEGER.items()}

FLOAT_NAMES: Final = [
    *("false", "olt", "oeq", "ole", "ogt", "one", "oge", "ord"),
    *("uno", "ult", "ueq", "ule", "ugt", "une", "uge", "true"),
]


def inverse(predicate: int) -> int:
    """The integer predicate that holds exactly when this one does not."""
    return predicate ^ OUTCOMES


def float_inverse(predicate: int) -> int:
    return predicate ^ (OUTCOMES | UNORDERED)


def swapped(predicate: int) -> int:
    """The predicate that says the same of the operands in the other order."""
    return predicate ^ NE if predicate & NE in (LESS, GREATER) else predicate


def is_equality(predicate: int) -> bool:
    return predicate in (EQ, NE)


def is_signed(predicate: int) -> bool:
    return predicate & SIGNED != 0


def is_unsigned(predicate: int) -> bool:
    return not is_signed(predicate) and not is_equality(predicate)


def as_unsigned(predicate: int) -> int:
    return predicate & OUTCOMES


def as_signed(predicate: int) -> int:
    return predicate if is_equality(predicate) else predicate | SIGNED


def holds(predicate: int, left: int, right: int) -> bool:
    """Compare two integers of one width, given by their signed values."""
    if left == right:
        return predicate & EQUAL != 0
    less = left < right
    if not is_signed(predicate) and (left < 0) != (right < 0):
        less = not less
    return predicate & (LESS if less else GREATER) != 0
