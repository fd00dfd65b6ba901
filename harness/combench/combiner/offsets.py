"""Spells out a GEP's address arithmetic as integer instructions."""

from combench.combiner.rewriter import Rewriter
from combench.facts.pointers import constant_offset, scaled_indices
from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.types import Type
from combench.ir.values import Value


def arithmetic_flags(gep_flags: int) -> int:
    return (fl.NSW if gep_flags & fl.NUSW else 0) | (gep_flags & fl.NUW)


def byte_offset(rewriter: Rewriter, gep: Value) -> Value:
    """The bytes that `gep` adds to its base."""
    type = rewriter.module.types.integer(gep.type.index_width)
    flags = arithmetic_flags(gep.flags)
    terms: list[Value] = []
    for index, scale in scaled_indices(gep):
        index = rewriter.resize(index, type, op.SEXT)
        terms.append(index if scale == 1 else rewriter.with_constant(op.MUL, index, scale, flags))
    fixed = constant_offset(gep)
    if fixed or not terms:
        terms.append(constants.integer(type, fixed))
    total = terms[0]
    for term in terms[1:]:
        # The flags speak of sums in the indices' order, which more than two terms may not keep.
        total = rewriter.binary(op.ADD, total, term, flags if len(gep.operands) <= 3 else 0)
    return total


def total_offset(rewriter: Rewriter, chain: list[Value], type: Type) -> Value:
    """The bytes that a chain of GEPs adds, given from its base outwards."""
    if not chain:
        return constants.zero(type)
    total, flags = byte_offset(rewriter, chain[0]), chain[0].flags
    for gep in chain[1:]:
        flags = merged_flags(flags, gep.flags)
        total = rewriter.binary(op.ADD, total, byte_offset(rewriter, gep), arithmetic_flags(flags))
    return total


def merged_flags(first: int, second: int) -> int:
    """The flags of one GEP that adds the offsets of two."""
    shared = first & second
    return shared if shared & fl.INBOUNDS else shared & fl.NUW
