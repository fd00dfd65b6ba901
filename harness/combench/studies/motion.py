"""Work that changes its place: by sinking, or by a rewrite that builds it inside a loop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from combench.combiner.listener import Listener
from combench.combiner.module import functions_of, make_combiner
from combench.combiner.options import CombinerOptions
from combench.facts.frequency import loop_depths
from combench.ir import effects
from combench.ir.module import Module
from combench.ir.values import Function, Instruction, Value
from combench.records.limits import Limits
from combench.studies.samples import Inputs, Policies, Row, tabulate

if TYPE_CHECKING:
    import pandas as pd

SINKING = "(sinking)"


def motion(inputs: Inputs, policies: Policies = None, stages: Sequence[str] = ()) -> pd.DataFrame:
    """For each module and `rule`: the instructions that it `placed`, and those of them that lie
    `deeper` in loops than the ones they replace. Sinking has the rule `(sinking)`."""
    return tabulate(_measure, inputs, policies, stages)


def _measure(module: Module, options: CombinerOptions) -> list[Row]:
    tracker = _Tracker()
    combiner = make_combiner(module, options, Limits(), tracker)
    for _, function in functions_of(module):
        combiner.combine(function)
    return [
        {"rule": rule, "placed": placed, "deeper": tracker.deeper[rule]}
        for rule, placed in tracker.placed.most_common()
    ]


class _Tracker(Listener):
    def __init__(self) -> None:
        self.placed: Counter[str] = Counter({SINKING: 0})
        self.deeper: Counter[str] = Counter()
        self._depths: list[int] = []
        # Of the visit under way:
        self._is_visiting = False
        self._created: list[Instruction] = []
        self._let_go: list[Value] = []

    def prepared(self, function: Function) -> None:
        reachable = [block for block in function.blocks if block.rank >= 0]
        self._depths = loop_depths(sorted(reachable, key=lambda block: block.rank))

    def moving(self, instruction: Instruction, before: Instruction) -> None:
        if not self._is_visiting:
            self.placed[SINKING] += 1
            self.deeper[SINKING] += self._depth(before) > self._depth(instruction)

    def visiting(self, instruction: Instruction) -> None:
        self._is_visiting, self._created, self._let_go = True, [], []

    def created(self, instruction: Instruction) -> None:
        self._created.append(instruction)

    def changing(self, instruction: Instruction) -> None:
        self._let_go += instruction.operands

    def replacing(self, instruction: Instruction, value: Value) -> None:
        self._let_go.append(instruction)

    def erasing(self, instruction: Instruction) -> None:
        self._let_go.append(instruction)

    def visited(self, instruction: Instruction, rule: str) -> None:
        self._is_visiting = False
        if not rule or not self._created:
            return
        dead = _dead_among(self._let_go)
        new = [self._depth(each) for each in self._created if each not in dead]
        old = [self._depth(each) for each in dead if each not in self._created]
        # Deepest with deepest. Any that are left over stand for the shallowest.
        pairs = zip_longest(
            sorted(new, reverse=True),
            sorted(old, reverse=True)[: len(new)],
            fillvalue=min(old, default=self._depth(instruction)),
        )
        self.placed[rule] += len(new)
        self.deeper[rule] += sum(made > replaced for made, replaced in pairs)

    def _depth(self, instruction: Instruction) -> int:
        rank = instruction.block.rank
        return self._depths[rank] if rank >= 0 else 0


def _dead_among(candidates: list[Value]) -> set[Instruction]:
    """Those that are erased or about to be, and all that only they keep alive."""
    dead: set[Instruction] = set()
    pending = list(candidates)
    while pending:
        value = pending.pop()
        if not isinstance(value, Instruction) or value in dead:
            continue
        is_removable = not value.effects & effects.UNREMOVABLE
        if value.erased or (is_removable and all(user in dead for user in value.users)):
            dead.add(value)
            pending += value.operands
    return dead
