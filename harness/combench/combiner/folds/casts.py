"""Casts that the rule language cannot speak of: of pointers, of bit patterns and of bit tests."""

from combench.combiner.offsets import byte_offset
from combench.combiner.rewriter import Rewriter
from combench.facts.known_bits import known_bits
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir import types
from combench.ir.integers import is_power_of_two, log2
from combench.ir.values import Instruction, Value


def pointer_cast(rewriter: Rewriter, cast: Instruction) -> bool:
    """The integer side gets the pointer's width, and a cast there and back goes."""
    source = cast.operands[0]
    to_pointer = cast.opcode == op.INTTOPTR
    pointer, integer = (cast.type, source.type) if to_pointer else (source.type, cast.type)
    if pointer.kind != types.POINTER or pointer.address_space or not integer.width:
        return False
    natural = rewriter.module.types.integer(pointer.size_in_bits)
    if integer is not natural:
        if to_pointer:
            return rewriter.rebuild(cast, op.INTTOPTR, [rewriter.resize(source, natural, op.ZEXT)])
        whole = rewriter.build(op.PTRTOINT, natural, [source])
        return rewriter.rebuild(
            cast, op.TRUNC if integer.width < natural.width else op.ZEXT, [whole]
        )
    if source.opcode in (op.PTRTOINT, op.INTTOPTR) and source.operands[0].type is cast.type:
        return rewriter.replace(cast, source.operands[0])
    is_own_gep = source.opcode == op.GETELEMENTPTR and source.uses == 1
    return is_own_gep and pointer.index_width == natural.width and _as_sum(rewriter, cast, source)


def _as_sum(rewriter: Rewriter, cast: Instruction, gep: Value) -> bool:
    base = gep.operands[0]
    if base.opcode == op.NULL:
        return rewriter.replace(cast, byte_offset(rewriter, gep))
    if base.opcode != op.INTTOPTR or base.uses != 1 or base.operands[0].type is not cast.type:
        return False
    terms = [base.operands[0], byte_offset(rewriter, gep)]
    return rewriter.rebuild(cast, op.ADD, terms, gep.flags & fl.NUW)


def redundant_bitcast(rewriter: Rewriter, cast: Instruction) -> bool:
    source = cast.operands[0]
    if source.type is cast.type:
        return rewriter.replace(cast, source)
    if source.opcode != op.BITCAST or types.OTHER in (source.type.kind, cast.type.kind):
        return False
    return rewriter.rebuild(cast, op.BITCAST, [source.operands[0]])


def extend_bit_test(rewriter: Rewriter, zext: Instruction) -> bool:
    """Testing the one bit that can be set is shifting it down."""
    test = zext.operands[0]
    if not pr.is_equality(test.predicate):
        return False
    tested, width = test.operands[0], test.operands[0].type.width
    if not test.operands[1].is_integer(0):
        return False
    possible = ~known_bits(tested, zext, rewriter.depth)[0]
    position = log2(possible, width)
    if not is_power_of_two(possible, width) or position + 1 == zext.type.width:
        return False
    if tested.type is not zext.type and test.predicate == pr.EQ and position > 0:
        return False
    bit = rewriter.with_constant(op.LSHR, tested, position) if position else tested
    if test.predicate == pr.EQ:
        bit = rewriter.with_constant(op.XOR, bit, 1)
    return rewriter.replace(zext, rewriter.resize(bit, zext.type, op.ZEXT))
