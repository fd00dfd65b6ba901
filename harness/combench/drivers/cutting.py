"""Cuts a module's printed text into pieces that can each be combined alone.

A piece is some function definitions and the top-level lines that they reach. Only the places of
the lines are held in memory, so a module can be far larger than any worker.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO

PIECE_BYTES = 500_000

_NAME = rb'(?:"[^"\n]*"|[-\w$.]+)'
# Strings match too, so that what looks like a name inside one is passed over.
_REFERENCE = re.compile(rb'["@%#!](?:(?<=")[^"\n]*"|' + _NAME + rb")")
_FUNCTION_NAME = re.compile(rb'(?:[^@"]+|"[^"]*")*+(@' + _NAME + rb")")
_ENTITY_NAME = re.compile(
    rb"(?:attributes )?([@%#]" + _NAME + rb"|!\d+(?! = (?:distinct )?!DI)) = "
)
_VARIABLE = re.compile(rb"@" + _NAME + rb" = (?:[a-z_]+(?:\(\w+\))? )*?global ")
_ALWAYS = (b"target ", b"!llvm.module.flags ")


def cut(file: BinaryIO, piece_bytes: int = PIECE_BYTES) -> Iterator[bytes]:
    """Every definition is in exactly one piece, in the module's order."""
    module = _IndexedModule(file)
    piece = _Piece(module)
    for start in module.definitions:
        piece.add_definition(start)
        # Growing to outweigh their context keeps the pieces' total size linear.
        if piece.definition_bytes >= max(piece_bytes, piece.context_bytes):
            yield piece.text()
            piece = _Piece(module)
    if piece.definition_bytes:
        yield piece.text()


def single_functions(file: BinaryIO) -> Iterator[tuple[str, bytes]]:
    """Each function's name, as the text spells it, and a piece that defines only it."""
    module = _IndexedModule(file)
    for start in module.definitions:
        piece = _Piece(module)
        piece.add_definition(start)
        yield _function_name(module.line(start))[1:].decode(), piece.text()


class _IndexedModule:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.entities: dict[bytes, int] = {}
        self.always: list[int] = []
        # The offset of each definition's end, by that of its start.
        self.definitions: dict[int, int] = {}
        self._index()

    def _index(self) -> None:
        offset = 0
        for line in self._file:
            start, offset = offset, offset + len(line)
            if line.startswith((b"define ", b"declare ")):
                self.entities[_function_name(line)] = start
                if line.startswith(b"define "):
                    offset += sum(map(len, iter(self._body_line, b"}\n"))) + len(b"}\n")
                    self.definitions[start] = offset
            elif line.startswith(_ALWAYS):
                self.always.append(start)
            elif entity := _ENTITY_NAME.match(line):
                self.entities[entity[1]] = start

    def _body_line(self) -> bytes:
        return self._file.readline() or b"}\n"

    def line(self, start: int) -> bytes:
        self._file.seek(start)
        return self._file.readline()

    def definition(self, start: int) -> bytes:
        self._file.seek(start)
        return self._file.read(self.definitions[start] - start)


class _Piece:
    def __init__(self, module: _IndexedModule) -> None:
        self._module = module
        self._parts: dict[int, bytes] = {}
        self._seen: set[bytes] = set()
        self.definition_bytes = 0
        self.context_bytes = 0
        self._add_context(list(module.always))

    def add_definition(self, start: int) -> None:
        text = self._parts[start] = self._module.definition(start)
        self.definition_bytes += len(text)
        self._add_context(self._newly_reached(text))

    def text(self) -> bytes:
        return b"".join(self._parts[start] for start in sorted(self._parts))

    def _add_context(self, starts: list[int]) -> None:
        while starts:
            if (start := starts.pop()) not in self._parts:
                line = self._parts[start] = _declared(self._module.line(start))
                self.context_bytes += len(line)
                # No fold reads a variable's first value, so the globals in it can stay behind.
                starts += self._newly_reached(line, with_globals=not _VARIABLE.match(line))

    def _newly_reached(self, text: bytes, *, with_globals: bool = True) -> list[int]:
        names = set(_REFERENCE.findall(text)) - self._seen
        if not with_globals:
            names = {name for name in names if not name.startswith(b"@")}
        self._seen |= names
        entities = self._module.entities
        return [entities[name] for name in names if name in entities]


def _function_name(header: bytes) -> bytes:
    match = _FUNCTION_NAME.match(header)
    assert match is not None
    return match[1]


def _declared(line: bytes) -> bytes:
    if line.startswith(b"define "):
        return b"declare " + line.removeprefix(b"define ").removesuffix(b" {\n") + b"\n"
    return line
