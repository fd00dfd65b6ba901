"""Reads constants. One that is not modelled keeps its text."""

from collections.abc import Callable
from typing import Final

from combench.ir import constants, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.cursor import Cursor
from combench.ir.symbols import Symbol
from combench.ir.type_reader import TypeReader, check_nesting
from combench.ir.types import Type
from combench.ir.values import Value

_CASTS: Final = ("trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast")
_EXPRESSIONS: Final = frozenset(
    (
        *_CASTS,
        *("getelementptr", "add", "sub", "mul", "xor", "splat", "blockaddress", "ptrauth"),
        *("extractelement", "insertelement", "shufflevector"),
    )
)
_WORDS: Final = _EXPRESSIONS | {
    *("null", "undef", "poison", "true", "false", "zeroinitializer", "none"),
    *("asm", "dso_local_equivalent", "no_cfi"),
}


def starts_value(token: str) -> bool:
    return token != "" and (token[0] in "%@!{[<-0123456789" or token in _WORDS or token[:2] == 'c"')


def read_flags(cursor: Cursor) -> int:
    flags = 0
    while cursor.token in fl.BY_KEYWORD:
        flags |= fl.BY_KEYWORD[cursor.take()]
    return flags


def skip_constant(cursor: Cursor) -> None:
    if cursor.token in ("{", "[", "<"):
        cursor.skip_group()
        return
    token = cursor.take()
    if token in _EXPRESSIONS:
        while cursor.token != "(":
            cursor.skip_word()
        cursor.skip_group()
    elif token in ("dso_local_equivalent", "no_cfi"):
        cursor.take()
    elif token == "asm":
        while cursor.take() != ",":
            pass
        cursor.take()
    elif token.startswith("!") and cursor.token in ("(", "{") and cursor.position == cursor.passed:
        cursor.skip_group()


class ConstantReader:
    def __init__(self, type_reader: TypeReader, find_symbol: Callable[[str], Symbol]) -> None:
        self.types = type_reader
        self._find_symbol = find_symbol
        self._members: dict[Value, list[Value]] = {}

    def read(self, cursor: Cursor, type: Type, depth: int = 0) -> Value:
        check_nesting(depth)
        start = cursor.position
        skip_constant(cursor)
        text = cursor.since(start)
        known = type.constants.get(text)
        if known is None:
            type.constants[text] = known = self._interpret(text, type, depth)
        return known

    def read_typed(self, cursor: Cursor, depth: int = 0) -> Value:
        return self.read(cursor, self.types.read(cursor), depth)

    def members(self, aggregate: Value) -> list[Value]:
        """The elements of a constant that lists them in brackets; none for any other."""
        found = self._members.get(aggregate)
        if found is None:
            self._members[aggregate] = found = []
            cursor = Cursor(aggregate.text)
            if cursor.token in ("{", "[", "<"):
                cursor.move_to(2 if aggregate.text.startswith("<{") else 1)
                while cursor.token not in ("}", "]", ">"):
                    found.append(self.read_typed(cursor))
                    cursor.accept(",")
        return found

    def _interpret(self, text: str, type: Type, depth: int) -> Value:
        if text == "poison":
            return constants.poison(type)
        if text == "undef":
            return constants.undef(type)
        if text in ("zeroinitializer", "null"):
            return constants.zero(type)
        if text.startswith("@"):
            address = constants.spelled(op.GLOBAL, type, text)
            address.symbol = self._find_symbol(text[1:])
            return address
        if text[0] in "-0123456789" or text in ("true", "false"):
            return _number(text, type)
        return self._expression(Cursor(text), type, depth + 1) or constants.opaque(type, text)

    def _expression(self, cursor: Cursor, type: Type, depth: int) -> Value | None:
        keyword = cursor.take()
        flags = read_flags(cursor)
        start = cursor.position
        if cursor.token == "inrange":
            cursor.skip_word()
        in_range = cursor.since(start)
        if not cursor.accept("("):
            return None
        if keyword == "splat" and type.width:
            lane = self.read_typed(cursor, depth)
            return constants.integer(type, lane.number) if lane.opcode == op.INT else None
        if keyword in _CASTS:
            return constants.cast(op.BY_NAME[keyword], self.read_typed(cursor, depth), type)
        if keyword == "getelementptr" and type.kind == types.POINTER:
            source_type = self.types.read(cursor)
            operands: list[Value] = []
            while cursor.accept(","):
                operands.append(self.read_typed(cursor, depth))
            return constants.gep(source_type, operands, flags, in_range)
        return None


def _number(text: str, type: Type) -> Value:
    if type.width:
        return constants.integer(
            type, -1 if text == "true" else 0 if text == "false" else int(text)
        )
    if not constants.is_modelled_float(type):
        return constants.opaque(type, text)
    if text.startswith("0x"):
        return constants.floating_bits(type, int(text, 16))
    return constants.floating(type, float(text))
