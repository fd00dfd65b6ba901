"""Takes one function out of a printed module, as a valid module of its own."""

import re

from combench.ir.cursor import NAME
from combench.ir.module import Module, unescape

# Strings match too, so that what looks like a name inside one is passed over.
_REFERENCE = re.compile(rf'[@%#!$]{NAME}|"[^"\n]*"')
_ENTITY = re.compile(rf'(?:attributes |declare (?:[^@"]|"[^"]*")*)?([@%#!$]{NAME})')
_ADDRESS_TAKEN = re.compile(rf"blockaddress\((@{NAME})")
_ALWAYS = ("target ", "!llvm.module.flags ", "!llvm.dbg.cu ")
_USE_ORDER = re.compile(r"^ *uselistorder.*\n", re.MULTILINE)
# A constant or a global has other uses, which may stay behind.
_SHARED_USE_ORDER = re.compile(rf"^ *uselistorder(?!.* %{NAME}, {{).*\n", re.MULTILINE)
_DEBUG_VERSION = re.compile(r'(?<=!"Debug Info Version", i32 )\d+')
STUB = "\n  unreachable\n}"


class PrintedModule:
    def __init__(self, text: str) -> None:
        self._text = text
        self._address_taken = set(_ADDRESS_TAKEN.findall(text))
        # The span of each top-level entity, by its name with the sigil.
        self._spans: dict[str, tuple[int, int]] = {}
        self._always: list[tuple[int, int]] = []
        # Each defined function's spelling, by its name.
        self.functions: dict[str, str] = {}
        start = 0
        for definition in Module(text).definitions:
            self._index_lines(start, definition.start)
            spelling = self.functions[definition.name] = f"@{definition.symbol_name}"
            self._spans[spelling] = definition.start, definition.end
            start = definition.end
        self._index_lines(start, len(text))

    def alone(self, function: str) -> str:
        """`function` and all that it refers to.

        Other functions stay defined, with empty bodies, since some folds ask whether they are.
        """
        own = self._spans[self.functions[function]]
        parts: dict[tuple[int, int], str] = {}
        pending = [own, *self._always]
        while pending:
            if (span := pending.pop()) not in parts:
                parts[span] = part = self._part(span, whole=span == own)
                pending += [self._spans[name] for name in _names_in(part) if name in self._spans]
        text = "".join(f"{parts[span]}\n" for span in sorted(parts))
        return _named(text, self.functions[function][1:], function)

    def _part(self, span: tuple[int, int], *, whole: bool) -> str:
        start, end = span
        if not self._text.startswith("define ", start):
            return self._text[start:end]
        header = self._text[start : self._text.index("\n", start)]
        if whole or self._address_taken.intersection(_names_in(header)):
            return _SHARED_USE_ORDER.sub("", self._text[start:end])
        return header + STUB

    def _index_lines(self, start: int, end: int) -> None:
        for line in self._text[start:end].split("\n"):
            if line.startswith(_ALWAYS):
                self._always.append((start, start + len(line)))
            elif entity := _ENTITY.match(line):
                self._spans[entity[1]] = start, start + len(line)
            start += len(line) + 1


def _named(text: str, symbol: str, name: str) -> str:
    """LLVM finds neither `@0` nor bytes outside UTF-8 by name, so these get the one we show."""
    if not symbol.isdigit() and unescape(symbol) == name.encode():
        return text
    quoted = name.replace("\\", r"\5C").replace('"', r"\22")
    renamed = {f"{sigil}{symbol}": f'{sigil}"{quoted}"' for sigil in "@$"}
    return _REFERENCE.sub(lambda found: renamed.get(found[0], found[0]), text)


def _names_in(text: str) -> set[str]:
    names = set(_REFERENCE.findall(text))
    # A bare `comdat` means the one that has the global's own name.
    return names | {f"${name[1:]}" for name in names if name.startswith("@")}


def without_use_order(text: str) -> str:
    return _USE_ORDER.sub("", text)


def without_debug_info(text: str) -> str:
    """LLVM drops debug information of an unknown version as it reads."""
    return _DEBUG_VERSION.sub("0", text)
