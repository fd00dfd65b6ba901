"""Follows llvmlite's InstCombine through its trace."""

from collections.abc import Iterator, Sequence

from combench.diagnose.listing import TEMPORARY, split_result, tidy
from combench.diagnose.steps import Moment, Sweep
from combench.diagnose.visit_order import visit_order
from combench.llvm import stepping
from combench.llvm.trace import Kind, read_trace
from combench.llvm.watch import describe_death
from combench.records.measures import StopReason


class LlvmStepper:
    def __init__(self, text: str, function: str, timeout: float) -> None:
        self._function = function
        self._timeout = timeout
        # The module at the start of each iteration.
        self._starts = [text]

    def sweeps(self, visit_budget: int) -> Iterator[Sweep]:
        del self._starts[1:]
        while True:
            sweep = self._sweep(Sweep(len(self._starts)), visit_budget)
            yield sweep
            if sweep.cut_short or not sweep.changed:
                return
            self._starts.append(sweep.text)

    def text_at(self, moment: Moment) -> str:
        return self._iterate(self._starts[moment.iteration - 1], [range(moment.visit)])

    def visit_only(self, text: str, indices: Sequence[int]) -> str:
        turns = map(visit_order(text, self._function).index, indices) if indices else ()
        return self._iterate(text, [range(turn, turn + 1) for turn in turns])

    def _iterate(self, text: str, visits: list[range]) -> str:
        """An experiment that crashes shows nothing, and so counts as no change."""
        return stepping.iterate(text, self._function, visits, self._timeout).text or text

    def _sweep(self, sweep: Sweep, budget: int) -> Sweep:
        start = self._starts[-1]
        outcome = stepping.iterate(
            start, self._function, [range(budget)], self._timeout, trace=True
        )
        _record(outcome.stderr, sweep)
        if outcome.timed_out:
            sweep.cut_short = StopReason.TIMEOUT
        elif outcome.status:
            sweep.cut_short = StopReason.CRASH
            sweep.last_words = describe_death(outcome.status, _after_trace(outcome.stderr))
        elif len(sweep.visited) == budget:
            sweep.cut_short = StopReason.VISIT_BUDGET
        else:
            # Numbers would shift with each new value, in the next trace.
            sweep.text = stepping.with_names(outcome.text, self._function, TEMPORARY, TEMPORARY)
        return sweep


def _record(trace: str, sweep: Sweep) -> None:
    sweep.changed = False
    visited = ""
    # By the bodies of instructions, since a replacement takes over the name.
    replacements: dict[str, str] = {}
    superseded = None
    for kind, raw, raw_result in read_trace(trace):
        instruction, result = tidy(raw), tidy(raw_result)
        match kind:
            case Kind.SINK:
                sweep.sink(instruction)
            case Kind.VISIT:
                sweep.visit(instruction)
                visited, replacements, superseded = instruction, {}, None
            case Kind.REPLACE:
                replacements[_body(instruction)] = result
            case Kind.DEFER if visited:
                sweep.touch(visited)
            case Kind.MODIFY:
                superseded = _body(result)
                sweep.rewrite(visited, replacements.get(superseded, result))
            case Kind.SUPERSEDE:
                superseded = _body(instruction)
                sweep.rewrite(visited, result.replace("<badref>", split_result(visited)[0], 1))
            case Kind.ERASE if _body(instruction) == superseded:
                superseded = None
            case Kind.ERASE if _body(instruction) == _body(visited) and replacements:
                sweep.rewrite(visited, replacements.get(_body(visited), visited))
            case Kind.ERASE if visited:
                sweep.erase(instruction)
            case Kind.CHANGED:
                sweep.changed = True


def _body(instruction: str) -> str:
    return split_result(instruction)[1]


def _after_trace(stderr: str) -> bytes:
    lines = stderr.splitlines()
    return "\n".join(s for s in lines if not s.startswith(("IC: ", "ADD", " ", "INSTC"))).encode()
