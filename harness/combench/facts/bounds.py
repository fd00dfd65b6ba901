"""The least and greatest values of an integer, and whether arithmetic on it can wrap."""

from combench.facts import bits, ranges
from combench.facts.conditions import HOLDS
from combench.facts.implication import compare_in_context
from combench.facts.known_bits import known_bits
from combench.facts.matching import is_not
from combench.facts.poison import is_well_defined
from combench.facts.ranges import Range
from combench.facts.sign_bits import sign_bits
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import fits_signed, fits_unsigned, quotient, unsigned
from combench.ir.values import Instruction, Value


def own_range(value: Value) -> Range | None:
    """The range that a value's own operation or promises keep it in, if they do."""
    opcode, operands, type = value.opcode, value.operands, value.type
    promises = value.promises
    if promises.has_range:
        return ranges.span(promises.low, promises.high - 1, type.width)
    if opcode == op.SEXT:
        return ranges.span(operands[0].type.signed_min, operands[0].type.signed_max, type.width)
    if opcode == op.SELECT and operands[1].opcode == op.INT and operands[2].opcode == op.INT:
        first, second = operands[1].number, operands[2].number
        return ranges.span(min(first, second), max(first, second), type.width)
    if (opcode <= op.XOR or op.is_min_max(opcode)) and operands[1].opcode == op.INT:
        return _with_constant(value, operands[1].number)
    return None


def _with_constant(value: Value, constant: int) -> Range | None:
    opcode, type, width = value.opcode, value.type, value.type.width
    if opcode in (op.AND, op.UMIN):
        return ranges.span(0, constant, width)
    if opcode in (op.OR, op.UMAX) or (opcode == op.ADD and value.flags & fl.NUW):
        return ranges.span(constant, -1, width)
    if opcode == op.ADD and value.flags & fl.NSW:
        least, greatest = type.signed_min + max(constant, 0), type.signed_max + min(constant, 0)
        return ranges.span(least, greatest, width)
    if opcode == op.SMIN:
        return ranges.span(type.signed_min, constant, width)
    if opcode == op.SMAX:
        return ranges.span(constant, type.signed_max, width)
    if constant <= 0:
        return None
    if opcode == op.UREM:
        return ranges.span(0, constant - 1, width)
    if opcode == op.SREM:
        return ranges.span(1 - constant, constant - 1, width)
    if opcode == op.UDIV:
        return ranges.span(0, unsigned(-1, width) // constant, width)
    if opcode == op.SDIV:
        return ranges.span(quotient(type.signed_min, constant), type.signed_max // constant, width)
    if opcode == op.ASHR and constant < width:
        return ranges.span(type.signed_min >> constant, type.signed_max >> constant, width)
    return None


def signed_bounds(value: Value, at: Instruction, depth: int) -> tuple[int, int]:
    if value.opcode == op.INT:
        return value.number, value.number
    known = known_bits(value, at, depth)
    least, greatest = bits.least_signed(known, value.type), bits.greatest_signed(known, value.type)
    own = own_range(value)
    if own is None or own.first > own.last():
        return least, greatest
    return max(least, own.first), min(greatest, own.last())


def unsigned_bounds(value: Value, at: Instruction, depth: int) -> tuple[int, int]:
    """In unsigned order, but given as signed values."""
    known = known_bits(value, at, depth)
    least, greatest = known[1], ~known[0]
    own = own_range(value)
    if own is None or pr.holds(pr.UGT, own.first, own.last()):
        return least, greatest
    return (
        own.first if pr.holds(pr.UGT, own.first, least) else least,
        own.last() if pr.holds(pr.ULT, own.last(), greatest) else greatest,
    )


def is_nuw(opcode: int, left: Value, right: Value, at: Instruction, depth: int) -> bool:
    """For `add`, `sub` or `mul`."""
    if opcode == op.ADD:
        return add_is_nuw(left, right, at, depth)
    if opcode == op.SUB:
        return sub_is_nuw(left, right, at, depth)
    return mul_is_nuw(left, right, at, depth)


def is_nsw(opcode: int, left: Value, right: Value, at: Instruction, depth: int) -> bool:
    if opcode == op.ADD:
        return add_is_nsw(left, right, at, depth)
    if opcode == op.SUB:
        return sub_is_nsw(left, right, at, depth)
    return mul_is_nsw(left, right, at, depth)


def add_is_nuw(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    room = ~unsigned_bounds(right, at, depth)[1]
    return room != 0 and pr.holds(pr.ULE, unsigned_bounds(left, at, depth)[1], room)


def add_is_nsw(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    first, second = signed_bounds(left, at, depth), signed_bounds(right, at, depth)
    width = left.type.width
    if fits_signed(first[0] + second[0], width) and fits_signed(first[1] + second[1], width):
        return True
    return _both_have_a_spare_bit(left, right, at, depth)


def sub_is_nuw(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    if compare_in_context(pr.UGE, left, right, at, depth) == HOLDS:
        return True
    least = unsigned_bounds(left, at, depth)[0]
    return least != 0 and pr.holds(pr.UGE, least, unsigned_bounds(right, at, depth)[1])


def sub_is_nsw(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    first, second = signed_bounds(left, at, depth), signed_bounds(right, at, depth)
    width = left.type.width
    if fits_signed(first[0] - second[1], width) and fits_signed(first[1] - second[0], width):
        return True
    return _both_have_a_spare_bit(left, right, at, depth)


def _both_have_a_spare_bit(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    return sign_bits(left, at, depth) > 1 and sign_bits(right, at, depth) > 1


def mul_is_nuw(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    width = left.type.width
    first = unsigned(unsigned_bounds(left, at, depth)[1], width)
    return fits_unsigned(first * unsigned(unsigned_bounds(right, at, depth)[1], width), width)


def mul_is_nsw(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    spare = sign_bits(left, at, depth) + sign_bits(right, at, depth) - left.type.width - 1
    if spare != 0:
        return spare > 0
    # Only the product of the two least values is then too large.
    return known_bits(left, at, depth)[0] < 0 or known_bits(right, at, depth)[0] < 0


def have_no_common_bits(left: Value, right: Value, at: Instruction, depth: int) -> bool:
    if _masks_out(left, right, at, depth) or _masks_out(right, left, at, depth):
        return True
    zeros = known_bits(right, at, depth)[0]
    return zeros != 0 and zeros | known_bits(left, at, depth)[0] == -1


def _masks_out(masked: Value, other: Value, at: Instruction, depth: int) -> bool:
    """`x & ~m` has nothing in common with `m`, nor with `y & m`."""
    if masked.opcode != op.AND:
        return False
    for operand in masked.operands:
        if is_not(operand):
            mask = operand.operands[0]
            if mask is other or (other.opcode == op.AND and mask in other.operands):
                return is_well_defined(mask, at, depth, allow_poison=True)
    return False
