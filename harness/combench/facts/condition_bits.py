"""The bits of a value that follow from a condition's outcome."""

from combench.facts import bits, ranges
from combench.facts.bits import UNKNOWN, Bits
from combench.facts.conditions import HOLDS, UNDECIDED, outcome_at
from combench.facts.matching import is_logical, is_logical_and, is_not, is_offset, second_truth
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import high_bits, is_power_of_two, leading_zeros, wrap
from combench.ir.values import Instruction, Value


def bits_from_context(value: Value, known: Bits, at: Instruction, depth: int) -> Bits:
    """`known`, with what the branches and assumes that hold at `at` add to it."""
    sources = value.conditions
    if sources is None:
        return known
    heeds_branches = at.block.function.heeds_branches
    for source in sources:
        if source.opcode == op.BR and not heeds_branches:
            continue
        outcome = outcome_at(source, at)
        if outcome != UNDECIDED:
            found = bits_from_condition(value, source.operands[0], outcome == HOLDS, depth)
            known = bits.both(known, found)
    return known


def bits_from_condition(value: Value, condition: Value, holds: bool, depth: int) -> Bits:
    if condition is value:
        return bits.exactly(-1 if holds else 0)
    if condition.opcode == op.ICMP:
        if condition.operands[1].opcode != op.INT:
            return UNKNOWN
        predicate = condition.predicate if holds else pr.inverse(condition.predicate)
        return _from_compare(value, condition.operands[0], predicate, condition.operands[1].number)
    if depth <= 0:
        return UNKNOWN
    if is_logical(condition):
        first = bits_from_condition(value, condition.operands[0], holds, depth - 1)
        second = bits_from_condition(value, second_truth(condition), holds, depth - 1)
        if is_logical_and(condition) == holds:
            return bits.both(first, second)
        return bits.either(first, second)
    if is_not(condition):
        return bits_from_condition(value, condition.operands[0], not holds, depth - 1)
    if condition.opcode == op.TRUNC and condition.operands[0] is value:
        return _widened(condition, bits.exactly(-1 if holds else 0))
    return UNKNOWN


def _widened(truncation: Value, narrow: Bits) -> Bits:
    dropped = -1 << truncation.type.width
    zeros = narrow[0] | dropped if truncation.flags & fl.NUW else narrow[0] & ~dropped
    return zeros, narrow[1] & ~dropped


def _from_compare(value: Value, left: Value, predicate: int, bound: int) -> Bits:
    if left is value:
        if predicate == pr.EQ:
            return bits.exactly(bound)
        return UNKNOWN if predicate == pr.NE else _in_range(value, predicate, bound, 0)
    if value not in left.operands:
        return UNKNOWN
    if left.opcode == op.TRUNC:
        return _widened(left, _from_compare(left, left, predicate, bound))
    if not op.is_integer_binary(left.opcode):
        return UNKNOWN
    other, width = left.operands[1], value.type.width
    if predicate == pr.EQ:
        return _from_equality(left, bound)
    if predicate == pr.NE:
        is_bit_test = left.opcode == op.AND and bound == 0 and other.opcode == op.INT
        return (0, other.number) if is_bit_test and is_power_of_two(other.number, width) else (0, 0)
    if is_offset(left):
        return _in_range(value, predicate, bound, other.number)
    if left.opcode == op.OR and predicate in (pr.ULT, pr.ULE):
        return bits.at_most(bound - (1 if predicate == pr.ULT else 0), width)
    if left.opcode == op.AND and predicate in (pr.UGT, pr.UGE):
        lowest = bound + (1 if predicate == pr.UGT else 0)
        return 0, high_bits(leading_zeros(~lowest, width), width)
    return UNKNOWN


def _in_range(value: Value, predicate: int, bound: int, offset: int) -> Bits:
    return ranges.satisfying(predicate, bound, value.type).shifted(-offset).bits()


def _from_equality(operation: Value, result: int) -> Bits:
    """The bits of the operand that is no constant, given the operation's result."""
    opcode, other, width = operation.opcode, operation.operands[1], operation.type.width
    is_constant = other.opcode == op.INT
    if opcode == op.AND:
        return ~result & other.number if is_constant else 0, result
    if opcode == op.OR:
        return ~result, result & ~other.number if is_constant else 0
    count = other.number
    if not op.is_shift(opcode) or not is_constant or not 0 <= count < width:
        return UNKNOWN
    if opcode == op.SHL:
        kept = ~high_bits(count, width)
        return (~result >> count) & kept, (result >> count) & kept
    return wrap(~result << count, width), wrap(result << count, width)
