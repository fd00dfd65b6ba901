"""A printed function as a list of instructions that can be matched from one state to another.

It works on text alone, so it suits the output of every LLVM and of the Python combiner.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from combench.diagnose.parsed import definition_of
from combench.ir.cursor import NAME
from combench.ir.module import Module

LOCAL = re.compile(rf"%{NAME}")
# The start of the names that a combiner's new values are given.
TEMPORARY = "t."

_CONTINUATION = re.compile(r"\n(?: {4,}(?=[^# ])|  (?=]))")
# Each printing numbers attribute groups and metadata anew. Strings match, to be kept.
_NUMBERING = re.compile(r'("[^"]*")|, !dbg !\d+| #\d+| !\d+| <0x\w+>')
_TEMPORARY = re.compile(rf"%(?:{re.escape(TEMPORARY)})?\d+(?![-\w$.])|<badref>")
_RESULT = re.compile(rf"(%{NAME}|<badref>) = ")
_LABEL = re.compile(rf"({NAME}):")
_OPCODE = re.compile(r"(?:(?:must|no)?tail )?(\w+)")


def tidy(instruction: str) -> str:
    """One line, without the numbers that mean nothing outside one printing."""
    return _NUMBERING.sub(r"\1", _CONTINUATION.sub(" ", instruction)).strip()


def key_of(instruction: str) -> str:
    """What stays the same while a tidy instruction is left alone."""
    return _TEMPORARY.sub("%_", instruction)


def split_result(instruction: str) -> tuple[str, str]:
    """Its name, which is empty if it gives no value, and the rest."""
    result = _RESULT.match(instruction)
    return (result[1], instruction[result.end() :]) if result else ("", instruction)


def opcode_of(instruction: str) -> str:
    found = _OPCODE.match(split_result(instruction)[1])
    return found[1] if found else ""


class Line(NamedTuple):
    block: str
    text: str

    @property
    def name(self) -> str:
        return split_result(self.text)[0]

    @property
    def operands(self) -> list[str]:
        """The local names in it, those of blocks and types too."""
        return LOCAL.findall(split_result(self.text)[1])


class Place(NamedTuple):
    """Tells an instruction from others that read the same."""

    key: str
    block: str
    occurrence: int


class Listing:
    def __init__(self, function: str) -> None:
        self.lines: list[Line] = []
        block = ""
        for line in _CONTINUATION.sub(" ", function).split("\n")[1:]:
            if label := _LABEL.match(line):
                block = f"%{label[1]}"
            elif line.startswith("  ") and not line.startswith(("    #", "  uselistorder")):
                self.lines.append(Line(block, tidy(line)))

    @staticmethod
    def of(module: str, function: str) -> "Listing":
        found = definition_of(Module(module), function)
        return Listing(module[found.start : found.end])

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def keys(self) -> list[str]:
        return [key_of(line.text) for line in self.lines]

    @cached_property
    def places(self) -> list[Place]:
        seen: Counter[tuple[str, str]] = Counter()
        places = []
        for key, line in zip(self.keys, self.lines, strict=True):
            places.append(Place(key, line.block, seen[key, line.block]))
            seen[key, line.block] += 1
        return places

    @cached_property
    def definitions(self) -> dict[str, int]:
        return {line.name: index for index, line in enumerate(self.lines) if line.name}

    @cached_property
    def users(self) -> dict[str, list[int]]:
        users = defaultdict(list)
        for index, line in enumerate(self.lines):
            for operand in line.operands:
                users[operand].append(index)
        return users

    @cached_property
    def state(self) -> str:
        """Equal for two listings just when they differ in nothing but names."""
        numbers: dict[str, int] = {}
        text = "\n".join(f"{line.block}: {line.text}" for line in self.lines)
        return LOCAL.sub(lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", text)

    def block_of_uses(self, index: int) -> str:
        """Where an instruction sinks to. A phi's use is in the block that it comes from."""
        name = self.lines[index].name
        for user in (self.lines[each] for each in self.users.get(name, ())):
            if opcode_of(user.text) == "phi":
                return user.operands[user.operands.index(name) + 1]
            if "@llvm.assume(" not in user.text:
                return user.block
        return ""

    def matching(self, key: str) -> list[int]:
        return [index for index, each in enumerate(self.keys) if each == key]

    def find(self, place: Place) -> int | None:
        """The instruction that was at `place` in another state. It may have changed blocks."""
        twins = self.matching(place.key)
        if len(twins) == 1 and split_result(place.key)[0]:
            return twins[0]
        return next((index for index in twins if self.places[index] == place), None)


def changed_spans(old: Listing, new: Listing) -> Iterator[tuple[range, range]]:
    """The lines of `old` that gave way to lines of `new`. Either range may be empty."""
    # Block by block, which keeps it quick: a combiner adds and removes no block.
    before, after = _blocks(old), _blocks(new)
    for block in before | after:
        ours, theirs = before.get(block, range(0)), after.get(block, range(0))
        keys = old.keys[ours.start : ours.stop], new.keys[theirs.start : theirs.stop]
        if keys[0] != keys[1]:
            for tag, i, j, k, m in SequenceMatcher(None, *keys).get_opcodes():
                if tag != "equal":
                    yield ours[i:j], theirs[k:m]


def diff(old: Listing, new: Listing) -> list[str]:
    """Each changed block's name, and below it the lines that went and came."""
    lines: list[str] = []
    shown = None
    for gone, come in changed_spans(old, new):
        block = (old.lines[gone[0]] if gone else new.lines[come[0]]).block
        if block != shown:
            lines.append(f"@@ {(shown := block)}")
        lines += [f"- {old.lines[index].text}" for index in gone]
        lines += [f"+ {new.lines[index].text}" for index in come]
    return lines


def _blocks(listing: Listing) -> dict[str, range]:
    spans: dict[str, range] = {}
    for index, line in enumerate(listing.lines):
        spans[line.block] = range(spans.get(line.block, range(index, 0)).start, index + 1)
    return spans
