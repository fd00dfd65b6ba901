"""Reads `-debug-pass-manager` output for a pipeline that pass_manager.py expanded."""

import re

from combench.llvm.plan import Plan
from combench.records.measures import Execution, Iteration, StopReason

_EVENT = re.compile(
    rb"^ *(?:Running pass: (?:"
    rb"(?P<marker>InvalidateAnalysisPass<(?:llvm::)?NoOpFunctionAnalysis)"
    rb"|(?P<copy>InstCombinePass) on (?P<function>(?s:.*?)) \((?P<before>\d+) instructions?\)$"
    rb"|RequireAnalysisPass<[^\n]*NoOpFunctionAnalysis(?s:.*?) \((?P<after>\d+) instructions?\)$"
    rb")|(?P<changed>Invalidating analysis: NoOpFunctionAnalysis)"
    rb"|(?P<fresh>Running analysis: LastRunTrackingAnalysis))",
    re.MULTILINE,
)


class PassManagerLog:
    """A `Transcript` of `-debug-pass-manager`."""

    def __init__(self, plan: Plan, copies: list[int], *, tracks_runs: bool) -> None:
        self.executions: list[Execution] = []
        self.is_combining = False
        # The indices of passes whose last copy still changed some function.
        self.unsettled: set[int] = set()
        self._plan = plan
        self._copies = copies
        self._tracks_runs = tracks_runs
        self._unread = b""
        self._markers = self._position = self._before = 0
        self._function = ""
        self._iterations: list[Iteration] = []
        self._changed = self._fresh = False

    def feed(self, data: bytes) -> None:
        lines, _, self._unread = (self._unread + data).rpartition(b"\n")
        for event in _EVENT.finditer(lines):
            match event.lastgroup:
                case "marker":
                    self._markers += 1
                case "before" if self._position and not self.is_combining:
                    self._begin(event["function"], int(event["before"]))
                case "changed":
                    self._changed = True
                case "fresh":
                    self._fresh = True
                case "after" if self.is_combining:
                    self._end_copy(int(event["after"]))
                case "after":
                    # Only the first witness follows markers, so spare copies get no position.
                    self._position, self._markers = self._markers, 0

    def cut_short(self, reason: StopReason) -> Execution:
        return self._execution([*self._iterations, Iteration(changed=None)], reason, None)

    def _begin(self, function: bytes, instructions: int) -> None:
        self.is_combining = True
        self._function = function.decode(errors="surrogateescape")
        self._before = instructions
        self._iterations = []
        self._changed = self._fresh = False

    def _end_copy(self, instructions: int) -> None:
        if self._tracks_runs and not self._fresh:
            # Left alone, LLVM skips the pass, as nothing has changed since the one before.
            self.is_combining, self._position = False, 0
            return
        copies = self._copies[self._position - 1]
        if copies:
            self._iterations.append(Iteration(self._changed))
        settled = bool(copies) and not self._changed
        self._changed = False
        if settled or len(self._iterations) == copies:
            if not settled:
                self.unsettled.add(self._position - 1)
            reason = self._plan.stop_reason(self._iterations, settled=settled)
            self.executions.append(self._execution(self._iterations, reason, instructions))
            self.is_combining, self._position = False, 0

    def _execution(
        self, iterations: list[Iteration], reason: StopReason, instructions_after: int | None
    ) -> Execution:
        stage = self._plan.stage(self._position)
        return Execution(
            self._function, iterations, reason, self._before, instructions_after, stage=stage
        )
