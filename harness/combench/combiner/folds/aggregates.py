"""Fields taken out of aggregates."""

from combench.combiner.rewriter import Rewriter
from combench.facts.aliasing import is_plain
from combench.ir import constants, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.shapes import aggregate_indices
from combench.ir.values import Instruction, Value


def extract_inserted(rewriter: Rewriter, extract: Instruction) -> bool:
    aggregate = extract.operands[0]
    if not isinstance(aggregate, Instruction):
        return False
    if aggregate.opcode == op.LOAD:
        return _load_field(rewriter, extract, aggregate)
    if aggregate.opcode != op.INSERTVALUE:
        return False
    taken = aggregate_indices(extract)
    step: Value = aggregate
    while isinstance(step, Instruction) and step.opcode == op.INSERTVALUE:
        put = aggregate_indices(step)
        if taken == put:
            return rewriter.replace(extract, step.operands[1])
        if taken[: len(put)] == put[: len(taken)]:
            break
        step = step.operands[0]
    return step is not aggregate and rewriter.set_operand(extract, 0, step)


def _load_field(rewriter: Rewriter, extract: Instruction, load: Instruction) -> bool:
    """If one field is all that is used of a load, only that is loaded."""
    if load.uses != 1 or not is_plain(load) or load.type.size == types.UNSIZED:
        return False
    type, offset = load.type, 0
    for index in aggregate_indices(extract):
        is_struct = type.kind == types.STRUCT
        offset += type.offsets[index] if is_struct else index * type.members[0].size
        type = type.members[index if is_struct else 0]
    pointer = load.operands[0]
    distance = constants.integer(rewriter.module.types.integer(pointer.type.index_width), offset)
    alignment = load.alignment | offset
    rewriter.place = load
    field = rewriter.add_bytes(pointer, distance, fl.IN_BOUNDS)
    return rewriter.replace(extract, rewriter.load(type, field, alignment & -alignment))


def rebuilt_aggregate(rewriter: Rewriter, insert: Instruction) -> bool:
    """Putting every field of a struct back in its place gives that struct."""
    missing = set(range(len(insert.type.members))) if insert.type.kind == types.STRUCT else {-1}
    step: Value = insert
    origin: Value | None = None
    while missing:
        if not isinstance(step, Instruction) or step.opcode != op.INSERTVALUE:
            return False
        field, path = step.operands[1], aggregate_indices(step)
        if not isinstance(field, Instruction) or field.opcode != op.EXTRACTVALUE:
            return False
        origin = origin or field.operands[0]
        if field.operands[0] is not origin or aggregate_indices(field) != path:
            return False
        if len(path) > 1 or path[0] not in missing:
            return False
        missing.remove(path[0])
        step = step.operands[0]
    return origin is not None and origin.type is insert.type and rewriter.replace(insert, origin)
