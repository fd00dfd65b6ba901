"""Loads whose value is at hand, or that are better made in another way."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts import pointers
from combench.facts.aliasing import (
    ALIASING_KINDS,
    is_plain,
    is_same_address,
)
from combench.ir import constants, effects, types
from combench.ir import opcodes as op
from combench.ir.types import Type
from combench.ir.values import Instruction, Value

LOOKBACK: Final = 6
_POISONING: Final = ("range", "nonnull", "align", "nofpclass")


def forward_to_load(rewriter: Rewriter, load: Instruction) -> bool:
    """Takes the value from a load, store or `memset` of the same address just before."""
    if not is_plain(load):
        return False
    pointer, earlier = load.operands[0], load.previous
    for _ in range(LOOKBACK):
        if earlier is None:
            return False
        opcode = earlier.opcode
        value: Value | None = None
        if opcode in (op.LOAD, op.STORE):
            other = earlier.operands[-1]
            if other.opcode == pointer.opcode and is_same_address(other, pointer):
                value = _accessed(earlier, load.type)
        elif opcode == op.CALL and earlier.intrinsic() == "memset":
            value = _filled(earlier, load)
        if value is not None:
            return not _is_clobbered(rewriter, earlier, load) and _reuse(rewriter, load, value)
        earlier = earlier.previous
    return False


def _accessed(access: Instruction, type: Type) -> Value | None:
    value = access if access.opcode == op.LOAD else access.operands[0]
    if value.type is type or _cast_between(value.type, type) is not None:
        return value
    is_low_part = value.opcode == op.INT and not type.table.layout.big_endian
    if is_low_part and type.kind == value.type.kind == types.INTEGER and type.width % 8 == 0:
        fits = type.width < value.type.width
        return constants.integer(type, value.number) if fits else None
    return None


def _cast_between(source: Type, target: Type) -> int | None:
    """The cast that keeps every bit."""
    if source.size_in_bits != target.size_in_bits or source.address_space or target.address_space:
        return None
    if source.kind == types.POINTER:
        return op.PTRTOINT if target.kind == types.INTEGER else None
    if target.kind == types.POINTER:
        return op.INTTOPTR if source.kind == types.INTEGER else None
    return op.BITCAST if _is_numeric(source) and _is_numeric(target) else None


def _is_numeric(type: Type) -> bool:
    scalar = type.members[0] if type.kind == types.VECTOR else type
    return scalar.kind in (types.INTEGER, types.FLOAT) and not type.scalable


def _filled(memset: Instruction, load: Instruction) -> Value | None:
    target, byte, length = memset.operands[0], memset.operands[1], memset.operands[2]
    if byte.opcode != op.INT or length.opcode != op.INT or load.type.size_in_bits % 8:
        return None
    base, start = pointers.base_and_offset(target)
    own_base, offset = pointers.base_and_offset(load.operands[0])
    size = load.type.store_size
    if base is not own_base or size <= 0 or not start <= offset <= start + length.number - size:
        return None
    return constants.from_bits(load.type, int.from_bytes(bytes([byte.number & 255]) * size, "big"))


def _is_clobbered(rewriter: Rewriter, earlier: Instruction, load: Instruction) -> bool:
    step = earlier.next
    while step is not None and step is not load:
        if step.effects & effects.WRITES and rewriter.aliasing.may_clobber(step, load):
            return True
        step = step.next
    return False


def _reuse(rewriter: Rewriter, load: Instruction, value: Value) -> bool:
    # What the earlier load promises on pain of poison, this one may not have promised.
    if isinstance(value, Instruction) and value.opcode == op.LOAD and not value.promises.noundef:
        own, other = value.attachments, load.attachments
        if own.text != other.text and any(own.get(k) not in ("", other.get(k)) for k in _POISONING):
            rewriter.set_attachments(value, own.only(ALIASING_KINDS))
    cast = None if value.type is load.type else _cast_between(value.type, load.type)
    return rewriter.replace(
        load, value if cast is None else rewriter.build(cast, load.type, [value])
    )


def load_as_used(rewriter: Rewriter, load: Instruction) -> bool:
    """A load that is only bitcast loads the other type."""
    cast = load.first_user()
    if not is_plain(load) or _cast_between(load.type, cast.type) != op.BITCAST:
        return False
    retyped = rewriter.load(cast.type, load.operands[0], load.alignment)
    retyped.attachments = load.attachments.only(ALIASING_KINDS)
    rewriter.replace(cast, retyped)
    return rewriter.erase(cast)


def load_of_select(rewriter: Rewriter, load: Instruction) -> bool:
    choice = load.operands[0]
    if choice.uses != 1 or not is_plain(load):
        return False
    condition, arms = choice.operands[0], choice.operands[1:]
    size, alignment = load.type.store_size, load.alignment
    if load.type.kind != types.VECTOR and all(
        pointers.is_safe_to_load(arm, size, alignment, load) for arm in arms
    ):
        values: list[Value] = [rewriter.load(load.type, arm, alignment) for arm in arms]
        return rewriter.supersede(load, rewriter.build(op.SELECT, load.type, [condition, *values]))
    if pointers.null_is_valid(choice, load.block.function):
        return False
    for index, arm in enumerate(arms):
        if arm.opcode == op.NULL:
            return rewriter.set_operand(load, 0, arms[1 - index])
    return False
