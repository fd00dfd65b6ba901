"""Simplifies an expression of which only some bits matter, and finds its known bits on the way."""

from combench.combiner.rewriter import Rewriter
from combench.facts import bits
from combench.facts.bits import UNKNOWN, Bits
from combench.facts.known_bits import arm_bits, cast_bits, known_bits
from combench.facts.matching import has_constant, is_min_max_select
from combench.facts.sign_bits import sign_bits
from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.integers import (
    high_bits,
    leading_zeros,
    logical_shift_right,
    low_bits,
    trailing_zeros,
    unsigned,
    wrap,
)
from combench.ir.values import Instruction, Value


class Demand:
    """Each step stops at its first change. If it makes none, `known` holds the value's bits."""

    def __init__(self, rewriter: Rewriter, at: Instruction) -> None:
        self._rewriter = rewriter
        self._at = at
        self.known: Bits = UNKNOWN

    def narrow_operand(self, user: Instruction, index: int, demanded: int, depth: int) -> bool:
        value = user.operands[index]
        if value.opcode == op.INT:
            self.known = ~value.number, value.number
            return False
        if not isinstance(value, Instruction) or depth <= 0:
            self.known = known_bits(value, self._at, depth)
            return False
        if value.opcode > op.SELECT:
            self.known = known_bits(value, self._at, depth)
            simpler = self._as_constant(value, demanded)
        elif value.uses == 1:
            simpler = self.simplified(value, demanded, depth)
        else:
            simpler = self._stand_in(value, demanded, depth)
        return simpler is not None and self._rewriter.set_operand(user, index, simpler)

    def simplified(self, value: Instruction, demanded: int, depth: int) -> Value | None:
        """What may take the place of `value`, or `value` itself if it was changed."""
        opcode = value.opcode
        simpler: Value | None = None
        if op.is_bitwise(opcode):
            simpler = self._bitwise(value, demanded, depth - 1)
        elif opcode <= op.MUL:
            simpler = self._arithmetic(value, demanded, depth - 1)
        elif op.is_shift(opcode) and _has_valid_count(value):
            simpler = self._shift(value, demanded, depth - 1)
        elif op.TRUNC <= opcode <= op.SEXT:
            simpler = self._cast(value, demanded, depth - 1)
        elif opcode == op.SELECT and not is_min_max_select(value):
            simpler = self._select(value, demanded, depth - 1)
        else:
            self.known = known_bits(value, self._at, depth)
        return simpler or self._as_constant(value, demanded)

    def _as_constant(self, value: Value, demanded: int) -> Value | None:
        zeros, ones = self.known
        return None if demanded & ~(zeros | ones) else constants.integer(value.type, ones)

    def _stand_in(self, value: Instruction, demanded: int, depth: int) -> Value | None:
        """For a value that others use, so that it must stay as it is."""
        opcode = value.opcode
        is_closed = value.uses > self._rewriter.max_inner_uses
        if is_closed or (not op.is_bitwise(opcode) and opcode > op.SUB):
            self.known = known_bits(value, self._at, depth)
            return self._as_constant(value, demanded)
        left = known_bits(value.operands[0], self._at, depth - 1)
        right = known_bits(value.operands[1], self._at, depth - 1)
        self.known = bits.binary(opcode, value.flags, left, right, value.type.width)
        if value.conditions is not None:
            self.known = known_bits(value, self._at, depth)
        return self._as_constant(value, demanded) or _deciding_operand(value, demanded, left, right)

    def _bitwise(self, value: Instruction, demanded: int, depth: int) -> Value | None:
        opcode = value.opcode
        if self.narrow_operand(value, 1, demanded, depth):
            return self._without_promises(value)
        right = self.known
        settled = right[0] if opcode == op.AND else right[1] if opcode == op.OR else 0
        if self.narrow_operand(value, 0, demanded & ~settled, depth):
            return self._without_promises(value)
        left = self.known
        self.known = bits.binary(opcode, 0, left, right, value.type.width)
        simpler = self._as_constant(value, demanded) or _deciding_operand(
            value, demanded, left, right
        )
        if simpler is not None:
            return simpler
        if opcode == op.XOR:
            return self._xor(value, demanded, left, right)
        if self._trim_constant(value, 1, demanded & ~left[0] if opcode == op.AND else demanded):
            return value
        is_disjoint = opcode == op.OR and left[0] | right[0] == -1
        return value if is_disjoint and self._rewriter.add_flags(value, fl.DISJOINT) else None

    def _xor(self, value: Instruction, demanded: int, left: Bits, right: Bits) -> Value | None:
        first, second = value.operands[0], value.operands[1]
        if not demanded & ~(left[0] | right[0]):
            return self._instead(value, op.OR, [first, second], fl.DISJOINT * (demanded == -1))
        if second.opcode != op.INT:
            return None
        if not right[1] & ~left[1]:
            mask = constants.integer(value.type, ~right[1] & demanded)
            return self._instead(value, op.AND, [first, mask], 0)
        if second.number == -1:
            return None
        if not demanded & ~second.number:
            self._rewriter.set_operand(value, 1, constants.integer(value.type, -1))
            return value
        return value if self._trim_constant(value, 1, demanded) else None

    def _arithmetic(self, value: Instruction, demanded: int, depth: int) -> Value | None:
        width = value.type.width
        carrying = _up_to_highest(demanded, width)
        changed = self._trim_constant(value, 1, carrying) or self.narrow_operand(
            value, 1, carrying, depth
        )
        right, from_left = self.known, carrying
        if value.opcode != op.MUL and not demanded & 1:
            from_left &= -1 << trailing_zeros(demanded | ~right[0], width)
        if (
            changed
            or self._trim_constant(value, 0, from_left)
            or self.narrow_operand(value, 0, from_left, depth)
        ):
            return value if carrying == -1 else self._without_promises(value)
        left = self.known
        self.known = bits.binary(value.opcode, value.flags, left, right, width)
        return None if value.opcode == op.MUL else _deciding_operand(value, demanded, left, right)

    def _shift(self, value: Instruction, demanded: int, depth: int) -> Value | None:
        opcode, width = value.opcode, value.type.width
        source, count = value.operands[0], value.operands[1].number
        fills_demanded = demanded & high_bits(count, width) != 0
        if opcode == op.SHL:
            needed = logical_shift_right(demanded, count, width)
            if value.flags:
                needed |= high_bits(count + (1 if value.flags & fl.NSW else 0), width)
            if _shifts_back(source, count) and not demanded & low_bits(count, width):
                return source.operands[0]
        else:
            needed = wrap(demanded << count, width)
            if opcode == op.ASHR and fills_demanded:
                needed |= value.type.signed_min
                top = width - trailing_zeros(demanded, width)
                if top < width and sign_bits(source, self._at, depth) >= top:
                    return source
        if self.narrow_operand(value, 0, needed, depth):
            return value if opcode == op.SHL else self._without_promises(value)
        if opcode == op.ASHR and (self.known[0] < 0 or not fills_demanded):
            return self._instead(value, op.LSHR, value.operands.copy(), value.flags)
        self.known = bits.binary(opcode, value.flags, self.known, bits.exactly(count), width)
        return None

    def _cast(self, value: Instruction, demanded: int, depth: int) -> Value | None:
        source, width = value.operands[0], value.type.width
        source_width = source.type.width
        if value.opcode == op.TRUNC:
            needed = unsigned(demanded, width)
            if has_constant(source, op.LSHR) and source.uses == 1:
                count = source.operands[1].number
                if 0 < count < width and leading_zeros(demanded, width) >= count:
                    narrow = self._instead(value, op.TRUNC, [source.operands[0]], 0)
                    return self._instead(value, op.LSHR, [narrow, _like(value, count)], 0)
        else:
            needed = wrap(demanded, source_width)
        fills_demanded = value.opcode == op.SEXT and demanded >> source_width != 0
        if fills_demanded:
            needed |= source.type.signed_min
        if self.narrow_operand(value, 0, needed, depth):
            return self._without_promises(value)
        if value.opcode == op.SEXT and (self.known[0] < 0 or not fills_demanded):
            return self._instead(value, op.ZEXT, [source], 0)
        self.known = cast_bits(value, self.known)
        return None

    def _select(self, value: Instruction, demanded: int, depth: int) -> Value | None:
        if self.narrow_operand(value, 2, demanded, depth):
            return value
        otherwise = self.known
        if self.narrow_operand(value, 1, demanded, depth):
            return value
        if self._trim_arm(value, 1, demanded) or self._trim_arm(value, 2, demanded):
            return value
        taken = arm_bits(value, 1, self.known, depth)
        self.known = bits.either(taken, arm_bits(value, 2, otherwise, depth))
        return None

    def _trim_arm(self, select: Instruction, index: int, demanded: int) -> bool:
        """An arm that repeats its condition's constant is left so, for the rules to see."""
        condition = select.operands[0]
        repeats = condition.opcode == op.ICMP and condition.operands[1] is select.operands[index]
        return not repeats and self._trim_constant(select, index, demanded)

    def _trim_constant(self, user: Instruction, index: int, demanded: int) -> bool:
        constant = user.operands[index]
        if constant.opcode != op.INT or not constant.number & ~demanded:
            return False
        return self._rewriter.set_operand(user, index, _like(user, constant.number & demanded))

    def _without_promises(self, value: Instruction) -> Value:
        self._rewriter.drop_promises(value)
        return value

    def _instead(self, value: Instruction, opcode: int, operands: list[Value], flags: int) -> Value:
        rewriter = self._rewriter
        place, rewriter.place = rewriter.place, value
        built = rewriter.build(opcode, value.type, operands, flags)
        rewriter.place = place
        return built


