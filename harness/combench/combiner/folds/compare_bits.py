"""Comparisons that the known bits of their operands decide or simplify."""

from combench.combiner.demand import Demand
from combench.combiner.rewriter import Rewriter
from combench.facts import bits
from combench.facts.bits import Bits
from combench.facts.matching import feeds_min_max, is_sign_test
from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import is_power_of_two, trailing_zeros, unsigned, wrap
from combench.ir.values import Instruction, Value


def compare_by_known_bits(rewriter: Rewriter, compare: Instruction) -> bool:
    """What branches say is left out, since loop passes rely on signed compares staying so."""
    function = compare.block.function
    function.heeds_branches = False
    changed = _by_known_bits(rewriter, compare)
    function.heeds_branches = True
    return changed


def _by_known_bits(rewriter: Rewriter, compare: Instruction) -> bool:
    type = compare.operands[0].type
    demand = Demand(rewriter, compare)
    demanded = _demanded_of_left(compare.predicate, compare.operands[1])
    if demand.narrow_operand(compare, 0, demanded, rewriter.depth):
        return demanded == -1 or rewriter.requalify(compare, 0, compare.predicate)
    left = demand.known
    if demand.narrow_operand(compare, 1, -1, rewriter.depth):
        return True
    right = demand.known
    if left[0] | left[1] == -1 and not compare.operands[0].is_constant():
        return rewriter.set_operand(compare, 0, constants.integer(type, left[1]))
    if right[0] | right[1] == -1 and not compare.operands[1].is_constant():
        return rewriter.set_operand(compare, 1, constants.integer(type, right[1]))
    if pr.is_equality(compare.predicate):
        return _equality(rewriter, compare, left, right)
    return _order(rewriter, compare, left, right)


def _demanded_of_left(predicate: int, bound: Value) -> int:
    """Low bits cannot tip an order against a constant that ends in a run of ones or zeros."""
    if predicate in (pr.EQ, pr.NE):
        return -1
    if is_sign_test(predicate, bound):
        return bound.type.signed_min
    if bound.opcode != op.INT or predicate not in (pr.ULT, pr.UGT):
        return -1
    width = bound.type.width
    run = trailing_zeros(bound.number if predicate == pr.ULT else ~bound.number, width)
    return wrap(-1 << run, width)


def _equality(rewriter: Rewriter, compare: Instruction, left: Bits, right: Bits) -> bool:
    if left[0] & right[1] or left[1] & right[0]:
        return _settle(rewriter, compare, compare.predicate == pr.NE)
    bound = compare.operands[1]
    if bound.opcode != op.INT or bound.number != ~left[0]:
        return False
    return is_power_of_two(bound.number, bound.type.width) and _against(
        rewriter, compare, pr.inverse(compare.predicate), 0
    )


def _order(rewriter: Rewriter, compare: Instruction, left: Bits, right: Bits) -> bool:
    predicate, type = compare.predicate, compare.operands[0].type
    # With the operands so named, the compare asks whether `low` lies below `high`.
    low, high = (left, right) if predicate & pr.LESS else (right, left)
    below = predicate if predicate & pr.LESS else pr.swapped(predicate)
    low_least, low_most = bits.least(low, below, type), bits.greatest(low, below, type)
    high_least, high_most = bits.least(high, below, type), bits.greatest(high, below, type)
    if pr.holds(below, low_most, high_least) or not pr.holds(below, low_least, high_most):
        return _settle(rewriter, compare, pr.holds(below, low_most, high_least))
    if predicate & pr.EQUAL:
        if low_least == high_most:
            return rewriter.requalify(compare, 0, pr.EQ)
    elif not feeds_min_max(compare):
        if low_most == high_least:
            return rewriter.requalify(compare, 0, pr.NE)
        if compare.operands[1].opcode == op.INT and _leaves_one_value(rewriter, compare, left):
            return True
    same_sign = left[0] & right[0] < 0 or left[1] & right[1] < 0
    if not same_sign or (compare.flags and not pr.is_signed(predicate)):
        return False
    return rewriter.requalify(compare, fl.SAMESIGN, pr.as_unsigned(predicate))


def _leaves_one_value(rewriter: Rewriter, compare: Instruction, known: Bits) -> bool:
    predicate, bound = compare.predicate, compare.operands[1].number
    type = compare.operands[1].type
    if predicate & pr.LESS:
        if bound - 1 == bits.least(known, predicate, type):
            return _against(rewriter, compare, pr.EQ, bound - 1)
    elif bound + 1 == bits.greatest(known, predicate, type):
        return _against(rewriter, compare, pr.EQ, bound + 1)
    if pr.is_signed(predicate) or not known[0] & 1:
        return False
    step = 1 << trailing_zeros(~known[0], type.width)
    if predicate == pr.ULT:
        return unsigned(bound, type.width) <= step and _against(rewriter, compare, pr.EQ, 0)
    return unsigned(bound, type.width) < step and _against(rewriter, compare, pr.NE, 0)


def _against(rewriter: Rewriter, compare: Instruction, predicate: int, bound: int) -> bool:
    left = compare.operands[0]
    return rewriter.recompare(compare, predicate, left, constants.integer(left.type, bound))


def _settle(rewriter: Rewriter, compare: Instruction, holds: bool) -> bool:
    return rewriter.replace(compare, constants.boolean(compare.type, holds))
