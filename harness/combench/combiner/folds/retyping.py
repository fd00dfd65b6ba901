"""Computes a cast's whole operand in the cast's type, so that the cast can go."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.known_bits import known_bits
from combench.facts.retyping import is_worth_retyping
from combench.facts.sign_bits import sign_bits
from combench.ir import constants, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.integers import high_bits, low_bits, unsigned
from combench.ir.types import Type
from combench.ir.values import Instruction, Value

_DEPTH: Final = 32
_IMPOSSIBLE: Final = -1


def compute_in_cast_type(rewriter: Rewriter, cast: Instruction) -> bool:
    source, type = cast.operands[0], cast.type
    if not is_worth_retyping(source.type, type) and not (
        cast.opcode == op.TRUNC and type.kind == types.VECTOR
    ):
        return False
    if cast.opcode != op.TRUNC and cast.uses == 1 and cast.first_user().opcode == op.TRUNC:
        return False  # the two casts will merge
    spoilt = _spoilt_bits(rewriter, cast, source, cast, _DEPTH)
    if spoilt == _IMPOSSIBLE:
        return False
    result = _retyped(rewriter, source, type, op.SEXT if cast.opcode == op.SEXT else op.ZEXT)
    rewriter.place = cast
    added = type.width - source.type.width
    if cast.opcode == op.SEXT and sign_bits(result, cast, rewriter.depth) <= added:
        shifted = rewriter.with_constant(op.SHL, result, added)
        return rewriter.rebuild(cast, op.ASHR, [shifted, constants.integer(type, added)])
    kept = low_bits(source.type.width - spoilt, type.width)
    if cast.opcode == op.ZEXT and known_bits(result, cast, rewriter.depth)[0] | kept != -1:
        return rewriter.rebuild(cast, op.AND, [result, constants.integer(type, kept)])
    return rewriter.replace(cast, result)


def _spoilt_bits(
    rewriter: Rewriter, cast: Instruction, value: Value, at: Instruction, depth: int
) -> int:
    """How many of its top bits, all zero, `value` would get wrong in the cast's type."""
    opcode, operands = value.opcode, value.operands
    is_resize = op.TRUNC <= opcode <= op.SEXT
    if opcode == op.INT or (is_resize and operands[0].type is cast.type):
        return 0
    if value.uses != 1 or depth == 0:
        return _IMPOSSIBLE
    if is_resize:
        return 0
    if opcode in (op.SELECT, op.PHI):
        choices = operands[1:] if opcode == op.SELECT else operands
        spoilt = 0
        for index, choice in enumerate(choices):
            if isinstance(value, Instruction) and opcode == op.PHI:
                at = value.blocks[index].terminator()  # in a loop, the cast sees a later lap
            found = _spoilt_bits(rewriter, cast, choice, at, depth - 1)
            if found == _IMPOSSIBLE or (index > 0 and found != spoilt):
                return _IMPOSSIBLE
            spoilt = found
        return spoilt
    if not op.is_integer_binary(opcode):
        return _IMPOSSIBLE
    if isinstance(value, Instruction) and op.is_division(opcode):
        at = value  # it can trap, so only what holds here may count, for its operands too
    left = _spoilt_bits(rewriter, cast, operands[0], at, depth - 1)
    if left == _IMPOSSIBLE or _spoilt_bits(rewriter, cast, operands[1], at, depth - 1) != 0:
        return _IMPOSSIBLE
    if left == 0 and (opcode <= op.MUL or op.is_bitwise(opcode)):
        return 0
    if cast.opcode == op.TRUNC:
        return 0 if _survives_narrowing(rewriter, cast, value, at) else _IMPOSSIBLE
    return _after_widening(rewriter, at, value, left) if cast.opcode == op.ZEXT else _IMPOSSIBLE


def _survives_narrowing(
    rewriter: Rewriter, cast: Instruction, value: Value, at: Instruction
) -> bool:
    opcode, width, depth = value.opcode, cast.type.width, rewriter.depth
    left, right = value.operands[0], value.operands[1]
    most = unsigned(~known_bits(right, at, depth)[0], value.type.width)
    if opcode in (op.UDIV, op.UREM):
        return most >> width == 0 and known_bits(left, at, depth)[0] >> width == -1
    if not op.is_shift(opcode) or most >= width:
        return False
    if opcode == op.LSHR:
        shifted_in = low_bits(most, value.type.width) << width
        return unsigned(shifted_in & ~known_bits(left, at, depth)[0], value.type.width) == 0
    return opcode == op.SHL or sign_bits(left, at, depth) > value.type.width - width


def _after_widening(rewriter: Rewriter, at: Instruction, value: Value, spoilt: int) -> int:
    opcode, right, width = value.opcode, value.operands[1], value.type.width
    if op.is_bitwise(opcode):
        if high_bits(spoilt, width) & ~known_bits(right, at, rewriter.depth)[0]:
            return _IMPOSSIBLE
        return 0 if opcode == op.AND else spoilt
    if opcode not in (op.SHL, op.LSHR) or right.opcode != op.INT or not 0 <= right.number < width:
        return _IMPOSSIBLE
    return max(0, spoilt - right.number) if opcode == op.SHL else min(width, spoilt + right.number)


def _retyped(rewriter: Rewriter, value: Value, type: Type, extension: int) -> Value:
    if not isinstance(value, Instruction):
        return rewriter.resize(value, type, extension)
    opcode = value.opcode
    if op.is_cast(opcode):
        rewriter.place = value
        return rewriter.resize(value.operands[0], type, op.SEXT if opcode == op.SEXT else op.ZEXT)
    operands = value.operands.copy()
    for index in range(1 if opcode == op.SELECT else 0, len(operands)):
        operands[index] = _retyped(rewriter, operands[index], type, extension)
    if opcode == op.PHI:
        return rewriter.phi(value, type, operands)
    rewriter.place = value
    flags = value.flags & fl.EXACT if op.is_shift(opcode) else 0
    return rewriter.build(opcode, type, operands, flags)
