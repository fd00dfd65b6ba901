"""Applies edits for as long as any keeps the symptom. Lithium picks the sets of units to try."""

from collections.abc import Callable, Iterable
from typing import cast

from lithium.strategies import Minimize, ReductionIterator
from lithium.testcases import TestcaseLine

from combench.diagnose.extraction import PrintedModule, without_debug_info
from combench.diagnose.reduce import edits
from combench.diagnose.reduce.draft import Draft

# While a function has this many units, a pass leaves single ones for a later round.
_CHUNKS = 32


class Search:
    """`attempt` returns a candidate as LLVM prints it if it is valid and shows the symptom."""

    def __init__(self, text: str, function: str, attempt: Callable[[str], str | None]) -> None:
        self.text, self._function, self._attempt = text, function, attempt
        self._failed: set[int] = set()

    def run(self) -> None:
        self._try(without_debug_info(self.text))
        if not self._is_readable():
            while self._round([edits.LINES, *edits.TIDYING]):
                pass
            return
        while self._round(edits.SHRINKING, coarse=True):
            pass
        while any(map(self._round, [edits.SHRINKING, edits.UNSTICKING, edits.TIDYING])):
            pass

    def _is_readable(self) -> bool:
        try:
            return self._attempt(Draft(self.text, self._function).text) is not None
        except Exception:
            return False

    def _round(self, chosen: Iterable[edits.Edit], coarse: bool = False) -> bool:
        before = self.text
        for edit in chosen:
            self._minimise(edit, coarse)
        return self.text != before

    def _minimise(self, edit: edits.Edit, coarse: bool) -> None:
        start = self.text
        units = range(edit.count(start, self._function))
        if not units or self._try(edit.apply(start, self._function, units)):
            return
        whole = TestcaseLine()
        whole.parts = [b"%d\n" % unit for unit in units]
        whole.reducible = [True] * len(units)
        strategy = Minimize()
        strategy.minimize_repeat = "never"
        strategy.minimize_min = max(1, len(units) // _CHUNKS) if coarse else 1
        attempts = cast(ReductionIterator, strategy.reduce(whole))
        for attempt in attempts:
            removed = sorted(set(units).difference(map(int, attempt.parts)))
            attempts.feedback(self._try(edit.apply(start, self._function, removed)))

    def _try(self, candidate: str) -> bool:
        module = PrintedModule(candidate)
        if self._function not in module.functions:
            return False
        candidate = module.alone(self._function)
        if hash(candidate) in self._failed:
            return False
        printed = self._attempt(candidate)
        if printed is None:
            self._failed.add(hash(candidate))
            return False
        self.text = printed
        return True
