"""Runs the real combiner on a small input, and names the rules that keep firing."""

from dataclasses import dataclass

from combench.combiner.listener import Listener
from combench.combiner.module import combine_module, make_combiner
from combench.combiner.options import CombinerOptions
from combench.ir.module import Module
from combench.ir.reader import FunctionReader
from combench.ir.values import Instruction
from combench.records.limits import Limits

# More than this many for each line of the input is worth a run with the usual limits.
_REWRITES_PER_LINE = 25


@dataclass(frozen=True)
class Cycle:
    # Rules and folds, in the order in which they fire.
    rules: tuple[str, ...]
    # An LLVM module on which the combiner reaches no fixpoint.
    input: str


class _Enough(Exception):  # noqa: N818, since it is no error
    pass


class _Firings(Listener):
    def __init__(self, most: int) -> None:
        self.rules: list[str] = []
        self._most = most

    def visited(self, instruction: Instruction, rule: str) -> None:
        if rule:
            self.rules.append(rule)
            if len(self.rules) == self._most:
                raise _Enough


def follow(text: str, options: CombinerOptions) -> tuple[set[str], Cycle | None]:
    """All the rules that fire, and those that seem not to stop."""
    module, firings = Module(text), _Firings(_REWRITES_PER_LINE * text.count("\n"))
    function = FunctionReader(module).read(module.definitions[0])
    try:
        execution = make_combiner(module, options, Limits(), firings).combine(function)
        stops = not execution.stop_reason.is_finding
    except _Enough:
        stops = False
    return set(firings.rules), None if stops else Cycle(_round(firings.rules), text)


def is_endless(cycle: Cycle, options: CombinerOptions) -> bool:
    combined = combine_module(cycle.input, options, Limits(), emit=False)
    return combined.executions[0].stop_reason.is_finding


def _round(fired: list[str]) -> tuple[str, ...]:
    """Those that fire in the later half, in the order of one round."""
    lasting = set(fired[len(fired) // 2 :])
    return tuple(dict.fromkeys(rule for rule in fired if rule in lasting))
