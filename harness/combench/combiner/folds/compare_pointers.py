"""Comparisons of addresses."""

from combench.combiner.offsets import total_offset
from combench.combiner.rewriter import Rewriter
from combench.facts import pointers
from combench.ir import constants, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value


def compare_addresses(rewriter: Rewriter, compare: Instruction) -> bool:
    left, right = compare.operands[0], compare.operands[1]
    if left.opcode in (op.PTRTOINT, op.INTTOPTR):
        return _before_cast(rewriter, compare, left, right)
    if right.opcode != op.NULL:
        return _by_offsets(rewriter, compare, left, right)
    # An address inside an object is null only if the object's is.
    if not pr.is_equality(compare.predicate) or not left.flags & fl.INBOUNDS:
        return False
    return not pointers.null_is_valid(left, compare.block.function) and rewriter.recompare(
        compare, compare.predicate, left.operands[0], right
    )


def _before_cast(rewriter: Rewriter, compare: Instruction, left: Value, right: Value) -> bool:
    source = left.operands[0]
    pointer = source.type if left.opcode == op.PTRTOINT else left.type
    if pointer.kind != types.POINTER or pointer.address_space:
        return False
    if source.type.size_in_bits != left.type.size_in_bits:
        return False
    if right.opcode == left.opcode and right.operands[0].type is source.type:
        other = right.operands[0]
    elif right.opcode == op.NULL or right.is_integer(0):
        other = constants.zero(source.type)
    else:
        return False
    return rewriter.recompare(compare, compare.predicate, source, other)


def _by_offsets(rewriter: Rewriter, compare: Instruction, left: Value, right: Value) -> bool:
    base, predicate = pointers.common_base(left, right), compare.predicate
    if base is None or pr.is_signed(predicate):
        return False
    first, second = pointers.geps_between(base, left), pointers.geps_between(base, right)
    flags, shared_work = fl.IN_BOUNDS | fl.NUW, 0
    for gep in first + second:
        flags &= gep.flags
        shared_work += len(pointers.scaled_indices(gep)) if gep.uses > 1 else 0
    if not flags & (fl.INBOUNDS | fl.NUW) and not pr.is_equality(predicate):
        return False
    if not flags & fl.NUW:
        predicate = pr.as_signed(predicate)
    if flags and len(first) == len(second) == 1 and _index_alike(left, right):
        return rewriter.recompare(compare, predicate, left.operands[1], right.operands[1])
    if shared_work > 1:
        return False
    type = rewriter.module.types.integer(base.type.index_width)
    offset = total_offset(rewriter, first, type)
    return rewriter.recompare(compare, predicate, offset, total_offset(rewriter, second, type))


def _index_alike(left: Value, right: Value) -> bool:
    return (
        len(left.operands) == len(right.operands) == 2
        and left.source_type is right.source_type
        and left.source_type.size > 0
        and left.operands[1].type.width == right.operands[1].type.width == left.type.index_width
        and left.flags & right.flags & (fl.INBOUNDS | fl.NUW) != 0
    )
