"""Reads the records that hooks.c writes."""

from struct import Struct

from combench.llvm.plan import Plan
from combench.records.measures import Execution, Iteration, StopReason

_BEGIN, _SWEEP, _END = range(3)
_RECORDS = {_BEGIN: Struct("5q"), _SWEEP: Struct("16q"), _END: Struct("2q")}
_KIND = Struct("q")
_UNKNOWN = -1


class ProbeLog:
    """A `Transcript` of one pass over one module: for counting, or for timing."""

    def __init__(self, plan: Plan, *, prepare_restarts: bool, visits: bool, folds: bool) -> None:
        self.executions: list[Execution] = []
        self.is_combining = False
        self._plan = plan
        self._prepare_restarts = prepare_restarts
        self._visits = visits
        self._folds = folds
        self._unread = b""
        self._begin("", 0, 0, _UNKNOWN)

    def feed(self, data: bytes) -> None:
        data, start = self._unread + data, 0
        while start + _KIND.size <= len(data):
            (kind,) = _KIND.unpack_from(data, start)
            end = start + _RECORDS[kind].size
            if end > len(data):
                break
            fields = _RECORDS[kind].unpack_from(data, start)[1:]
            if kind == _SWEEP:
                self._sweep(*fields)
            elif kind == _END:
                self._end(*fields)
            elif (name_end := end + fields[0]) <= len(data):
                self._begin(data[end:name_end].decode(errors="surrogateescape"), *fields[1:])
                self.is_combining, end = True, name_end
            else:
                break
            start = end
        self._unread = data[start:]

    def cut_short(self, reason: StopReason) -> Execution:
        return self._execution([*self._iterations, Iteration(changed=None)], reason, None, None)

    def _begin(self, function: str, position: int, instructions: int, assumes: int) -> None:
        self._function = function
        self._position = position
        self._instructions_before = self._instructions = instructions
        self._assumes_before = _known(assumes)
        self._iterations: list[Iteration] = []
        self._settled = False

    def _sweep(
        self,
        prepare_changed: int,
        drain_changed: int,
        instructions: int,
        visits: int,
        rewrites: int,
        worklist_initial: int,
        worklist_peak: int,
        nanoseconds: int,
        prepare_nanoseconds: int,
        *folds: int,
    ) -> None:
        # Where prepare is inlined and cannot be asked, its work shows in the function's length.
        changed = bool(drain_changed) or prepare_changed > 0 or instructions != self._instructions
        self._settled = not (changed if self._prepare_restarts else drain_changed)
        self._instructions = instructions
        counted = self._visits
        self._iterations.append(
            Iteration(
                changed,
                visits if counted else None,
                rewrites if counted else None,
                worklist_initial,
                worklist_peak if counted else None,
                None,  # LLVM inlines some of its pushes.
                _seconds(nanoseconds),
                _seconds(prepare_nanoseconds),
                *(_fold_measures(*folds) if self._folds else ()),
            )
        )

    def _end(self, assumes: int) -> None:
        reason = self._plan.stop_reason(self._iterations, settled=self._settled)
        execution = self._execution(self._iterations, reason, self._instructions, _known(assumes))
        self.executions.append(execution)
        self.is_combining = False

    def _execution(
        self,
        iterations: list[Iteration],
        reason: StopReason,
        instructions_after: int | None,
        assumes_after: int | None,
    ) -> Execution:
        return Execution(
            self._function,
            iterations,
            reason,
            self._instructions_before,
            instructions_after,
            self._assumes_before,
            assumes_after,
            self._plan.stage(self._position),
        )


def _fold_measures(*by_site: int) -> list[float]:
    """Calls and seconds: in all, then at each site, as `Iteration` orders them."""
    measures: list[float] = [0, 0.0, *by_site]
    for calls in range(2, len(measures), 2):
        measures[calls + 1] = _seconds(measures[calls + 1])
        measures[0] += measures[calls]
        measures[1] += measures[calls + 1]
    return measures


def _seconds(nanoseconds: float) -> float:
    # Taking out the clock's own cost can overshoot by a few nanoseconds.
    return nanoseconds / 1e9 if nanoseconds > 0 else 0.0


def _known(count: int) -> int | None:
    return None if count == _UNKNOWN else count
