"""Brings GEPs to their canonical form."""

from combench.combiner.offsets import byte_offset, merged_flags, total_offset
from combench.combiner.rewriter import Rewriter
from combench.facts import pointers
from combench.facts.known_bits import is_non_negative
from combench.facts.matching import has_constant
from combench.ir import constants, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value


def idle_gep(rewriter: Rewriter, gep: Instruction) -> bool:
    operands = gep.operands
    if op.POISON in (operands[0].opcode, operands[-1].opcode):
        return rewriter.replace(gep, constants.poison(gep.type))
    for position in range(1, len(operands)):
        if not operands[position].is_integer(0):
            return False
    return rewriter.replace(gep, operands[0])


def resize_indices(rewriter: Rewriter, gep: Instruction) -> bool:
    """An index into an array has the width of an offset."""
    changed, width = False, gep.type.index_width
    for position in range(1, len(gep.operands)):
        index = gep.operands[position]
        if index.type.width == width or _picks_field(gep, position):
            continue
        type = rewriter.module.types.integer(width)
        if index.type.width < width and gep.flags & fl.NUW and gep.flags & fl.NUSW:
            resized = rewriter.build(op.ZEXT, type, [index], fl.NNEG)
        else:
            resized = rewriter.resize(index, type, op.SEXT)
        changed = rewriter.set_operand(gep, position, resized)
    return changed


def _picks_field(gep: Value, position: int) -> bool:
    return position > 1 and pointers.indexed_type(gep, position - 1).kind == types.STRUCT


def gep_to_bytes(rewriter: Rewriter, gep: Instruction) -> bool:
    """For constant indices, and for an index whose own scaling can absorb the element's size."""
    index = gep.operands[-1]
    is_scaled = has_constant(index, op.MUL) or has_constant(index, op.SHL)
    if pointers.has_constant_indices(gep) or (
        is_scaled and index.uses == 1 and len(gep.operands) == 2
    ):
        offset = byte_offset(rewriter, gep)
        return rewriter.replace(gep, rewriter.add_bytes(gep.operands[0], offset, gep.flags))
    return False


def split_gep(rewriter: Rewriter, gep: Instruction) -> bool:
    """Leaves one index to each GEP."""
    operands, flags = gep.operands, gep.flags
    if operands[1].is_integer(0) and gep.source_type.kind == types.ARRAY:
        element = gep.source_type.members[0]
        return rewriter.replace(gep, rewriter.gep(element, [operands[0], *operands[2:]], flags))
    if operands[-1].is_integer(0):
        return rewriter.replace(gep, rewriter.gep(gep.source_type, operands[:-1], flags))
    moving = [at for at in range(1, len(operands)) if not operands[at].is_integer(0)]
    if len(moving) < 2:
        return False
    cut = moving[1]
    front = rewriter.gep(gep.source_type, operands[:cut], flags)
    rest = [front, constants.zero(operands[1].type), *operands[cut:]]
    return rewriter.supersede(gep, rewriter.gep(pointers.indexed_type(gep, cut - 1), rest, flags))


def merge_geps(rewriter: Rewriter, gep: Instruction) -> bool:
    """Adds up constant offsets, even across variable ones."""
    inner = gep.operands[0]
    if not pointers.has_constant_indices(gep):
        return False
    skipped: list[Instruction] = []
    shared = fl.IN_BOUNDS | fl.NUW
    while not pointers.has_constant_indices(inner):
        assert isinstance(inner, Instruction)
        skipped.append(inner)
        shared &= inner.flags
        if inner.uses != 1 or len(skipped) > pointers.MAX_STEPS:
            return False
        inner = inner.operands[0]
        if inner.opcode != op.GETELEMENTPTR:
            return False
    shared &= inner.flags
    base = inner.operands[0]
    if skipped:
        if inner.uses != 1:
            return False
        # Offsets may change places and keep their flags only if none is negative.
        shared = shared if shared & fl.NUW else 0
        rewriter.set_operand(skipped[-1], 0, base)
        for step in skipped:
            rewriter.requalify(step, shared, 0)
        base = skipped[0]
    total = pointers.constant_offset(inner) + pointers.constant_offset(gep)
    offset = constants.integer(rewriter.module.types.integer(gep.type.index_width), total)
    return rewriter.replace(gep, rewriter.add_bytes(base, offset, merged_flags(shared, gep.flags)))


def split_index(rewriter: Rewriter, gep: Instruction) -> bool:
    """An index that is a sum becomes two GEPs, and one that undoes the scaling becomes bytes."""
    base, index = gep.operands[0], gep.operands[1]
    if index.type.width != gep.type.index_width:
        return False
    if _divides_exactly(index, gep.source_type.size):
        return rewriter.supersede(gep, rewriter.add_bytes(base, index.operands[0], gep.flags))
    if index.uses != 1:
        return False
    is_extended = index.opcode == op.SEXT or (index.opcode == op.ZEXT and index.flags != 0)
    total = index.operands[0] if is_extended else index
    if total.opcode != op.ADD and not (total.opcode == op.OR and total.flags):
        return False
    no_wrap = total.flags if total.opcode == op.ADD else fl.NO_WRAP
    first, second = total.operands[0], total.operands[1]
    if is_extended and not (no_wrap & fl.NSW and second.opcode == op.INT and total.uses == 1):
        return False
    flags = 0
    if no_wrap & gep.flags & fl.NUW and not is_extended:
        flags = gep.flags
    elif no_wrap & fl.NSW and _none_negative(rewriter, gep, [second, first]):
        flags = gep.flags & fl.IN_BOUNDS
    for term in (first, second):
        base = rewriter.gep(
            gep.source_type, [base, rewriter.resize(term, index.type, op.SEXT)], flags
        )
    return rewriter.replace(gep, base)


