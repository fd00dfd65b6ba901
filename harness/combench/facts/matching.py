"""Recognises the small idioms that analyses and folds keep meeting."""

from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import fits_signed, fits_unsigned, unsigned
from combench.ir.values import Instruction, Value


def has_constant(value: Value, opcode: int) -> bool:
    """Whether `value` is the binary `opcode` with an integer constant on its right."""
    return value.opcode == opcode and value.operands[1].opcode == op.INT


def is_not(value: Value) -> bool:
    return value.opcode == op.XOR and value.operands[1].is_integer(-1)


def tests_extended_truth(compare: Value, left: Value) -> bool:
    """Whether, with `left` as its first operand, it would fold to a truth or its `not`."""
    return (
        compare.opcode == op.ICMP
        and pr.is_equality(compare.predicate)
        and compare.operands[1].is_integer(0)
        and left.opcode == op.ZEXT
        and left.operands[0].type.width == 1
    )


def is_negation(value: Value) -> bool:
    return value.opcode == op.SUB and value.operands[0].is_integer(0)


def is_zero(value: Value) -> bool:
    return value.opcode == op.NULL or value.is_integer(0)


def is_float(value: Value, number: float) -> bool:
    """Tells the two zeros apart."""
    return value.opcode == op.FLOAT and value is constants.floating(value.type, number)


def is_offset(value: Value) -> bool:
    """Whether `value` adds a constant to its first operand."""
    adds = value.opcode == op.ADD or (value.opcode == op.OR and value.flags & fl.DISJOINT != 0)
    return adds and value.operands[1].opcode == op.INT


def is_logical_and(value: Value) -> bool:
    """`and` of truths, or the `select` that does the same without spreading poison."""
    if value.opcode == op.SELECT:
        return value.type.width == 1 and value.operands[2].is_integer(0)
    return value.opcode == op.AND and value.type.width == 1


def is_logical_or(value: Value) -> bool:
    if value.opcode == op.SELECT:
        return value.type.width == 1 and value.operands[1].is_integer(-1)
    return value.opcode == op.OR and value.type.width == 1


def is_logical(value: Value) -> bool:
    return is_logical_and(value) or is_logical_or(value)


def second_truth(logical: Value) -> Value:
    """The second operand of a logical and or or. The first is `operands[0]`."""
    if logical.opcode == op.SELECT and not is_logical_and(logical):
        return logical.operands[2]
    return logical.operands[1]


def is_sign_test(predicate: int, bound: Value) -> bool:
    """Whether comparing so with `bound` tests just the sign bit."""
    if bound.opcode != op.INT:
        return False
    if predicate in (pr.SLT, pr.SGE):
        return bound.number == 0
    if predicate in (pr.SGT, pr.SLE):
        return bound.number == -1
    if predicate in (pr.ULT, pr.UGE):
        return bound.number == bound.type.signed_min
    return predicate in (pr.UGT, pr.ULE) and bound.number == bound.type.signed_max


def is_min_max_select(value: Value) -> bool:
    """Whether a select picks one of the two values that its condition puts in order."""
    if value.opcode != op.SELECT or not op.is_compare(value.operands[0].opcode):
        return False
    compare, first, second = value.operands[0], value.operands[1], value.operands[2]
    left, right = compare.operands[0], compare.operands[1]
    picks = (first is left and second is right) or (first is right and second is left)
    return picks and not pr.is_equality(compare.predicate)


def feeds_min_max(compare: Value) -> bool:
    """Whether a compare's one use makes a minimum or maximum, which changing it would hide."""
    return compare.uses == 1 and is_min_max_select(compare.first_user())


def is_fork(terminator: Instruction) -> bool:
    """Whether it is a branch between two blocks, so that each edge tells its condition."""
    if terminator.opcode != op.BR or not terminator.operands:
        return False
    return terminator.blocks[0] is not terminator.blocks[1]


def is_extension_of(constant: Value, extension: int, width: int) -> bool:
    """Whether `zext` or `sext` gives this integer constant from one of `width` bits."""
    if extension == op.SEXT:
        return fits_signed(constant.number, width)
    return fits_unsigned(unsigned(constant.number, constant.type.width), width)
