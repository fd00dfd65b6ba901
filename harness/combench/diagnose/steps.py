"""What a combiner did, change by change, and the means to run it again up to any point."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from combench.diagnose.listing import key_of, opcode_of, split_result
from combench.records.measures import StopReason

_FLAGS = re.compile(
    r"\w+(?: (?:nuw|nsw|nusw|nneg|exact|disjoint|samesign|inbounds|nnan|ninf|nsz|fast)\b)*"
)
_INTRINSIC = re.compile(r"@llvm\.([a-z_]+(?:\.[a-z_]+\b)*)")


class Moment(NamedTuple):
    """The point after so many visits of an iteration. Visit 0 is prepare."""

    iteration: int
    visit: int


class Action(StrEnum):
    REWRITE = "rewrite"
    SINK = "sink"
    # A rewrite that did nothing but put the instruction in another block.
    MOVE = "move"
    DELETE = "delete"
    # A visit that gave no result, and yet changed other instructions.
    TOUCH = "touch"


@dataclass(eq=False)
class Change:
    moment: Moment
    action: Action
    instruction: str
    # The instruction or value that it became, or the block that it went to.
    result: str = ""
    # Only the Python combiner names it.
    rule: str = ""
    # What was erased with it, or left dead by it.
    erased: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        """A few words that changes of one sort share."""
        before = _head(self.instruction)
        if self.rule:
            return self.rule
        if self.action is Action.TOUCH or self.result == self.instruction:
            return f"{before} changes a neighbour"
        if self.action is not Action.REWRITE:
            return f"{self.action} {opcode_of(self.instruction)}"
        if split_result(self.instruction)[0] and not split_result(self.result)[0]:
            return f"{before} -> {'argument' if ' %' in self.result else 'constant'}"
        return f"{before} -> {_head(self.result)}"


def _head(instruction: str) -> str:
    """Its opcode and flags, or the intrinsic that it calls."""
    if opcode_of(instruction) == "call":
        intrinsic = _INTRINSIC.search(instruction)
        return intrinsic[1] if intrinsic else "call"
    found = _FLAGS.match(split_result(instruction)[1])
    return found[0] if found else ""


@dataclass
class Sweep:
    """The record of one iteration's drain, which a stepper fills in as events come."""

    number: int
    # The key of each visited instruction.
    visited: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    changed: bool = True
    # The module afterwards, unless something cut the iteration short.
    text: str = ""
    cut_short: StopReason | None = None
    last_words: str = ""

    @property
    def now(self) -> Moment:
        return Moment(self.number, len(self.visited))

    def sink(self, instruction: str) -> None:
        """Sinking belongs to the visit that follows it."""
        moment = Moment(self.number, len(self.visited) + 1)
        self.changes.append(Change(moment, Action.SINK, instruction))

    def visit(self, instruction: str) -> None:
        self.visited.append(key_of(instruction))

    def touch(self, instruction: str) -> None:
        """The visit to `instruction` may have changed another."""
        if not self._current():
            self.changes.append(Change(self.now, Action.TOUCH, instruction))

    def rewrite(self, instruction: str, result: str, rule: str = "") -> None:
        erased = []
        if (current := self._current()) and current.action is not Action.SINK:
            erased = self.changes.pop().erased
            if current.action is Action.DELETE:
                erased.insert(0, current.instruction)
        self.changes.append(Change(self.now, Action.REWRITE, instruction, result, rule, erased))

    def erase(self, instruction: str, rule: str = "") -> None:
        current = self._current()
        if current and current.action is Action.TOUCH and current.instruction == instruction:
            current.action, current.rule = Action.DELETE, rule
        elif current:
            current.erased.append(instruction)
        else:
            self.changes.append(Change(self.now, Action.DELETE, instruction, rule=rule))

    def _current(self) -> Change | None:
        """The latest change, if it belongs to the latest visit or the one that a sink starts."""
        return self.changes[-1] if self.changes and self.changes[-1].moment >= self.now else None


class Stepper(Protocol):
    """A combiner and one function. All texts are whole modules."""

    def sweeps(self, visit_budget: int) -> Iterator[Sweep]:
        """Each iteration, up to the first that is idle or cut short."""
        ...

    def text_at(self, moment: Moment) -> str:
        """For a moment of the sweeps that were last asked for."""
        ...

    def visit_only(self, text: str, indices: Sequence[int]) -> str:
        """Prepare, then visit just the instructions at these places in the listing, in turn."""
        ...
