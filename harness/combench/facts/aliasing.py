"""Whether two accesses can touch the same memory."""

from typing import Final

from combench.facts import pointers
from combench.facts.type_aliasing import TypeAliasing
from combench.ir import effects, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.metadata import Nodes
from combench.ir.symbols import CallSite
from combench.ir.types import UNSIZED
from combench.ir.values import Instruction, Value

MEMORY_INTRINSICS: Final = ("memcpy", "memmove", "memset")
# The metadata that speaks of an access, whatever value it moves.
ALIASING_KINDS: Final = ("tbaa", "alias.scope", "noalias")

_MAX_USES_TO_EXPLORE: Final = 100


def address(access: Instruction) -> Value:
    """The pointer that a load or store goes through."""
    return access.operands[-1]


def accessed_type(access: Instruction) -> types.Type:
    return access.type if access.opcode == op.LOAD else access.operands[0].type


def is_plain(access: Instruction) -> bool:
    return not access.flags & (fl.VOLATILE | fl.ATOMIC)


def is_same_address(first: Value, second: Value) -> bool:
    """Whether two pointers are one value, or are worked out in the same way."""
    if first is second:
        return True
    if first.opcode != op.GETELEMENTPTR or second.opcode != op.GETELEMENTPTR:
        return False
    one, other = first.operands, second.operands
    return (
        one[0] is other[0]
        and one[-1] is other[-1]
        and first.source_type is second.source_type
        and one == other
    )


class Aliasing:
    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self._by_type = TypeAliasing(nodes)

    def may_clobber(self, writer: Instruction, load: Instruction) -> bool:
        """Whether `writer` may change what `load` reads."""
        if not writer.effects & effects.WRITES or writer.intrinsic() in _ONLY_MARKERS:
            return False
        if writer.flags & fl.ATOMIC or (writer.call is None and writer.opcode != op.STORE):
            return True
        if self._in_other_scope(writer, load) or self._in_other_scope(load, writer):
            return False
        if not self._by_type.may_alias(
            writer.attachments.get("tbaa"), load.attachments.get("tbaa")
        ):
            return False
        pointer, size = address(load), load.type.store_size
        if writer.call is not None:
            return _call_may_write(writer, writer.call, pointer, size)
        return may_overlap(address(writer), accessed_type(writer).store_size, pointer, size)

    def _in_other_scope(self, first: Instruction, second: Instruction) -> bool:
        """Whether, in some domain, `second` is `!noalias` with every scope of `first`."""
        scopes = self._nodes.elements(first.attachments.get("alias.scope"))
        if not scopes:
            return False
        excluded = self._nodes.elements(second.attachments.get("noalias"))
        domains = {self._domain(scope) for scope in scopes}
        return bool(domains - {self._domain(scope) for scope in scopes if scope not in excluded})

    def _domain(self, scope: str) -> str:
        return "".join(self._nodes.elements(scope)[1:2])


_ONLY_MARKERS: Final = ("assume", "experimental.noalias.scope.decl")


def _call_may_write(writer: Instruction, call: CallSite, pointer: Value, size: int) -> bool:
    base = pointers.underlying_object(pointer)
    if base.symbol is not None and base.symbol.is_constant():
        return False
    if call.intrinsic in MEMORY_INTRINSICS:
        length = writer.operands[2]
        written = length.number if length.opcode == op.INT and length.number >= 0 else UNSIZED
        return may_overlap(writer.operands[0], written, pointer, size)
    if call.bundles or call.intrinsic == "stackrestore" or call.has("returns_twice"):
        return True
    site, callee = call.behaviour, call.callee_behaviour()
    if site.other_access & callee.other_access & effects.WRITES and not is_private(base):
        return True
    if not site.argument_access & callee.argument_access & effects.WRITES:
        return False
    for index in range(len(call.arguments)):
        argument = writer.operands[index]
        if argument.type.kind == types.VECTOR and not argument.type.width:
            return True
        writable = argument.type.kind == types.POINTER and not call.argument_has(index, "readonly")
        if writable and may_overlap(argument, UNSIZED, pointer, size):
            return True
    return False


def may_overlap(first: Value, first_size: int, second: Value, second_size: int) -> bool:
    """A size of `UNSIZED` reaches any distance, in either direction."""
    first_base, first_offset = pointers.base_and_offset(first)
    second_base, second_offset = pointers.base_and_offset(second)
    if first_base is second_base:
        if UNSIZED in (first_size, second_size):
            return True
        return -first_size < first_offset - second_offset < second_size
    first_object = pointers.underlying_object(first_base)
    second_object = pointers.underlying_object(second_base)
    if first_object is second_object:
        return True
    if _is_too_small(first_object, second, second_size) or _is_too_small(
        second_object, first, first_size
    ):
        return False
    return not (_is_apart(first_object, second_object) or _is_apart(second_object, first_object))


def _is_too_small(base: Value, pointer: Value, size: int) -> bool:
    """Whether an access lies further into its object than the object `base` extends."""
    extent = pointers.object_size(base)
    symbol = base.symbol
    if UNSIZED in (extent, size) or (
        symbol is not None and (not symbol.initializer or symbol.is_interposable())
    ):
        return False
    return max(0, pointers.base_and_offset(pointer, fl.INBOUNDS)[1]) + size > extent


def _is_apart(first: Value, second: Value) -> bool:
    if first.opcode == op.ALLOCA or first.promises.noalias:
        if second.opcode in (op.ARGUMENT, op.GLOBAL) or _is_identified(second):
            return True
        return second.opcode in (op.LOAD, op.INTTOPTR) and is_private(first)
    return _is_identified(first) and _is_identified(second)


def _is_identified(base: Value) -> bool:
    if base.symbol is not None:
        return base.symbol.is_object()
    return base.opcode == op.ALLOCA or base.promises.noalias


def is_private(base: Value) -> bool:
    """Whether `base` is memory of this function whose address nothing has kept or seen."""
    if base.opcode != op.ALLOCA and not (base.opcode == op.CALL and base.promises.noalias):
        return False
    pending, budget = [base], _MAX_USES_TO_EXPLORE
    while pending:
        pointer = pending.pop()
        budget -= pointer.uses
        if budget < 0:
            return False
        for user in pointer.users:
            if user.opcode == op.GETELEMENTPTR:
                pending.append(user)
            elif _captures(user, pointer):
                return False
    return True


def _captures(user: Instruction, pointer: Value) -> bool:
    if user.opcode in (op.LOAD, op.STORE):
        is_stored = user.opcode == op.STORE and user.operands[0] is pointer
        return is_stored or user.flags & fl.VOLATILE != 0
    call = user.call
    if call is None:
        return True
    for index, operand in enumerate(user.operands):
        if operand is pointer and not (index < len(call.arguments) and _keeps_nothing(call, index)):
            return True
    return False


def _keeps_nothing(call: CallSite, index: int) -> bool:
    stated = (call.arguments[index].names, call.declared(index).names)
    return any(names.get("captures") == "none" for names in stated)
