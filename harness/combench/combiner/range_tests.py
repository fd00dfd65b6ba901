"""Builds the test of whether a value lies in a range."""

from combench.combiner.rewriter import Rewriter
from combench.facts.ranges import Range
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.values import Value


def range_test(rewriter: Rewriter, value: Value, allowed: Range) -> Value:
    if allowed.size == 0 or allowed.is_full():
        return constants.boolean(value.type.with_width(1), allowed.size != 0)
    predicate, bound, offset = allowed.as_compare(value.type)
    shifted = rewriter.with_constant(op.ADD, value, offset) if offset else value
    return rewriter.compare(predicate, shifted, constants.integer(value.type, bound))
