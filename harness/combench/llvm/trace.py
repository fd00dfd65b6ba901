"""Reads what `-debug-only=instcombine` prints."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    SINK = "IC: Sink:"
    VISIT = "IC: Visiting:"
    # The visited instruction gives way to a new one.
    SUPERSEDE = "IC: Old ="
    MODIFY = "IC: Mod ="
    REPLACE = "IC: Replacing"
    ERASE = "IC: ERASE"
    # Some visits change other instructions and tell nothing but this.
    DEFER = "ADD DEFERRED:"
    # Printed only if the iteration changed something.
    CHANGED = "[IC] Iteration limit"


class Event(NamedTuple):
    kind: Kind
    instruction: str
    result: str


# An entry goes on over indented lines: an invoke's labels, a switch's cases, or the result.
_ENTRY = re.compile(
    rf"^({'|'.join(re.escape(kind.value) for kind in Kind)})(.*(?:\n .*)*)", re.MULTILINE
)
_RESULT = re.compile(r"\n    (?:New =|with )")


def read_trace(trace: str) -> Iterator[Event]:
    for entry in _ENTRY.finditer(trace):
        instruction, *result = _RESULT.split(entry[2], maxsplit=1)
        yield Event(Kind(entry[1]), instruction.strip(), "".join(result).strip())
