"""What a pointer is based on, how far from its base it lies, and what it may touch."""

from typing import Final

from combench.facts.conditions import assumed_attribute
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import types
from combench.ir.integers import wrap
from combench.ir.types import UNSIZED, Type
from combench.ir.values import Function, Instruction, Value

MAX_STEPS: Final = 10  # GEPs to look through, so that a long chain costs no more than a short one
_MAX_ALIGNMENT: Final = 1 << 32


def is_gep(value: Value) -> bool:
    return value.opcode in (op.GETELEMENTPTR, op.CONSTANT_GEP)


def has_constant_indices(gep: Value) -> bool:
    operands = gep.operands
    if len(operands) == 2:
        return operands[1].opcode == op.INT
    return all(index.opcode == op.INT for index in operands[1:])


def constant_offset(gep: Value) -> int:
    """The bytes that a GEP's constant indices add."""
    type, operands = gep.source_type, gep.operands
    offset = operands[1].number * type.size if len(operands) > 1 else 0
    for position in range(2, len(operands)):
        index = operands[position].number
        if type.kind == types.STRUCT:
            offset += type.offsets[index]
            type = type.members[index]
        else:
            type = type.members[0]
            offset += index * type.size
    return wrap(offset, gep.type.index_width)


def indexed_type(gep: Value, position: int) -> Type:
    """The type whose elements or fields the operand at `position` selects one of."""
    type = gep.source_type
    for earlier in range(2, position + 1):
        type = type.members[gep.operands[earlier].number if type.kind == types.STRUCT else 0]
    return type


def scaled_indices(gep: Value) -> list[tuple[Value, int]]:
    """Each index that is no constant, with the bytes that one step of it adds."""
    return [
        (gep.operands[position], indexed_type(gep, position).size)
        for position in range(1, len(gep.operands))
        if gep.operands[position].opcode != op.INT
    ]


def base_and_offset(pointer: Value, required_flags: int = 0) -> tuple[Value, int]:
    """`pointer` as a base plus constant bytes, through GEPs that have `required_flags`."""
    offset = 0
    for _ in range(MAX_STEPS):
        if not is_gep(pointer) or not has_constant_indices(pointer):
            break
        if pointer.flags & required_flags != required_flags:
            break
        offset += constant_offset(pointer)
        pointer = pointer.operands[0]
    return pointer, wrap(offset, pointer.type.index_width) if offset else 0


def underlying_object(pointer: Value) -> Value:
    for _ in range(MAX_STEPS):
        if not is_gep(pointer):
            break
        pointer = pointer.operands[0]
    return pointer


def common_base(first: Value, second: Value) -> Value | None:
    """The nearest pointer from which both are reached by GEPs."""
    bases = [first]
    while is_gep(bases[-1]) and len(bases) < MAX_STEPS:
        bases.append(bases[-1].operands[0])
    for _ in range(MAX_STEPS):
        if second in bases:
            return second
        if not is_gep(second):
            break
        second = second.operands[0]
    return None


def geps_between(base: Value, pointer: Value) -> list[Value]:
    """The GEPs that lead from `base` to `pointer`, in that order."""
    chain: list[Value] = []
    while pointer is not base:
        chain.append(pointer)
        pointer = pointer.operands[0]
    chain.reverse()
    return chain


def object_size(pointer: Value) -> int:
    """The size of the alloca or global variable that `pointer` is, or `UNSIZED`."""
    if pointer.opcode == op.ALLOCA:
        count, size = pointer.operands[0], pointer.source_type.size
        is_fixed = count.opcode == op.INT and count.number >= 0 and size != UNSIZED
        return count.number * size if is_fixed else UNSIZED
    symbol = pointer.symbol
    if symbol is None or symbol.value_type is None or symbol.may_be_null():
        return UNSIZED
    return symbol.value_type.size


def null_is_valid(pointer: Value, function: Function) -> bool:
    return pointer.type.address_space != 0 or "null_pointer_is_valid" in function.behaviour.names


def known_alignment(pointer: Value, at: Instruction, depth: int) -> int:
    alignment = pointer.promises.alignment
    if isinstance(pointer, Instruction) and pointer.opcode == op.ALLOCA:
        alignment = pointer.alignment
    elif pointer.symbol is not None:
        alignment = pointer.symbol.alignment
    elif pointer.opcode == op.NULL:
        alignment = _MAX_ALIGNMENT
    elif is_gep(pointer) and depth > 0:
        alignment = known_alignment(pointer.operands[0], at, depth - 1)
        if alignment > 1:
            steps = alignment | constant_offset(pointer)
            for _, scale in scaled_indices(pointer):
                steps |= scale
            alignment = steps & -steps
    elif pointer.opcode == op.SELECT and depth > 0:
        first = known_alignment(pointer.operands[1], at, depth - 1)
        alignment = min(first, known_alignment(pointer.operands[2], at, depth - 1))
    if pointer.conditions is not None:
        bundle = assumed_attribute(pointer, '"align"', at)
        if bundle is not None and len(bundle) == 2 and bundle[1].opcode == op.INT:
            assumed = bundle[1].number
            if assumed & (assumed - 1) == 0:
                alignment = max(alignment, min(assumed, _MAX_ALIGNMENT))
    return alignment


def is_safe_to_load(pointer: Value, size: int, alignment: int, at: Instruction) -> bool:
    base, offset = base_and_offset(pointer, fl.INBOUNDS)
    extent = max(object_size(base), base.promises.dereferenceable)
    return (
        size != UNSIZED
        and 0 <= offset <= extent - size
        and known_alignment(pointer, at, MAX_STEPS) >= alignment
    )
