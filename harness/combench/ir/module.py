"""A module's text, indexed by its top-level lines. Each entity is read when first needed."""

import re
from typing import Final

from combench.ir.attributes import ANY_BEHAVIOUR, Behaviour, Promises, promises, split_attributes
from combench.ir.constant_reader import ConstantReader, skip_constant, starts_value
from combench.ir.cursor import NAME, Cursor
from combench.ir.layout import DataLayout
from combench.ir.metadata import Nodes
from combench.ir.symbols import Symbol
from combench.ir.type_reader import TypeReader, starts_type
from combench.ir.types import TypeTable

_GLOBAL_NAME: Final = re.compile(rf'(?:[^@"]|"[^"]*")*@({NAME})')
_DEFINED_NAME: Final = re.compile(rf"[%@!]{NAME}")
_ALIGNMENT: Final = re.compile(r'(?:[^"]|"[^"]*")*?, align (\d+)')
_ESCAPE: Final = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")
_INTERPOSING_FLAG: Final = '!{i32 1, !"SemanticInterposition", i32 1}'


def unescape(quoted: str) -> bytes:
    """The bytes that a name or string stands for, without its quotes."""
    return _ESCAPE.sub(_escaped_byte, quoted.strip('"').encode())


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    return match[1] if match[1] == b"\\" else bytes.fromhex(match[1].decode())


class Definition:
    """Where a function stands in the module's text, from `define` to its closing brace."""

    def __init__(self, symbol_name: str, start: int, end: int) -> None:
        self.symbol_name = symbol_name
        self.name = unescape(symbol_name).decode(errors="backslashreplace")
        self.start = start
        self.end = end


class Module:
    def __init__(self, text: str) -> None:
        self.text = text
        self.triple = _setting(text, "triple")
        # Few modules have these, so the combiner need not look for them in each call.
        self.has_assumes = "@llvm.assume(" in text
        self.has_returned_arguments = " returned" in text
        self.types = TypeTable(DataLayout(_setting(text, "datalayout")))
        self.type_reader = TypeReader(self.types)
        self.constants = ConstantReader(self.type_reader, self.symbol)
        self.nodes = Nodes()
        self.definitions: list[Definition] = []
        self.added_declarations: list[str] = []
        self._lines: dict[str, str] = {}
        self._symbols: dict[str, Symbol] = {}
        self._groups: dict[str, str] = {}
        self._behaviours: dict[str, Behaviour] = {"": ANY_BEHAVIOUR}
        self._index()
        self._allows_interposing = _INTERPOSING_FLAG in self.nodes.texts.values()

    def _index(self) -> None:
        text, start = self.text, 0
        while start < len(text):
            end = _find(text, "\n", start)
            line = text[start:end]
            if line.startswith(("define ", "declare ")):
                match = _GLOBAL_NAME.match(line)
                assert match is not None
                self._lines[match[1]] = line
                if line.startswith("define "):
                    end = _find(text, "\n}", end) + 2
                    self.definitions.append(Definition(match[1], start, end))
            elif line.startswith("attributes "):
                group, _, body = line.removeprefix("attributes ").partition(" = ")
                self._groups[group] = body
            elif (match := _DEFINED_NAME.match(line)) is not None:
                self._index_named(match[0], line[match.end() + len(" = ") :])
            start = end + 1

    def _index_named(self, name: str, body: str) -> None:
        if name.startswith("%"):
            self.type_reader.definitions[name] = body.removeprefix("type ")
        elif name.startswith("@"):
            self._lines[name[1:]] = body
        elif not body.startswith(("!DI", "distinct !DI")):
            self.nodes.texts[name] = body

    def declare(self, name: str, signature: str, attributes: str) -> Symbol:
        """The function `name`, which is added with these attributes if the module has none."""
        if name not in self._lines:
            self._lines[name] = signature
            self.added_declarations.append(f"{signature} {attributes}")
            self.symbol(name).behaviour = Behaviour(split_attributes(attributes))
        return self.symbol(name)

    def symbol(self, name: str) -> Symbol:
        found = self._symbols.get(name)
        if found is None:
            self._symbols[name] = found = Symbol(name)
            line = self._lines.get(name, "")
            if line.startswith(("define ", "declare ")):
                self._read_signature(found, Cursor(line))
            elif line:
                self._read_variable(found, Cursor(line))
            found.needs_local_binding = self._allows_interposing
        return found

    def parameter_names(self, name: str) -> list[str]:
        return self._read_signature(Symbol(name), Cursor(self._lines[name]))

    def behaviour(self, group: str) -> Behaviour:
        """What an attribute group such as `#3` allows."""
        found = self._behaviours.get(group)
        if found is None:
            found = Behaviour(split_attributes(self._groups.get(group, "")))
            self._behaviours[group] = found
        return found

    def _read_variable(self, symbol: Symbol, cursor: Cursor) -> None:
        while not starts_type(cursor.token):
            symbol.keywords.append(cursor.token)
            cursor.skip_word()
        if "global" not in symbol.keywords and "constant" not in symbol.keywords:
            return
        symbol.value_type = self.type_reader.read(cursor)
        if starts_value(cursor.token):
            start = cursor.position
            skip_constant(cursor)
            symbol.initializer = cursor.since(start)
        stated = _ALIGNMENT.match(cursor.rest())
        symbol.alignment = int(stated[1]) if stated else symbol.value_type.alignment

    def _read_signature(self, symbol: Symbol, cursor: Cursor) -> list[str]:
        """Fill in `symbol`, and return the names of its parameters."""
        leading = read_promises(cursor, before_type=True)
        symbol.keywords = list(leading.names)
        symbol.result = result_promises(leading)
        symbol.return_type = self.type_reader.read(cursor)
        cursor.take()
        cursor.expect("(")
        names: list[str] = []
        while not cursor.accept(")"):
            if not cursor.accept("..."):
                symbol.parameter_types.append(self.type_reader.read(cursor))
                symbol.parameters.append(read_promises(cursor, before_type=False))
                if cursor.token.startswith("%"):
                    names.append(cursor.take())
                cursor.accept(",")
        if cursor.token == "unnamed_addr":
            symbol.keywords.append(cursor.token)
        while cursor.token and not cursor.token.startswith("#"):
            cursor.take()
        symbol.behaviour = self.behaviour(cursor.token)
        return names


def read_promises(cursor: Cursor, before_type: bool) -> Promises:
    """Read attributes up to a type, or else up to a value or the end of a parameter."""
    start = cursor.position
    while not (
        starts_type(cursor.token)
        if before_type
        else starts_value(cursor.token) or cursor.token in (",", ")")
    ):
        cursor.accept("align")
        cursor.skip_word()
    return promises(cursor.since(start))


def result_promises(leading: Promises) -> Promises:
    """Those of the words before a return type that speak of the result."""
    names = leading.names
    spelled: list[str] = [name for name in ("nonnull", "noundef", "noalias") if name in names]
    spelled += [f"{name}({names[name]})" for name in ("range", "dereferenceable") if name in names]
    if "align" in names:
        spelled.append(f"align {names['align']}")
    return promises(" ".join(spelled))


def _find(text: str, needle: str, start: int) -> int:
    position = text.find(needle, start)
    return len(text) if position < 0 else position


def _setting(text: str, name: str) -> str:
    key = f'target {name} = "'
    start = 0 if text.startswith(key) else _find(text, "\n" + key, 0) + 1
    return text[start + len(key) : _find(text, '"', start + len(key))]
