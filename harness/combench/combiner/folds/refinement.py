"""Adds the flags whose promises are known to hold."""

from combench.combiner.rewriter import Rewriter
from combench.facts import bits, bounds
from combench.facts.known_bits import is_non_negative, known_bits
from combench.facts.sign_bits import sign_bits
from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.attributes import promises
from combench.ir.integers import (
    high_bits,
    leading_zeros,
    low_bits,
    population,
    trailing_zeros,
    wrap,
)
from combench.ir.values import Instruction


def infer_no_wrap(rewriter: Rewriter, instruction: Instruction) -> bool:
    opcode, flags, depth = instruction.opcode, instruction.flags, rewriter.depth
    left, right = instruction.operands[0], instruction.operands[1]
    if not flags & fl.NSW and bounds.is_nsw(opcode, left, right, instruction, depth):
        flags |= fl.NSW
    if not flags & fl.NUW and (
        bounds.is_nuw(opcode, left, right, instruction, depth)
        or (
            opcode == op.MUL
            and flags & fl.NSW
            and is_non_negative(right, instruction, depth)
            and is_non_negative(left, instruction, depth)
        )
    ):
        flags |= fl.NUW
    if opcode == op.ADD and flags != instruction.flags:
        # A counter's step says more of the counter now.
        for counter in (left, right):
            is_pair = counter.opcode == op.PHI and len(counter.operands) == 2
            if is_pair and instruction in counter.operands:
                rewriter.push_users(counter)
    return rewriter.add_flags(instruction, flags)


def infer_shift_flags(rewriter: Rewriter, shift: Instruction) -> bool:
    if shift.flags in (fl.NO_WRAP, fl.EXACT):
        return False
    source, count, width = shift.operands[0], shift.operands[1], shift.type.width
    if shift.opcode != op.SHL and source.opcode == op.SHL and source.operands[1] is count:
        return rewriter.add_flags(shift, fl.EXACT)
    most = ~known_bits(count, shift, rewriter.depth)[0]
    if not 0 <= most < width:
        most = width - 1
    known = known_bits(source, shift, rewriter.depth)
    zeros = known[0]
    if shift.opcode != op.SHL:
        return not low_bits(most, width) & ~zeros and rewriter.add_flags(shift, fl.EXACT)
    flags = 0 if high_bits(most, width) & ~zeros else fl.NUW
    if not shift.flags & fl.NSW and (
        bits.sign_bits(known, width) > most or sign_bits(source, shift, rewriter.depth) > most
    ):
        flags |= fl.NSW
    return rewriter.add_flags(shift, flags)


def infer_cast_flags(rewriter: Rewriter, cast: Instruction) -> bool:
    source, depth = cast.operands[0], rewriter.depth
    if cast.opcode != op.TRUNC:
        return (
            not cast.flags & fl.NNEG
            and source.type.width > 0
            and (_is_shift_count(cast) or is_non_negative(source, cast, depth))
            and rewriter.add_flags(cast, fl.NNEG)
        )
    flags, width = cast.flags, cast.type.width
    if not flags & fl.NSW and sign_bits(source, cast, depth) > source.type.width - width:
        flags |= fl.NSW
    if not flags & fl.NUW and known_bits(source, cast, depth)[0] >> width == -1:
        flags |= fl.NUW
    return rewriter.add_flags(cast, flags)


def _is_shift_count(cast: Instruction) -> bool:
    """Whether a negative operand would make its one user shift too far, which is poison anyway."""
    if cast.uses != 1 or cast.operands[0].type.width <= (cast.type.width - 1).bit_length():
        return False
    user = cast.first_user()
    return op.is_shift(user.opcode) and user.operands[1] is cast


def infer_count_range(rewriter: Rewriter, count: Instruction) -> bool:
    """States the least and the most bits that `ctpop`, `ctlz` or `cttz` can count."""
    width = count.type.width
    if width < 3 or "range" in count.promises.names:
        return False
    zeros, ones = known_bits(count.operands[0], count, rewriter.depth)
    if count.opcode == op.CTPOP:
        least, most = population(ones, width), population(~zeros, width)
    elif count.opcode == op.CTLZ:
        least, most = leading_zeros(~zeros, width), leading_zeros(ones, width)
    else:
        least, most = trailing_zeros(~zeros, width), trailing_zeros(ones, width)
    if least == most:
        return rewriter.replace(count, constants.integer(count.type, least))
    high = wrap(most + 1, width)
    return rewriter.promise(count, promises(f"range(i{width} {wrap(least, width)}, {high})"))
