"""Moves a constant offset or scale from a compare's operand over to its bound."""

from combench.combiner.range_tests import range_test
from combench.combiner.rewriter import Rewriter
from combench.facts import ranges
from combench.facts.bounds import signed_bounds
from combench.facts.non_zero import is_non_zero
from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import fits_signed, fits_unsigned, is_power_of_two, unsigned
from combench.ir.values import Instruction, Value


def compare_offset(rewriter: Rewriter, compare: Instruction) -> bool:
    total, bound, predicate = compare.operands[0], compare.operands[1], compare.predicate
    if total.operands[1].opcode != op.INT:
        return False
    value, offset, width = total.operands[0], total.operands[1].number, total.type.width
    moved = bound.number - offset
    if pr.is_equality(predicate):
        return total.uses == 1 and _compare(rewriter, compare, predicate, value, moved)
    if (
        total.flags & fl.NSW
        and fits_signed(moved, width)
        and (
            pr.is_signed(predicate)
            or min(bound.number, moved, signed_bounds(value, compare, rewriter.depth)[0] + offset)
            >= 0
        )
    ):
        return _compare(rewriter, compare, pr.as_signed(predicate), value, moved)
    if (
        total.flags & fl.NUW
        and pr.is_unsigned(predicate)
        and pr.holds(pr.UGE, bound.number, offset)
    ):
        return _compare(rewriter, compare, predicate, value, moved)
    allowed = ranges.satisfying(predicate, bound.number, total.type).shifted(-offset)
    if allowed.size == 0 or allowed.is_full() or allowed.as_compare(total.type)[2] == 0:
        return rewriter.supersede(compare, range_test(rewriter, value, allowed))
    if predicate == pr.ULT and offset == -1 and is_non_zero(value, compare, rewriter.depth):
        return _compare(rewriter, compare, pr.ULE, value, bound.number)
    if total.uses != 1 or pr.is_signed(predicate):
        return False
    block = allowed if predicate == pr.ULT else allowed.complement()
    if is_power_of_two(block.size, width) and block.first & (block.size - 1) == 0:
        masked = rewriter.with_constant(op.AND, value, -block.size)
        equality = pr.EQ if predicate == pr.ULT else pr.NE
        return _compare(rewriter, compare, equality, masked, block.first)
    return predicate == pr.UGT and rewriter.supersede(compare, range_test(rewriter, value, allowed))


def _compare(
    rewriter: Rewriter, compare: Instruction, predicate: int, value: Value, bound: int
) -> bool:
    return rewriter.recompare(compare, predicate, value, constants.integer(value.type, bound))


def compare_scaled(rewriter: Rewriter, compare: Instruction) -> bool:
    scaled, bound = compare.operands[0], compare.operands[1]
    if scaled.operands[1].opcode != op.INT or scaled.operands[1].number <= 1:
        return False
    predicate = compare.predicate
    if predicate & pr.EQUAL and predicate != pr.EQ:
        return False
    if scaled.opcode == op.MUL:
        return _of_product(rewriter, compare, scaled, bound.number)
    if not pr.is_equality(predicate) and pr.is_signed(predicate) != (scaled.opcode == op.SDIV):
        return False
    allowed = _dividends(scaled, predicate, bound.number)
    return allowed is not None and rewriter.replace(
        compare, range_test(rewriter, scaled.operands[0], allowed)
    )


def _of_product(rewriter: Rewriter, compare: Instruction, product: Value, bound: int) -> bool:
    predicate, value, factor = compare.predicate, product.operands[0], product.operands[1].number
    if not product.flags & fl.NSW or pr.is_unsigned(predicate):
        if not product.flags & fl.NUW or pr.is_signed(predicate):
            return False
        bound = unsigned(bound, product.type.width)
    if pr.is_equality(predicate) and bound % factor:
        return rewriter.replace(compare, constants.boolean(compare.type, predicate == pr.NE))
    quotient = -(-bound // factor) if predicate & pr.OUTCOMES == pr.LESS else bound // factor
    return _compare(rewriter, compare, predicate, value, quotient)


def _dividends(division: Value, predicate: int, bound: int) -> ranges.Range | None:
    """Those whose quotient compares so with `bound`. None if some that give `bound` do not fit."""
    type, divisor = division.type, division.operands[1].number
    is_signed = division.opcode == op.SDIV
    if not is_signed:
        bound = unsigned(bound, type.width)
    slack = 0 if division.flags & fl.EXACT else divisor - 1
    first = bound * divisor - (slack if bound <= 0 and is_signed else 0)
    last = bound * divisor + (slack if bound >= 0 else 0)
    if not all(
        fits_signed(end, type.width) if is_signed else fits_unsigned(end, type.width)
        for end in (first, last)
    ):
        return None
    if pr.is_equality(predicate):
        equal = ranges.span(first, last, type.width)
        return equal if predicate == pr.EQ else equal.complement()
    return ranges.satisfying(predicate, first if predicate & pr.LESS else last, type)
