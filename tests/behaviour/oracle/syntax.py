"""Takes LLVM's printed text apart. A type is its text, and the layout is x86-64's."""

import re
from functools import cache

_SCALAR = re.compile(r"(?:i\d+|ptr(?! addrspace)|float|double|void)\b")
_VECTOR = re.compile(r"<(\d+) x (\w+)>")
_ARRAY = re.compile(r"\[(\d+) x (.*)\]")
_PUNCTUATION = re.compile(r'"[^"]*"|[][(){}<>,]')


class UnsupportedError(Exception):
    """The text uses something that the oracle does not know."""


def split(text):
    """The parts of `text` between its commas, but not those in brackets."""
    parts, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()] if text.strip() else []


def bracketed(text):
    """What stands before, inside and after the first brackets of `text`."""
    depth, start = 0, 0
    for mark in _PUNCTUATION.finditer(text):
        if mark[0] in "([{<":
            start = start if depth else mark.start()
            depth += 1
        elif mark[0] in ")]}>":
            depth -= 1
            if depth == 0:
                return text[:start], text[start + 1 : mark.start()], text[mark.end() :]
    raise UnsupportedError(text)


def typed(text):
    """The type that `text` starts with, and the rest."""
    if scalar := _SCALAR.match(text):
        return scalar[0], text[scalar.end() :].strip()
    if not text.startswith(("<", "[", "{")) or text.startswith(("<{", "<vscale")):
        raise UnsupportedError(text)
    rest = bracketed(text)[2]
    return text[: len(text) - len(rest)], rest.strip()


@cache
def members(type):
    """The types of an aggregate's fields or a vector's lanes. A scalar has none."""
    if sequence := _VECTOR.fullmatch(type) or _ARRAY.fullmatch(type):
        if not 0 < int(sequence[1]) <= 256:
            raise UnsupportedError(type)
        return [typed(sequence[2])[0]] * int(sequence[1])
    return [typed(field)[0] for field in split(type[1:-1])] if type[0] == "{" else []


def is_vector(type):
    return type[0] == "<"


def lane(type):
    return members(type)[0] if is_vector(type) else type


@cache
def width(type):
    """The bits in a scalar, or in one lane of a vector."""
    scalar = lane(type)
    if scalar[0] == "i":
        return int(scalar[1:])
    if scalar not in ("float", "double", "ptr"):
        raise UnsupportedError(type)
    return 32 if scalar == "float" else 64


@cache
def alignment(type):
    if type[0] in "[{":
        return max(map(alignment, members(type)), default=1)
    bits = width(type) * max(1, len(members(type)))
    return 1 << ((bits + 7) // 8 - 1).bit_length()


@cache
def offsets(type):
    """Where each member starts, and then where the last one ends."""
    found, end = [], 0
    for member in members(type):
        found.append(end + -end % alignment(member))
        end = found[-1] + size(member)
    return [*found, end]


@cache
def size(type):
    if type[0] not in "[{":
        return alignment(type)
    end = offsets(type)[-1]
    return end + -end % alignment(type)