def _divides_exactly(index: Value, size: int) -> bool:
    if not index.flags & fl.EXACT or size <= 1:
        return False
    if op.is_shift(index.opcode):
        return size & (size - 1) == 0 and index.operands[1].is_integer(size.bit_length() - 1)
    return index.operands[1].is_integer(size)


def _none_negative(rewriter: Rewriter, at: Instruction, values: list[Value]) -> bool:
    return all(is_non_negative(value, at, rewriter.depth) for value in values)


def cancel_offsets(rewriter: Rewriter, gep: Instruction) -> bool:
    """An index that takes away what its base added."""
    inner, index = gep.operands[0], gep.operands[1]
    if inner.source_type is not gep.source_type or len(inner.operands) + len(gep.operands) != 4:
        return False
    added = inner.operands[1]
    if index.opcode == op.SUB:
        cancels = index.operands[1] is added
    else:
        cancels = added.opcode == op.INT and index.operands[1].is_integer(-added.number)
    if not cancels or not added.type.width == index.type.width == gep.type.index_width:
        return False
    operands = [inner.operands[0], index.operands[0]]
    return rewriter.replace(gep, rewriter.gep(gep.source_type, operands, 0))


def gep_by_distance(rewriter: Rewriter, gep: Instruction) -> bool:
    """`p + (q - p)` has the address of `q`, which is all that a compare or a cast sees."""
    if len(gep.operands) != 2:
        return False
    end, start = gep.operands[1].operands[0], gep.operands[1].operands[1]
    if end.opcode != op.PTRTOINT or start.opcode != op.PTRTOINT or gep.source_type.size != 1:
        return False
    target = end.operands[0]
    if start.operands[0] is not gep.operands[0] or target.type is not gep.type:
        return False
    if not end.type.width == gep.type.index_width == gep.type.size_in_bits:
        return False
    if pointers.underlying_object(target) is pointers.underlying_object(gep.operands[0]):
        return rewriter.replace(gep, target)
    changed = False
    for user in gep.newest_users():
        while user.opcode in (op.ICMP, op.PTRTOINT) and gep in user.operands:
            changed = rewriter.set_operand(user, user.operands.index(gep), target)
    return changed


def gep_of_choice(rewriter: Rewriter, gep: Instruction) -> bool:
    """A constant offset from either of two constants is one of two constants."""
    choice = gep.operands[0]
    if not pointers.has_constant_indices(gep):
        return False
    if not choice.operands[1].is_constant() or not choice.operands[2].is_constant():
        return False
    arms = [
        rewriter.gep(gep.source_type, [arm, *gep.operands[1:]], gep.flags)
        for arm in choice.operands[1:]
    ]
    return rewriter.rebuild(gep, op.SELECT, [choice.operands[0], *arms])


def gep_flags(rewriter: Rewriter, gep: Instruction) -> bool:
    if not gep.flags & fl.INBOUNDS:
        base, offset = pointers.base_and_offset(gep)
        inner, start = pointers.base_and_offset(gep.operands[0], fl.INBOUNDS)
        extent = pointers.object_size(base)
        if base is inner and start >= 0 and 0 <= offset <= extent:
            return rewriter.add_flags(gep, fl.IN_BOUNDS)
    return (
        gep.flags & (fl.NUSW | fl.NUW) == fl.NUSW
        and _none_negative(rewriter, gep, gep.operands[1:])
        and rewriter.add_flags(gep, fl.NUW)
    )


def pointer_difference(rewriter: Rewriter, sub: Instruction) -> bool:
    """The distance between two addresses with one base is that between their offsets."""
    first, second = sub.operands[0].operands[0], sub.operands[1].operands[0]
    if first.type.index_width != sub.type.width:
        return False
    base = pointers.common_base(first, second)
    if base is None:
        return False
    chains = [pointers.geps_between(base, first), pointers.geps_between(base, second)]
    if sum(len(pointers.scaled_indices(gep)) for gep in chains[0] + chains[1] if gep.uses > 1) > 1:
        return False
    minuend = total_offset(rewriter, chains[0], sub.type)
    if not chains[1]:
        return rewriter.replace(sub, minuend)
    subtrahend = total_offset(rewriter, chains[1], sub.type)
    in_bounds = all(gep.flags & fl.INBOUNDS for gep in chains[0] + chains[1])
    return rewriter.replace(sub, rewriter.binary(op.SUB, minuend, subtrahend, fl.NSW * in_bounds))
