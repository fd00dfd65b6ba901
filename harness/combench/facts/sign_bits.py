"""How many of an integer's top bits are known to equal its sign bit."""

from typing import Final

from combench.facts import bits
from combench.facts.known_bits import known_bits
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value

_MAX_PHI_OPERANDS: Final = 4


def sign_bits(value: Value, at: Instruction, depth: int) -> int:
    """At least 1, since the sign bit counts. As in LLVM, branches add nothing to it."""
    function = at.block.function
    heeded, function.heeds_branches = function.heeds_branches, False
    count = _count(value, at, depth)
    function.heeds_branches = heeded
    return count


def _count(value: Value, at: Instruction, depth: int) -> int:
    width = value.type.width
    if value.opcode == op.INT:
        return width - (value.number if value.number >= 0 else ~value.number).bit_length()
    found = _from_operands(value, at, depth - 1) if depth > 0 else 1
    if found < width and value.opcode != op.SEXT:
        found = max(found, bits.sign_bits(known_bits(value, at, depth), width))
    return min(found, width)


def _from_operands(value: Value, at: Instruction, depth: int) -> int:
    opcode, operands, width = value.opcode, value.operands, value.type.width
    if opcode in (op.SEXT, op.TRUNC):
        return _count(operands[0], at, depth) + width - operands[0].type.width
    if op.is_bitwise(opcode) or op.is_min_max(opcode):
        return _fewest(operands, at, depth)
    if opcode in (op.ADD, op.SUB):
        return _fewest(operands, at, depth) - 1
    if opcode == op.SELECT:
        return _fewest(operands[1:], at, depth)
    if opcode == op.MUL:
        first = _count(operands[0], at, depth)
        return 1 if first == 1 else first + _count(operands[1], at, depth) - width - 1
    if opcode == op.PHI and len(operands) <= _MAX_PHI_OPERANDS:
        assert isinstance(value, Instruction)
        return _of_phi(value, depth)
    if opcode in (op.ASHR, op.SHL, op.SDIV, op.SREM):
        return _by_right_operand(value, _count(operands[0], at, depth))
    return 1


def _fewest(values: list[Value], at: Instruction, depth: int) -> int:
    first = _count(values[0], at, depth)
    return first if first == 1 else min(first, _count(values[1], at, depth))


def _of_phi(phi: Instruction, depth: int) -> int:
    fewest = phi.type.width
    for index, incoming in enumerate(phi.operands):
        if fewest > 1:
            fewest = min(fewest, _count(incoming, phi.blocks[index].terminator(), depth))
    return fewest


def _by_right_operand(value: Value, left: int) -> int:
    opcode, right, width = value.opcode, value.operands[1], value.type.width
    if right.opcode != op.INT or right.number <= 0:
        return left if opcode in (op.ASHR, op.SREM) else 1
    if opcode == op.SDIV:
        return left + right.number.bit_length() - 1
    if opcode == op.SREM:
        return max(left, width - (right.number - 1).bit_length())
    return left + right.number if opcode == op.ASHR else left - right.number
