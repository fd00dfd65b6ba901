"""Reads types."""

from typing import Final

from combench.errors import InputError
from combench.ir.cursor import Cursor
from combench.ir.types import FLOAT_WIDTHS, Type, TypeTable

MAX_NESTING: Final = 200

_UNSIZED_TYPES: Final = ("void", "label", "metadata", "token", "x86_amx")


def starts_type(token: str) -> bool:
    return (
        token in ("ptr", "[", "{", "<", "target")
        or (token.startswith("i") and token[1:].isdigit())
        or (token.startswith("%") and token != "%")
        or token in FLOAT_WIDTHS
        or token in _UNSIZED_TYPES
    )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"a type or constant is nested more than {MAX_NESTING} levels deep")


class TypeReader:
    def __init__(self, table: TypeTable) -> None:
        self.table = table
        self.definitions: dict[str, str] = {}  # `%name` to its body

    def read(self, cursor: Cursor, depth: int = 0) -> Type:
        check_nesting(depth)
        table, start = self.table, cursor.position
        if not starts_type(cursor.token):
            raise cursor.error("a type")
        if cursor.at("{") or cursor.at("<{"):
            return self._struct(cursor, "", depth)
        token = cursor.take()
        if token == "ptr":
            return table.pointer(read_address_space(cursor))
        known = table.by_text.get(token)
        if known is not None:
            return known
        if token in ("[", "<"):
            return self._sequence(cursor, token == "<", depth)
        if token.startswith("%"):
            body = self.definitions.get(token, "opaque")
            if body == "opaque":
                return table.other(token)
            return self._struct(Cursor(body), token, depth)
        if token in FLOAT_WIDTHS:
            return table.floating(token)
        if token.startswith("i"):
            return table.integer(int(token[1:]))
        if token == "target":
            cursor.skip_group()
        return table.other(cursor.since(start))

    def _sequence(self, cursor: Cursor, is_vector: bool, depth: int) -> Type:
        scalable = cursor.accept("vscale") and cursor.accept("x")
        count = int(cursor.take())
        cursor.expect("x")
        element = self.read(cursor, depth + 1)
        cursor.take()
        if is_vector:
            return self.table.vector(element, count, scalable)
        return self.table.array(element, count)

    def _struct(self, cursor: Cursor, name: str, depth: int) -> Type:
        packed = cursor.accept("<")
        cursor.expect("{")
        fields: list[Type] = []
        while not cursor.accept("}"):
            fields.append(self.read(cursor, depth + 1))
            cursor.accept(",")
        if packed:
            cursor.expect(">")
        return self.table.struct(fields, packed, name)


def read_address_space(cursor: Cursor) -> int:
    if not cursor.accept("addrspace"):
        return 0
    cursor.expect("(")
    space = int(cursor.take())
    cursor.expect(")")
    return space
