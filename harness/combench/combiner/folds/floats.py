"""Floating-point folds that hold for every input, or under the flags that they ask for."""

import math

from combench.combiner.rewriter import Rewriter
from combench.facts.known_bits import is_non_negative
from combench.facts.matching import is_float
from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value


def _is_number(value: Value) -> bool:
    return value.opcode == op.FLOAT and not math.isnan(constants.float_value(value))


def _opposite(constant: Value) -> Value:
    return constants.floating(constant.type, -constants.float_value(constant))


def float_identity(rewriter: Rewriter, instruction: Instruction) -> bool:
    opcode, right = instruction.opcode, instruction.operands[1]
    if opcode in (op.FMUL, op.FDIV):
        is_idle = is_float(right, 1.0)
    else:
        zero = -0.0 if opcode == op.FADD else 0.0
        is_idle = is_float(right, zero) or (
            instruction.flags & fl.NSZ != 0 and is_float(right, -zero)
        )
    return is_idle and rewriter.replace(instruction, instruction.operands[0])


def float_negation(rewriter: Rewriter, instruction: Instruction) -> bool:
    """Spells a negation as `fneg`, and lets constants and other operations absorb it."""
    opcode, flags = instruction.opcode, instruction.flags
    left, right = instruction.operands[0], instruction.operands[-1]
    if opcode == op.FNEG:
        return _into_operand(rewriter, instruction, left)
    if opcode in (op.FMUL, op.FDIV):
        if is_float(right, -1.0):
            return rewriter.rebuild(instruction, op.FNEG, [left], flags)
        if left.opcode != op.FNEG or not (right.opcode == op.FNEG or _is_number(right)):
            return False
        other = right.operands[0] if right.opcode == op.FNEG else _opposite(right)
        return rewriter.rebuild(instruction, opcode, [left.operands[0], other], flags)
    if opcode == op.FADD and left.opcode == op.FNEG:
        left, right = right, left
    if right.opcode == op.FNEG:
        dual = op.FSUB if opcode == op.FADD else op.FADD
        return rewriter.rebuild(instruction, dual, [left, right.operands[0]], flags)
    if opcode == op.FADD:
        return False
    if is_float(left, -0.0) or (flags & fl.NSZ and is_float(left, 0.0)):
        return rewriter.rebuild(instruction, op.FNEG, [right], flags)
    return _is_number(right) and rewriter.rebuild(
        instruction, op.FADD, [left, _opposite(right)], flags
    )


def _into_operand(rewriter: Rewriter, fneg: Instruction, value: Value) -> bool:
    if value.opcode == op.FNEG:
        return rewriter.replace(fneg, value.operands[0])
    if value.opcode not in (op.FMUL, op.FDIV) or value.uses != 1:
        return False
    operands, flags = value.operands.copy(), fneg.flags & value.flags
    index = 1 if value.opcode == op.FMUL or _is_number(operands[1]) else 0
    operands[index] = rewriter.build(op.FNEG, value.type, [operands[index]], flags)
    return rewriter.rebuild(fneg, value.opcode, operands, flags)


def exact_reciprocal(rewriter: Rewriter, fdiv: Instruction) -> bool:
    """Dividing by a power of two is multiplying by another."""
    divisor = fdiv.operands[1]
    if not _is_number(divisor):
        return False
    number = constants.float_value(divisor)
    fraction, exponent = math.frexp(number)
    # Both must be normal numbers.
    if abs(fraction) != 0.5 or abs(exponent - 1) > (126 if fdiv.type.text == "float" else 1022):
        return False
    factor = constants.floating(fdiv.type, 1 / number)
    return rewriter.rebuild(fdiv, op.FMUL, [fdiv.operands[0], factor], fdiv.flags)


def float_compare(rewriter: Rewriter, compare: Instruction) -> bool:
    left, right, predicate = compare.operands[0], compare.operands[1], compare.predicate
    if predicate in (0, pr.OUTCOMES | pr.UNORDERED):
        return rewriter.replace(compare, constants.boolean(compare.type, predicate != 0))
    if left is right and constants.is_modelled_float(left.type):
        # Only a NaN differs from itself.
        predicate = (pr.OUTCOMES if predicate & pr.EQUAL else 0) | predicate & pr.UNORDERED
        operands = [left, constants.zero(left.type)]
    elif is_float(right, -0.0):
        operands = [left, constants.zero(left.type)]
    elif left.opcode == op.FNEG and (right.opcode == op.FNEG or _is_number(right)):
        predicate = pr.swapped(predicate)
        other = right.operands[0] if right.opcode == op.FNEG else _opposite(right)
        operands = [left.operands[0], other]
    elif left.opcode == op.FPEXT and (narrow := _narrowed(right, left.operands[0])) is not None:
        operands = [left.operands[0], narrow]
    else:
        return False
    return rewriter.rebuild(compare, op.FCMP, operands, compare.flags, predicate)


def _narrowed(value: Value, like: Value) -> Value | None:
    """`value` in the type of `like`, if it is exactly that and no target could flush it."""
    if value.opcode == op.FPEXT:
        return value.operands[0] if value.operands[0].type is like.type else None
    if not _is_number(value) or not constants.is_modelled_float(like.type):
        return None
    narrow = constants.floating(like.type, constants.float_value(value))
    return narrow if narrow.number == value.number and not constants.is_subnormal(narrow) else None


def float_conversion(rewriter: Rewriter, cast: Instruction) -> bool:
    opcode, source = cast.opcode, cast.operands[0]
    if source.opcode == op.FPEXT:
        origin = source.operands[0]
        if origin.type is cast.type:
            return rewriter.replace(cast, origin)
        return opcode == op.FPEXT and rewriter.rebuild(cast, op.FPEXT, [origin])
    if source.opcode == op.ZEXT:
        return rewriter.rebuild(cast, op.UITOFP, [source.operands[0]])
    if opcode != op.SITOFP or not source.type.width:
        return False
    if source.opcode == op.SEXT:
        return rewriter.rebuild(cast, op.SITOFP, [source.operands[0]])
    return is_non_negative(source, cast, rewriter.depth) and rewriter.rebuild(
        cast, op.UITOFP, [source], fl.NNEG
    )
