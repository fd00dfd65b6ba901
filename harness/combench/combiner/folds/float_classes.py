"""Comparisons with zero or infinity, which ask only what class a number is in."""

import math

from combench.combiner.rewriter import Rewriter
from combench.facts.matching import is_float
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction


def class_test(rewriter: Rewriter, compare: Instruction) -> bool:
    value, bound = compare.operands[0], compare.operands[1]
    if is_float(bound, math.inf):
        return _at_extreme(rewriter, compare, pr.GREATER)
    if is_float(bound, -math.inf):
        return _at_extreme(rewriter, compare, pr.LESS)
    if not is_float(bound, 0.0) or not isinstance(value, Instruction):
        return False
    if value.intrinsic() == "fabs":
        # A magnitude is above zero when its operand is on either side of it.
        sides = pr.NE if compare.predicate & pr.GREATER else 0
        predicate = compare.predicate & ~pr.NE | sides
        return rewriter.rebuild(compare, op.FCMP, [value.operands[0], bound], 0, predicate)
    return value.opcode == op.BITCAST and value.uses == 1 and _zero_by_bits(rewriter, compare)


def _at_extreme(rewriter: Rewriter, compare: Instruction, beyond: int) -> bool:
    """Nothing lies beyond an infinity, so each order is an equality or a test for NaN."""
    value, bound = compare.operands[0], compare.operands[1]
    predicate = compare.predicate & ~beyond
    if predicate & pr.NE:
        predicate |= pr.NE
    if predicate == compare.predicate:
        return False
    if predicate & pr.OUTCOMES in (0, pr.OUTCOMES):
        bound = constants.zero(value.type)
    return rewriter.rebuild(compare, op.FCMP, [value, bound], compare.flags, predicate)


def _zero_by_bits(rewriter: Rewriter, compare: Instruction) -> bool:
    bits = compare.operands[0].operands[0]
    if (
        compare.predicate not in (pr.EQ, pr.NE | pr.UNORDERED)
        or bits.type.count
        or not bits.type.width
    ):
        return False
    if not compare.block.function.behaviour.keeps_subnormals:
        return False
    magnitude = rewriter.with_constant(op.AND, bits, bits.type.signed_max)
    predicate = compare.predicate & pr.OUTCOMES
    return rewriter.recompare(compare, predicate, magnitude, constants.zero(bits.type))
