"""Pairs of rules of which the second at once rewrites what the first made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from combench.combiner.listener import Listener
from combench.combiner.module import functions_of, make_combiner
from combench.combiner.options import CombinerOptions
from combench.ir.module import Module
from combench.ir.values import Function, Instruction
from combench.records.limits import Limits
from combench.studies.samples import Inputs, Policies, Row, tabulate

if TYPE_CHECKING:
    import pandas as pd


def chains(inputs: Inputs, policies: Policies = None, stages: Sequence[str] = ()) -> pd.DataFrame:
    """For each module and pair: `first`, `second` and `count`."""
    return tabulate(_measure, inputs, policies, stages)


def _measure(module: Module, options: CombinerOptions) -> list[Row]:
    miner = _Miner()
    combiner = make_combiner(module, options, Limits(), miner)
    for _, function in functions_of(module):
        combiner.combine(function)
    return [
        {"first": first, "second": second, "count": count}
        for (first, second), count in miner.pairs.most_common()
    ]


class _Miner(Listener):
    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str]] = Counter()
        # The rule that made or changed each instruction, until its next visit.
        self._makers: dict[Instruction, str] = {}
        self._made: list[Instruction] = []

    def sweeping(self, function: Function) -> None:
        self._makers = {}

    def visiting(self, instruction: Instruction) -> None:
        self._made = [instruction]

    def created(self, instruction: Instruction) -> None:
        self._made.append(instruction)

    def visited(self, instruction: Instruction, rule: str) -> None:
        maker = self._makers.pop(instruction, "")
        if maker and rule:
            self.pairs[maker, rule] += 1
        if rule:
            self._makers.update(dict.fromkeys(self._made, rule))
