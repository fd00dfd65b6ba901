"""Sorts the rewrites in real InstCombine's trace by their shape, as in `mul(x, C) -> shl(x, C)`."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from combench.diagnose.listing import LOCAL, opcode_of, split_result, tidy
from combench.llvm.trace import Kind, read_trace

_QUOTED = re.compile(r'"[^"]*"')
_INNERMOST_BRACKETS = re.compile(r"[(\[{<][^()\[\]{}<>]*[)\]}>]")
_INTRINSIC = re.compile(r"@llvm\.([a-z_]+(?:\.[a-z_]{2,}(?=[.(]))*)[\w.]*\((.*)\)")
_PREDICATE = re.compile(r"[if]cmp (?:\w+ )*?(eq|ne|[usoa][a-z]{2}) ")
_NO_OPERAND = re.compile(r"align |!|label ")
_STARTS_WITH_TYPE = ("getelementptr", "load", "alloca")
_WITHOUT_OPERANDS = ("phi", "call", "invoke", "switch")
# No pattern looks inside these.
_OPAQUE = ("", "load", "call", "invoke")


class Rewrite(NamedTuple):
    shape: str
    old: str
    new: str


def rewrites_in(trace: str) -> Iterator[Rewrite]:
    """One for each that `-stats` counts. The traced function's values should all have names."""
    definitions: dict[str, str] = {}
    visited, replacement = "", None
    for kind, instruction, result in read_trace(trace):
        instruction, result = tidy(instruction), tidy(result)
        if kind is Kind.VISIT:
            visited, replacement = instruction, None
            definitions[split_result(instruction)[0]] = instruction
        elif kind is Kind.REPLACE and instruction == visited:
            replacement = result
        elif kind is Kind.DEFER:
            definitions[split_result(instruction)[0]] = instruction
        elif kind in (Kind.SUPERSEDE, Kind.MODIFY):
            before = _shape(visited, definitions)
            if replacement is not None:
                after = _head(replacement) if split_result(replacement)[0] else _plain(replacement)
            else:
                after = _change(visited, result, before, _shape(result, definitions))
            yield Rewrite(f"{before} -> {after}", visited, replacement or result)


def _change(old: str, new: str, old_shape: str, new_shape: str) -> str:
    old_words, new_words = (re.findall(r"[^\s,()]+", split_result(i)[1]) for i in (old, new))
    if old_words == new_words:
        return "the same, with another instruction changed"
    if sorted(old_words) == sorted(new_words):
        return "its operands in another order"
    if old_shape != new_shape:
        return new_shape
    gained = [word for word in new_words if word not in old_words and not LOCAL.fullmatch(word)]
    if set(old_words) <= set(new_words) and gained:
        return "the same, with " + " ".join(w for w in gained if w.isidentifier())
    return new_shape


def _shape(instruction: str, definitions: Mapping[str, str]) -> str:
    kinds = []
    for operand in _operands(instruction):
        head = _head(definitions.get(operand, ""))
        kinds.append(_plain(operand) if head in _OPAQUE else head)
    return f"{_head(instruction)}({', '.join(kinds)})" if kinds else _head(instruction)


def _plain(operand: str) -> str:
    return "x" if LOCAL.fullmatch(operand.rpartition(" ")[2]) else "C"


def _head(instruction: str) -> str:
    opcode = opcode_of(instruction)
    if opcode == "call" and (intrinsic := _INTRINSIC.search(instruction)):
        return intrinsic[1]
    predicate = _PREDICATE.match(split_result(instruction)[1])
    return f"{opcode}.{predicate[1]}" if predicate else opcode


def _operands(instruction: str) -> list[str]:
    opcode, text = opcode_of(instruction), split_result(instruction)[1]
    if opcode == "call" and (intrinsic := _INTRINSIC.search(text)):
        text = intrinsic[2]
    elif opcode in _WITHOUT_OPERANDS:
        return []
    text, found = _QUOTED.subn("_", text)[0], 1
    while found:
        text, found = _INNERMOST_BRACKETS.subn("_", text)
    pieces = [piece.partition(" to ")[0] for piece in text.split(", ")]
    pieces = [p for p in pieces[opcode in _STARTS_WITH_TYPE :] if p and not _NO_OPERAND.match(p)]
    return [piece.rpartition(" ")[2] for piece in pieces]
