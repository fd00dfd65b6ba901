"""Turns a subtraction into an addition when its operand can be negated for nothing."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.matching import is_negation, is_not
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value

_DEPTH: Final = 3


def add_negation_instead(rewriter: Rewriter, sub: Instruction) -> bool:
    left, right = sub.operands[0], sub.operands[1]
    alone = left.is_integer(0)
    if not _is_negatable(right, alone, _DEPTH):
        return False
    negation = _negated(rewriter, right, alone, _DEPTH)
    if alone:
        return rewriter.replace(sub, negation)
    return rewriter.rebuild(sub, op.ADD, [negation, left])


def _is_negatable(value: Value, alone: bool, depth: int) -> bool:
    """`alone` says that the subtraction itself goes, which pays for one new instruction."""
    opcode, operands = value.opcode, value.operands
    if opcode == op.INT or is_negation(value):
        return True
    if opcode > op.SELECT or (value.uses > 1 and not alone):
        return False
    if _is_one_step(value):
        return True
    if value.uses > 1 or depth == 0:
        return False
    if opcode == op.SHL and alone and operands[1].opcode == op.INT:
        return 0 <= operands[1].number < value.type.width
    if opcode in (op.TRUNC, op.SHL):
        return _is_negatable(operands[0], alone, depth - 1)
    if opcode not in (op.ADD, op.MUL, op.SELECT):
        return False
    first = _is_negatable(operands[-2], alone, depth - 1)
    second = _is_negatable(operands[-1], alone, depth - 1)
    needs_one = opcode == op.MUL or (opcode == op.ADD and alone)
    return (first or second) if needs_one else (first and second)


def _is_one_step(value: Value) -> bool:
    opcode, operands = value.opcode, value.operands
    if opcode == op.ADD:
        return operands[1].is_integer(1)
    if opcode == op.SUB:
        return value.uses == 1 or operands[0].opcode == op.INT
    if opcode in (op.LSHR, op.ASHR):
        return operands[1].is_integer(value.type.width - 1)
    if opcode in (op.ZEXT, op.SEXT):
        return operands[0].type.width == 1
    if opcode == op.SDIV and value.uses == 1 and operands[1].opcode == op.INT:
        return operands[1].number not in (1, value.type.signed_min)
    return is_not(value)


def _negated(rewriter: Rewriter, value: Value, alone: bool, depth: int) -> Value:
    opcode, operands, type = value.opcode, value.operands, value.type
    if opcode == op.INT:
        return constants.integer(type, -value.number)
    if is_negation(value):
        return operands[1]
    if _is_one_step(value):
        return _in_one_step(rewriter, value)
    parts = operands.copy()
    negatable = [_is_negatable(operand, alone, depth - 1) for operand in operands]
    if opcode == op.SHL and not negatable[0]:
        return rewriter.with_constant(op.MUL, operands[0], -1 << operands[1].number)
    if opcode in (op.TRUNC, op.SHL):
        chosen = [0]
    elif opcode == op.SELECT:
        chosen = [1, 2]
    elif opcode == op.ADD and all(negatable):
        chosen = [0, 1]
    else:
        chosen = [1 if negatable[1] else 0]
    for index in chosen:
        parts[index] = _negated(rewriter, operands[index], alone, depth - 1)
    if opcode == op.ADD and len(chosen) == 1:
        return rewriter.binary(op.SUB, parts[chosen[0]], parts[1 - chosen[0]])
    return rewriter.build(opcode, type, parts)


def _in_one_step(rewriter: Rewriter, value: Value) -> Value:
    opcode, first = value.opcode, value.operands[0]
    if opcode == op.ADD:
        return rewriter.with_constant(op.XOR, first, -1)
    if opcode == op.XOR:
        return rewriter.with_constant(op.ADD, first, 1)
    if opcode == op.SUB:
        return rewriter.binary(op.SUB, value.operands[1], first)
    if opcode == op.SDIV:
        return rewriter.with_constant(op.SDIV, first, -value.operands[1].number, value.flags)
    if op.is_shift(opcode):
        other = op.LSHR if opcode == op.ASHR else op.ASHR
        return rewriter.binary(other, first, value.operands[1], value.flags)
    return rewriter.build(op.SEXT if opcode == op.ZEXT else op.ZEXT, value.type, [first])
