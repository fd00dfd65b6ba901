"""Types, interned for each module so that `is` compares them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from combench.ir.integers import MAX_WIDTH
from combench.ir.layout import DataLayout

if TYPE_CHECKING:
    from combench.ir.values import Value

INTEGER: Final = 0
FLOAT: Final = 1
POINTER: Final = 2
VECTOR: Final = 3
ARRAY: Final = 4
STRUCT: Final = 5
OTHER: Final = 6

UNSIZED: Final = -1

FLOAT_WIDTHS: Final = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "x86_fp80": 80,
    "fp128": 128,
    "ppc_fp128": 128,
}


class Type:
    def __init__(self, table: TypeTable, kind: int, text: str) -> None:
        self.table = table
        self.kind = kind
        self.text = text
        # The width of an integer or of a vector's integer lanes; 0 for every other type.
        self.width = 0
        self.signed_min = 0
        self.signed_max = 0
        # A pointer's offsets have this width.
        self.index_width = 0
        self.address_space = 0
        # A struct's fields, or the one element type of an array or vector.
        self.members: list[Type] = []
        self.offsets: list[int] = []
        self.packed = False
        self.count = 0
        self.scalable = False
        self.size_in_bits = UNSIZED
        self.store_size = UNSIZED
        self.size = UNSIZED  # with padding: the step between the elements of an array
        self.alignment = 1
        self.integers: dict[int, Value] = {}
        self.constants: dict[str, Value] = {}

    def __repr__(self) -> str:
        return self.text

    def set_size(self, bits: int, alignment: int) -> None:
        self.size_in_bits = bits
        self.store_size = (bits + 7) // 8
        self.size = _align(self.store_size, alignment)
        self.alignment = alignment

    def set_width(self, width: int) -> None:
        if 0 < width <= MAX_WIDTH:
            self.width = width
            self.signed_min = -1 << (width - 1)
            self.signed_max = ~self.signed_min

    def with_width(self, width: int) -> Type:
        """The integer type of this shape: a vector stays a vector of as many lanes."""
        scalar = self.table.integer(width)
        return (
            self.table.vector(scalar, self.count, self.scalable) if self.kind == VECTOR else scalar
        )


class TypeTable:
    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        self.by_text: dict[str, Type] = {}
        self._integers: dict[int, Type] = {}
        self.void = self.other("void")

    def _add(self, kind: int, text: str) -> Type:
        self.by_text[text] = added = Type(self, kind, text)
        return added

    def other(self, text: str) -> Type:
        return self.by_text.get(text) or self._add(OTHER, text)

    def integer(self, width: int) -> Type:
        found = self._integers.get(width)
        if found is None:
            found = self._add(INTEGER if width <= MAX_WIDTH else OTHER, f"i{width}")
            found.set_width(width)
            found.set_size(width, self.layout.integer_alignment(width))
            self._integers[width] = found
        return found

    def floating(self, text: str) -> Type:
        found = self.by_text.get(text)
        if found is None:
            found = self._add(FLOAT, text)
            found.set_size(FLOAT_WIDTHS[text], self.layout.float_alignment(FLOAT_WIDTHS[text]))
        return found

    def pointer(self, address_space: int) -> Type:
        text = f"ptr addrspace({address_space})" if address_space else "ptr"
        found = self.by_text.get(text)
        if found is None:
            found = self._add(POINTER, text)
            bits, alignment, found.index_width = self.layout.pointer(address_space)
            found.address_space = address_space
            found.set_size(bits, alignment)
        return found

    def vector(self, element: Type, count: int, scalable: bool) -> Type:
        text = f"<{'vscale x ' if scalable else ''}{count} x {element.text}>"
        found = self.by_text.get(text)
        if found is None:
            found = self._add(VECTOR, text)
            found.members, found.count, found.scalable = [element], count, scalable
            found.set_width(element.width)
            if not scalable and element.size != UNSIZED:
                bits = element.size_in_bits * count
                found.set_size(bits, self.layout.vector_alignment(bits))
        return found

    def array(self, element: Type, count: int) -> Type:
        text = f"[{count} x {element.text}]"
        found = self.by_text.get(text)
        if found is None:
            found = self._add(ARRAY, text)
            found.members, found.count = [element], count
            if element.size != UNSIZED:
                found.set_size(8 * element.size * count, element.alignment)
        return found

    def struct(self, fields: list[Type], packed: bool, name: str = "") -> Type:
        body = "{ " + ", ".join([field.text for field in fields]) + " }" if fields else "{}"
        text = name or (f"<{body}>" if packed else body)
        found = self.by_text.get(text)
        if found is None:
            found = self._add(STRUCT, text)
            found.members, found.packed = fields, packed
            if all(field.size != UNSIZED for field in fields):
                self._lay_out(found)
        return found

    def _lay_out(self, struct: Type) -> None:
        end, alignment, packed = 0, 1, struct.packed
        for field in struct.members:
            if not packed:
                end = _align(end, field.alignment)
                alignment = max(alignment, field.alignment)
            struct.offsets.append(end)
            end += field.size
        outer_alignment = 1 if packed else max(alignment, self.layout.aggregate_alignment)
        struct.set_size(8 * _align(end, alignment), outer_alignment)


def _align(offset: int, alignment: int) -> int:
    return (offset + alignment - 1) // alignment * alignment
