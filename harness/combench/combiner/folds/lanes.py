"""Instructions that take, set and shuffle the lanes of a vector."""

from combench.combiner.rewriter import Rewriter
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.integers import unsigned
from combench.ir.shapes import OPERAND_HOLE
from combench.ir.types import Type
from combench.ir.values import Instruction, Value


def widen_lane_index(rewriter: Rewriter, instruction: Instruction) -> bool:
    """A constant lane is an `i64`."""
    index, wide = instruction.operands[-1], rewriter.module.types.integer(64)
    lane = constants.integer(wide, unsigned(index.number, index.type.width))
    rewriter.set_operand(instruction, len(instruction.operands) - 1, lane)
    return rewriter.set_template(instruction, _template(instruction.opcode, instruction.operands))


def _template(opcode: int, operands: list[Value]) -> str:
    listed = ", ".join([f"{operand.type.text} {OPERAND_HOLE}" for operand in operands])
    return f"{op.NAMES[opcode]} {listed}"


def known_lane(rewriter: Rewriter, extract: Instruction) -> bool:
    vector, index = extract.operands[0], extract.operands[1]
    if not 0 <= index.number < vector.type.count:
        return False
    if vector.opcode == op.INT:
        return rewriter.replace(extract, constants.integer(extract.type, vector.number))
    if vector.opcode != op.INSERTELEMENT or vector.operands[2].opcode != op.INT:
        return False
    written = vector.operands[2]
    if unsigned(written.number, written.type.width) == index.number:
        return rewriter.replace(extract, vector.operands[1])
    return rewriter.set_operand(extract, 0, vector.operands[0])


def splat_from_inserts(rewriter: Rewriter, insert: Instruction) -> bool:
    """One value put into every lane in turn is put into the first and shuffled."""
    scalar, type = insert.operands[1], insert.type
    if (
        type.scalable
        or type.count < 2
        or (insert.uses == 1 and insert.first_user().opcode == op.INSERTELEMENT)
    ):
        return False
    lanes: set[int] = set()
    step: Value = insert
    while step.opcode == op.INSERTELEMENT and step.operands[1] is scalar:
        if step.operands[2].opcode != op.INT or (step is not insert and step.uses > 1):
            return False
        lanes.add(step.operands[2].number)
        step = step.operands[0]
    if lanes != set(range(type.count)):
        return False
    table, nothing = rewriter.module.types, constants.poison(type)
    first = _make(
        rewriter, op.INSERTELEMENT, type, [nothing, scalar, constants.zero(table.integer(64))]
    )
    mask = constants.zero(table.vector(table.integer(32), type.count, False))
    return rewriter.supersede(
        insert, _make(rewriter, op.SHUFFLEVECTOR, type, [first, nothing, mask])
    )


def _make(rewriter: Rewriter, opcode: int, type: Type, operands: list[Value]) -> Instruction:
    made = rewriter.insert(opcode, type, operands)
    made.detail = _template(opcode, operands)
    return made


def unused_shuffle_input(rewriter: Rewriter, shuffle: Instruction) -> bool:
    """A second input from which no lane is taken is poison."""
    second, mask = shuffle.operands[1], shuffle.operands[2]
    if second.opcode == op.POISON or second.type.scalable:
        return False
    lanes = rewriter.module.constants.members(mask) or [mask]
    return all(
        lane.opcode == op.POISON or (lane.opcode == op.INT and lane.number < second.type.count)
        for lane in lanes
    ) and rewriter.set_operand(shuffle, 1, constants.poison(second.type))
