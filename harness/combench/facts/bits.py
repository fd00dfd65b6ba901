"""Arithmetic on partly known integers.

`Bits` is two masks, of the bits known to be clear and of those known to be set. Both are held as
signed values, so a mask is negative exactly when it says something about the sign bit.
"""

from typing import Final

from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import (
    high_bits,
    leading_zeros,
    logical_shift_right,
    low_bits,
    trailing_zeros,
    unsigned,
    wrap,
)
from combench.ir.types import Type

Bits = tuple[int, int]

UNKNOWN: Final = (0, 0)


def exactly(number: int) -> Bits:
    return ~number, number


def is_unknown(bits: Bits) -> bool:
    return bits[0] | bits[1] == 0


def is_exact(bits: Bits) -> bool:
    return bits[0] | bits[1] == -1


def either(first: Bits, second: Bits) -> Bits:
    """What is known of a value that is one or the other."""
    return first[0] & second[0], first[1] & second[1]


def both(first: Bits, second: Bits) -> Bits:
    """What is known when both hold. They contradict only in dead code, which may know nothing."""
    zeros, ones = first[0] | second[0], first[1] | second[1]
    return (0, 0) if zeros & ones else (zeros, ones)


def least_signed(bits: Bits, type: Type) -> int:
    return bits[1] if bits[0] < 0 else bits[1] | type.signed_min


def greatest_signed(bits: Bits, type: Type) -> int:
    return ~bits[0] if bits[1] < 0 else ~bits[0] & type.signed_max


def least(bits: Bits, predicate: int, type: Type) -> int:
    """The signed value of the least candidate in the predicate's order."""
    return least_signed(bits, type) if pr.is_signed(predicate) else bits[1]


def greatest(bits: Bits, predicate: int, type: Type) -> int:
    return greatest_signed(bits, type) if pr.is_signed(predicate) else ~bits[0]


def sign_bits(bits: Bits, width: int) -> int:
    known = bits[0] if bits[0] < 0 else bits[1]
    return width - (~known).bit_length() if known < 0 else 1


def between(first: int, last: int) -> Bits:
    """What all values share from `first` up to `last`."""
    if (first < 0) != (last < 0) or first > last:
        return UNKNOWN
    shared = -1 << (first ^ last).bit_length()
    return ~first & shared, first & shared


def at_most(bound: int, width: int) -> Bits:
    """What is known of an unsigned value that does not exceed `bound`."""
    return high_bits(leading_zeros(bound, width), width), 0


def cast(opcode: int, bits: Bits, source_width: int, width: int) -> Bits:
    if opcode == op.SEXT:
        return bits
    if opcode == op.TRUNC:
        return wrap(bits[0], width), wrap(bits[1], width)
    added = -1 << source_width
    return bits[0] | added, bits[1] & ~added


def binary(opcode: int, flags: int, left: Bits, right: Bits, width: int) -> Bits:
    if opcode == op.AND:
        return left[0] | right[0], left[1] & right[1]
    if opcode == op.OR:
        return left[0] & right[0], left[1] | right[1]
    if opcode == op.XOR:
        return (
            (left[0] & right[0]) | (left[1] & right[1]),
            (left[0] & right[1]) | (left[1] & right[0]),
        )
    if opcode <= op.SUB:
        if left[0] | left[1] == 0 and (right[0] | right[1] == 0 or not flags & fl.NUW):
            return UNKNOWN
        return _add_or_subtract(opcode == op.SUB, flags, left, right, width)
    if opcode == op.MUL:
        return _multiply(flags, left, right, width)
    if op.is_shift(opcode):
        return _shift(opcode, flags, left, right, width)
    return _divide(opcode, left, right, width)


def _add_or_subtract(subtract: bool, flags: int, left: Bits, right: Bits, width: int) -> Bits:
    carry = 1 if subtract else 0
    addend = (right[1], right[0]) if subtract else right
    all_set = ~left[0] + ~addend[0] + carry
    all_clear = left[1] + addend[1] + carry
    carries = ~(all_set ^ left[0] ^ addend[0]) | (all_clear ^ left[1] ^ addend[1])
    known = (left[0] | left[1]) & (addend[0] | addend[1]) & carries
    zeros, ones = wrap(~all_set & known, width), wrap(all_clear & known, width)
    promised: Bits = UNKNOWN
    if flags & fl.NSW:
        if left[0] < 0 and addend[0] < 0:
            promised = (high_bits(1, width), 0)
        elif left[1] < 0 and addend[1] < 0:
            promised = (0, high_bits(1, width))
    if flags & fl.NUW:
        if subtract and left[0] < 0:
            promised = both(promised, at_most(~left[0] - max(0, min(right[1], ~left[0])), width))
        elif not subtract and (left[1] | right[1]) < 0:
            promised = both(promised, (0, high_bits(1, width)))
    return both((zeros, ones), promised)


