"""Which bits of an integer are known."""

from typing import Final

from combench.facts import bits
from combench.facts.bits import UNKNOWN, Bits
from combench.facts.condition_bits import bits_from_condition, bits_from_context
from combench.facts.matching import is_fork
from combench.facts.pointers import known_alignment
from combench.facts.poison import is_well_defined
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import types
from combench.ir.integers import high_bits, low_bits, swap_bytes, trailing_zeros, wrap
from combench.ir.values import Block, Instruction, Value

DEFAULT_DEPTH: Final = 6


def known_bits(value: Value, at: Instruction, depth: int) -> Bits:
    opcode = value.opcode
    if opcode == op.INT:
        return ~value.number, value.number
    known: Bits = UNKNOWN
    if depth <= 0:
        return _promised(value) if opcode == op.ARGUMENT else known
    if opcode > op.PHI:
        if value.promises.has_range:
            known = _promised(value)
    elif opcode <= op.XOR:
        first, second = value.operands[0], value.operands[1]
        left = known_bits(first, at, depth - 1)
        right = (
            (~second.number, second.number)
            if second.opcode == op.INT
            else known_bits(second, at, depth - 1)
        )
        known = bits.binary(opcode, value.flags, left, right, value.type.width)
    elif op.TRUNC <= opcode <= op.SEXT:
        known = cast_bits(value, known_bits(value.operands[0], at, depth - 1))
    elif opcode == op.PHI:
        assert isinstance(value, Instruction)
        known = _of_phi(value, depth)
    elif opcode == op.SELECT:
        taken = arm_bits(value, 1, known_bits(value.operands[1], at, depth - 1), depth - 1)
        if not bits.is_unknown(taken):
            other = arm_bits(value, 2, known_bits(value.operands[2], at, depth - 1), depth - 1)
            known = bits.either(taken, other)
    elif op.is_pure_intrinsic(opcode):
        known = bits.both(_of_intrinsic(value, at, depth - 1), _promised(value))
    elif opcode == op.PTRTOINT and value.type.kind == types.INTEGER:
        known = wrap(known_alignment(value.operands[0], at, depth - 1) - 1, value.type.width), 0
    elif opcode == op.FREEZE and is_well_defined(value.operands[0], at, depth - 1):
        known = known_bits(value.operands[0], at, depth - 1)
    return known if value.conditions is None else bits_from_context(value, known, at, depth)


def is_non_negative(value: Value, at: Instruction, depth: int) -> bool:
    return known_bits(value, at, depth)[0] < 0


def _promised(value: Value) -> Bits:
    promises = value.promises
    if not promises.has_range:
        return UNKNOWN
    return bits.between(promises.low, wrap(promises.high - 1, value.type.width))


def cast_bits(cast: Value, source: Bits) -> Bits:
    source_width = cast.operands[0].type.width
    if cast.flags & fl.NNEG and source[1] >= 0:
        source = source[0] | high_bits(1, source_width), source[1]
    return bits.cast(cast.opcode, source, source_width, cast.type.width)


def arm_bits(select: Value, index: int, known: Bits, depth: int) -> Bits:
    """`known` of a select's arm, with what the condition says when that arm is taken."""
    arm = select.operands[index]
    if arm.is_constant():
        return known
    implied = bits_from_condition(arm, select.operands[0], index == 1, depth)
    # An undef arm could take one value in the condition and another as the result.
    assert isinstance(select, Instruction)
    if bits.is_unknown(implied) or not is_well_defined(arm, select, depth, allow_poison=True):
        return known
    return bits.both(known, implied)


def _of_phi(phi: Instruction, depth: int) -> Bits:
    known = _of_recurrence(phi, depth - 1) if len(phi.operands) == 2 else UNKNOWN
    if depth <= 1 or not bits.is_unknown(known):
        return known
    known = (-1, -1)
    for index, incoming in enumerate(phi.operands):
        if incoming is not phi:
            known = bits.either(known, _on_edge(incoming, phi.blocks[index], phi.block))
            if bits.is_unknown(known):
                break
    return UNKNOWN if known[0] & known[1] else known


def _on_edge(value: Value, source: Block, target: Block) -> Bits:
    branch = source.terminator()
    # One level only, or loops would make each query exponential.
    known = known_bits(value, branch, 1)
    if not is_fork(branch):
        return known
    condition = branch.operands[0]
    if condition.opcode != op.ICMP or condition.operands[0] is not value:
        return known
    return bits.both(known, bits_from_condition(value, condition, branch.blocks[0] is target, 0))


def recurrence_index(phi: Instruction) -> int:
    """Which of a two-way phi's operands is a binary operation on the phi itself, or -1."""
    if len(phi.operands) == 2:
        for index in range(2):
            step = phi.operands[index]
            if op.is_integer_binary(step.opcode) and (
                step.operands[0] is phi or step.operands[1] is phi
            ):
                return index
    return -1


def _of_recurrence(phi: Instruction, depth: int) -> Bits:
    index = recurrence_index(phi)
    if index < 0:
        return UNKNOWN
    step, width = phi.operands[index], phi.type.width
    opcode, leads = step.opcode, step.operands[0] is phi
    start = known_bits(phi.operands[1 - index], phi.blocks[1 - index].terminator(), depth)
    if opcode == op.SHL and leads:
        return low_bits(trailing_zeros(~start[0], width), width), 0
    if (opcode in (op.LSHR, op.UDIV, op.ASHR) and leads) or opcode == op.UREM:
        return bits.at_most(~start[0], width)
    if opcode not in (op.ADD, op.SUB, op.AND, op.OR, op.MUL) or start[0] == 0:
        return UNKNOWN
    stride = known_bits(step.operands[1 if leads else 0], phi.blocks[index].terminator(), depth)
    zeros = low_bits(trailing_zeros(~(start[0] & stride[0]), width), width)
    if step.flags & fl.NSW and start[0] < 0:
        grows = leads and stride[1] < 0 if opcode == op.SUB else stride[0] < 0
        if grows:
            zeros |= high_bits(1, width)
    return zeros, 0


def _of_intrinsic(call: Value, at: Instruction, depth: int) -> Bits:
    opcode, operands, width = call.opcode, call.operands, call.type.width
    first = known_bits(operands[0], at, depth)
    if op.is_min_max(opcode):
        return bits.extreme(opcode, first, known_bits(operands[1], at, depth), call.type)
    if opcode == op.BSWAP:
        return wrap(swap_bytes(first[0], width), width), wrap(swap_bytes(first[1], width), width)
    if opcode == op.CTPOP:
        return bits.at_most(width, width)
    if opcode in (op.CTLZ, op.CTTZ):
        return bits.at_most(width - 1 if operands[1].is_integer(-1) else width, width)
    if opcode == op.USUB_SAT:
        return bits.at_most(~first[0], width)
    if opcode == op.ABS:
        if first[0] < 0:
            return first
        zeros = low_bits(trailing_zeros(~first[0], width), width)
        return zeros | (high_bits(1, width) if operands[1].is_integer(-1) else 0), 0
    return UNKNOWN