def _like(value: Value, number: int) -> Value:
    return constants.integer(value.type, number)


def _has_valid_count(shift: Value) -> bool:
    count = shift.operands[1]
    return count.opcode == op.INT and 0 <= count.number < shift.type.width


def _shifts_back(value: Value, count: int) -> bool:
    return value.opcode in (op.LSHR, op.ASHR) and value.operands[1].is_integer(count)


def _up_to_highest(demanded: int, width: int) -> int:
    """A carry only moves up, so these are the operands' bits that can reach those demanded."""
    return -1 if demanded < 0 else low_bits(demanded.bit_length(), width)


def _deciding_operand(value: Value, demanded: int, left: Bits, right: Bits) -> Value | None:
    """The operand that alone gives the demanded bits of a sum, difference or bitwise operation."""
    opcode = value.opcode
    if opcode == op.AND:
        keeps_left, keeps_right = left[0] | right[1], right[0] | left[1]
    elif opcode == op.OR:
        keeps_left, keeps_right = left[1] | right[0], right[1] | left[0]
    else:
        keeps_left, keeps_right = right[0], 0 if opcode == op.SUB else left[0]
        if opcode != op.XOR:
            demanded = _up_to_highest(demanded, value.type.width)
    if not demanded & ~keeps_left:
        return value.operands[0]
    return None if demanded & ~keeps_right else value.operands[1]
