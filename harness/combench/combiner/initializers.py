"""Reads from the content of constant globals."""

from bisect import bisect_right

from combench.facts.pointers import base_and_offset, underlying_object
from combench.ir import constants, types
from combench.ir import opcodes as op
from combench.ir.cursor import Cursor
from combench.ir.module import Module, unescape
from combench.ir.types import UNSIZED, Type
from combench.ir.values import Value


class Initializers:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._contents: dict[Value, Value | None] = {}
        self._strings: dict[Value, bytes] = {}
        self._columns: dict[tuple[Value, int, int, Type], list[int]] = {}

    def content(self, pointer: Value) -> Value | None:
        """The initializer of the global that `pointer` is, if nothing can change it."""
        symbol = pointer.symbol
        if symbol is None or symbol.value_type is None:
            return None
        if pointer not in self._contents:
            self._contents[pointer] = None
            if symbol.has_fixed_content():
                cursor = Cursor(symbol.initializer)
                self._contents[pointer] = self._module.constants.read(cursor, symbol.value_type)
        return self._contents[pointer]

    def load(self, pointer: Value, type: Type) -> Value | None:
        whole = self.content(underlying_object(pointer))
        if whole is None or type.size == UNSIZED:
            return None
        if constants.is_uniform(whole) and type.kind != types.OTHER:
            return constants.filled_like(whole, type)
        base, offset = base_and_offset(pointer)
        if base.symbol is None or not 0 <= offset <= whole.type.size - type.store_size:
            return None
        return self._at(whole, offset, type)

    def column(self, gep: Value, start: int, type: Type, limit: int) -> list[int]:
        """The integer `start` bytes into each element that a GEP of a constant table can reach.

        Empty if any is unknown, or if there are more than `limit`.
        """
        table, offset = base_and_offset(gep.operands[0])
        whole, stride = self.content(table), gep.source_type.size
        offset += start
        if whole is None or not 0 <= offset < stride or whole.type.size > limit * stride:
            return []
        key = (table, offset, stride, type)
        if key not in self._columns:
            places = range(offset, whole.type.size - type.store_size + 1, stride)
            entries = [self._at(whole, place, type) for place in places]
            numbers = [e.number for e in entries if e is not None and e.opcode == op.INT]
            self._columns[key] = numbers if len(numbers) == len(entries) else []
        return self._columns[key]

    def _at(self, whole: Value, offset: int, type: Type) -> Value | None:
        return self._typed_at(whole, offset, type) or self._from_bytes(whole, offset, type)

    def text_at(self, pointer: Value) -> bytes | None:
        """The bytes from `pointer` to the end of the constant array of bytes that it is in."""
        base, offset = base_and_offset(pointer)
        whole = self.content(base)
        if whole is None or whole.type.kind != types.ARRAY or whole.type.members[0].width != 8:
            return None
        return self._bytes(whole, offset, whole.type.size) if offset >= 0 else None

    def _member_at(self, aggregate: Value, offset: int) -> tuple[Value | None, int]:
        """The element or field that starts last at or before `offset`, with its own offset."""
        type, members = aggregate.type, self._module.constants.members(aggregate)
        if not members or type.kind == types.VECTOR:
            return None, 0
        if type.kind == types.STRUCT:
            index = bisect_right(type.offsets, offset) - 1
            return members[index], type.offsets[index]
        index = min(offset // max(1, members[0].type.size), len(members) - 1)
        return members[index], index * members[0].type.size

    def _typed_at(self, whole: Value, offset: int, type: Type) -> Value | None:
        part: Value | None = whole
        while part is not None and (offset or part.type is not type):
            if offset + type.store_size <= part.type.store_size and constants.is_uniform(part):
                return None if type.kind == types.OTHER else constants.filled_like(part, type)
            part, start = self._member_at(part, offset)
            offset -= start
        return part

    def _from_bytes(self, whole: Value, offset: int, type: Type) -> Value | None:
        found = self._bytes(whole, offset, offset + type.store_size)
        if found is None or type.size_in_bits % 8:
            return None
        is_big = self._module.types.layout.big_endian
        return constants.from_bits(type, int.from_bytes(found, "big" if is_big else "little"))

    def _bytes(self, part: Value, start: int, end: int) -> bytes | None:
        """The bytes of `part` from `start` up to `end`. None if padding or an address is there."""
        type = part.type
        if end > type.store_size or start > end:
            return None
        if constants.is_uniform(part) or part.opcode == op.NULL:
            return bytes(end - start)
        if part.text.startswith('c"'):
            if part not in self._strings:
                self._strings[part] = unescape(part.text[1:])
            return self._strings[part][start:end]
        if part.opcode in (op.INT, op.FLOAT) and type.kind != types.VECTOR:
            if type.size_in_bits % 8:
                return None
            is_big = self._module.types.layout.big_endian
            spelled = constants.to_bits(part).to_bytes(
                type.store_size, "big" if is_big else "little"
            )
            return spelled[start:end]
        found = b""
        while start < end:
            member, origin = self._member_at(part, start)
            if member is None or start >= origin + member.type.store_size:
                return None
            stop = min(end, origin + member.type.store_size)
            piece = self._bytes(member, start - origin, stop - origin)
            if piece is None:
                return None
            found, start = found + piece, stop
        return found
