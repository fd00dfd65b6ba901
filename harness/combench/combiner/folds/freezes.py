"""Freezes: dropped where nothing is poison, and otherwise moved toward the source of it."""

from combench.combiner.rewriter import Rewriter
from combench.facts.poison import can_make_poison_without_flags, is_well_defined
from combench.ir import constants, types
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value


def freeze(rewriter: Rewriter, freeze: Instruction) -> bool:
    value, depth = freeze.operands[0], rewriter.depth
    if is_well_defined(value, freeze, depth):
        return rewriter.replace(freeze, value)
    if value.is_undefined() and value.type.kind in (types.INTEGER, types.POINTER):
        return rewriter.replace(freeze, constants.zero(value.type))
    if value.uses > 1:
        return _share(rewriter, freeze, value)
    if not isinstance(value, Instruction) or value.opcode >= op.PHI:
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


def _share(rewriter: Rewriter, freeze: Instruction, value: Value) -> bool:
    """The value's other users take the frozen one, so that all agree on it."""
    if op.is_terminator(value.opcode):
        return False  # LLVM hoists the freeze even so, and sinking then undoes it for ever
    place = freeze.block.function.blocks[0].first
    if isinstance(value, Instruction):
        place = value.block.insertion_point() if value.opcode == op.PHI else value.next
    while place is not None and place.opcode == op.ALLOCA and value not in place.operands:
        place = place.next
    if place is None:
        return False
    if place is not freeze:
        rewriter.move(freeze, place)
    for user in value.newest_users():
        for index, operand in enumerate(user.operands):
            if operand is value and user is not freeze:
                rewriter.set_operand(user, index, freeze)
                rewriter.worklist.push(user)
    return True
