"""Freezes: dropped where nothing is poison, and otherwise moved toward the source of it."""

from combench.combiner.rewriter import Rewriter
from combench.facts.poison import can_make_poison_without_flags, is_well_defined
from combench.ir import constants, types
from combench.ir import opcodes as op
from combench.ir.values import Instruction


def freeze(rewriter: Rewriter, freeze: Instruction) -> bool:
    value, depth = freeze.operands[0], rewriter.depth
    if is_well_defined(value, freeze, depth):
        return rewriter.replace(freeze, value)
    if value.is_undefined() and value.type.kind in (types.INTEGER, types.POINTER):
        return rewriter.replace(freeze, constants.zero(value.type))
    if not isinstance(value, Instruction) or value.uses != 1 or value.opcode >= op.PHI:
        return False
    if can_make_poison_without_flags(value):
        return False
    doubtful = [operand for operand in value.operands if not is_well_defined(operand, value, depth)]
    if len(doubtful) > 1:
        return False
    rewriter.drop_promises(value)
    rewriter.place = value
    for operand in doubtful:
        frozen = rewriter.insert(op.FREEZE, operand.type, [operand])
        rewriter.set_operand(value, value.operands.index(operand), frozen)
    return rewriter.replace(freeze, value)