def _multiply(flags: int, left: Bits, right: Bits, width: int) -> Bits:
    left_zeros, right_zeros = trailing_zeros(~left[0], width), trailing_zeros(~right[0], width)
    left_known = trailing_zeros(~(left[0] | left[1]), width)
    right_known = trailing_zeros(~(right[0] | right[1]), width)
    count = min(left_known - left_zeros, right_known - right_zeros) + left_zeros + right_zeros
    low = low_bits(count, width)
    product = wrap(left[1] * right[1], width)
    bits = (~product & low, product & low)
    if left[0] < 0 and right[0] < 0:
        bound = ~left[0] * ~right[0]
        if bound >> width == 0:
            bits = both(bits, at_most(bound, width))
    if flags & fl.NSW and ((left[0] < 0 and right[0] < 0) or (left[1] < 0 and right[1] < 0)):
        bits = both(bits, (high_bits(1, width), 0))
    return bits


def _shift(opcode: int, flags: int, value: Bits, count: Bits, width: int) -> Bits:
    lowest = unsigned(count[1], width)
    if lowest >= width:
        return UNKNOWN
    bits = _shift_by(opcode, flags, value, lowest, width)
    if is_exact(count) or is_unknown(value):
        return bits
    highest = width - 1 if count[0] >= 0 else min(~count[0], width - 1)
    for candidate in range(lowest + 1, highest + 1):
        if is_unknown(bits):
            break
        possible = wrap(candidate, width)
        if possible & count[0] == 0 and possible & count[1] == count[1]:
            if opcode == op.SHL and _shifts_out_a_promise(flags, value, candidate, width):
                break
            bits = either(bits, _shift_by(opcode, flags, value, candidate, width))
    return bits


def _shifts_out_a_promise(flags: int, value: Bits, count: int, width: int) -> bool:
    if flags & fl.NUW and value[1] & high_bits(count, width):
        return True
    top = high_bits(count + 1, width)
    return flags & fl.NSW != 0 and value[0] & top != 0 and value[1] & top != 0


def _shift_by(opcode: int, flags: int, value: Bits, count: int, width: int) -> Bits:
    if opcode == op.ASHR:
        return value[0] >> count, value[1] >> count
    if opcode == op.LSHR:
        zeros = (value[0] >> count) | high_bits(count, width)
        return zeros, logical_shift_right(value[1], count, width)
    bits = wrap(~(~value[0] << count), width), wrap(value[1] << count, width)
    if flags & fl.NSW and (bits[0] | bits[1]) >= 0:
        if value[0] < 0 or (flags & fl.NUW and count > 0):
            return bits[0] | high_bits(1, width), bits[1]
        if value[1] < 0:
            return bits[0], bits[1] | high_bits(1, width)
    return bits


def _divide(opcode: int, left: Bits, right: Bits, width: int) -> Bits:
    is_unsigned = opcode in (op.UDIV, op.UREM) or (left[0] < 0 and right[0] < 0)
    if opcode in (op.UDIV, op.SDIV):
        if not is_unsigned:
            return UNKNOWN
        return at_most(unsigned(~left[0], width) // max(1, unsigned(right[1], width)), width)
    kept = low_bits(trailing_zeros(~right[0], width), width)
    bits = (left[0] & kept, left[1] & kept)
    if is_unsigned:
        bound = min(unsigned(~left[0], width), max(0, unsigned(~right[0], width) - 1))
        return both(bits, at_most(bound, width))
    return both(bits, at_most(~left[0], width)) if left[0] < 0 else bits


def extreme(opcode: int, left: Bits, right: Bits, type: Type) -> Bits:
    """The result of a minimum or maximum."""
    order = pr.SLT if opcode in (op.SMIN, op.SMAX) else pr.ULT
    pick = order if opcode in (op.SMIN, op.UMIN) else pr.swapped(order)
    first = _picked(pick, least(left, order, type), least(right, order, type))
    last = _picked(pick, greatest(left, order, type), greatest(right, order, type))
    return both(either(left, right), between(first, last))


def _picked(predicate: int, left: int, right: int) -> int:
    return left if pr.holds(predicate, left, right) else right
