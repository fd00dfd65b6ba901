"""An explanation as text, Markdown or JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict

from combench.diagnose.causes import LateChange
from combench.diagnose.explanation import Explanation, IterationDiff
from combench.diagnose.relations import Relation
from combench.diagnose.steps import Action, Change
from combench.records.measures import StopReason
from combench.reports import escape
from combench.reports.names import demangle
from combench.reports.options import DIFF_LINES, ReportFormat

_EFFECT_LINES = 12
_NOT_QUEUED = "Nothing queued the instruction again after that."


def format_explanation(explanation: Explanation, format: ReportFormat, full: bool) -> str:
    if format is ReportFormat.JSON:
        return json.dumps(asdict(explanation, dict_factory=_with_moments), indent=2)
    text = as_text(explanation, full)
    if format is ReportFormat.TEXT:
        return text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}diff\n{text}\n{fence}"


def _with_moments(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {name: getattr(value, "_asdict", lambda v=value: v)() for name, value in fields}


def as_text(explanation: Explanation, full: bool = False) -> str:
    """`full` leaves the first iteration's diff uncut."""
    blocks = [[_headline(explanation)]]
    blocks += [list(_iteration(each, full)) for each in explanation.iterations]
    blocks += [list(_ending(explanation)), explanation.notes]
    return "\n\n".join("\n".join(map(escape.printable, block)) for block in blocks if block)


def _headline(explanation: Explanation) -> str:
    stage = f", stage {explanation.stage}" if explanation.stage else ""
    who = f"{demangle(explanation.function)} ({explanation.module}{stage}) on {explanation.driver}"
    count = explanation.count
    match explanation.stop_reason:
        case StopReason.FIXPOINT:
            return f"{who}: a fixpoint in {count} iteration{'s' * (count != 1)}."
        case StopReason.NO_FIXPOINT:
            return f"{who}: no fixpoint."
        case StopReason.CRASH:
            return f"{who}: a crash in iteration {count}."
        case _:
            return f"{who}: iteration {count} does not end."


def _iteration(iteration: IterationDiff, full: bool) -> Iterator[str]:
    yield f"Iteration {iteration.number}"
    limit = DIFF_LINES if iteration.number == 1 and not full else len(iteration.diff)
    yield from _cut(iteration.diff, limit, "; --full shows them")
    if not iteration.diff:
        yield "The combiner reported a change, and the function reads the same."
    numbers = {late.change: number for number, late in enumerate(iteration.late, start=1)}
    for late, number in zip(iteration.late, numbers.values(), strict=True):
        first, *rest = _change(late.change)
        rest = _cut(late.diff, _EFFECT_LINES) or rest
        yield from ["", f"  {iteration.number}.{number} {first}"]
        yield from (f"      {line}" for line in [*rest, *_cause(late, numbers)])


def _change(change: Change) -> Iterator[str]:
    rule = f" by {change.rule}" if change.rule else ""
    match change.action:
        case Action.SINK:
            yield f"Sunk into {change.result or 'another block'}: {change.instruction}"
        case Action.MOVE:
            yield f"Moved back to {change.result}{rule}: {change.instruction}"
        case Action.DELETE:
            yield f"Deleted{rule}: {change.instruction}"
        case Action.TOUCH:
            yield f"Changed others{rule}: {change.instruction}"
        case Action.REWRITE:
            yield f"Rewritten{rule}: {change.instruction}"
            same = change.result == change.instruction
            yield "It reads the same: the change is nearby." if same else f"to: {change.result}"
    yield from _cut([f"and deleted: {each}" for each in change.erased], _EFFECT_LINES)


def _cause(late: LateChange, numbers: dict[Change, int]) -> Iterator[str]:
    enabler = late.enabler
    if late.relation is Relation.EARLY_VISIT:
        yield "Cause: its last visit came before the visit that made this condition known:"
        yield from (f"  {line}" for line in late.branch)
        if enabler is not None:
            yield f"The condition took that form {_when(enabler)}:"
            yield from (f"  {line}" for line in _cut(late.effect, _EFFECT_LINES))
        yield _NOT_QUEUED
    elif enabler is None:
        if late.relation is Relation.MISSED:
            yield "Cause: no change. It was possible all through the iteration before, and the"
            yield "combiner missed it then."
        else:
            yield "Cause: unknown. Visiting it alone does not repeat the change."
    elif late.relation is Relation.FOLLOWS:
        yield f"Cause: follows from {enabler.moment.iteration}.{numbers[enabler]}."
    else:
        yield f"Cause: a change {_when(enabler)} {late.relation}:"
        effect = late.effect or [f"  {enabler.instruction}"]
        yield from (f"  {line}" for line in _cut(effect, _EFFECT_LINES))
        if late.relation is Relation.STALE:
            yield "Its next visit lacked a condition, since nothing queued the branch again."
        elif late.relation is not Relation.MISSED:
            yield _NOT_QUEUED


def _when(change: Change) -> str:
    iteration, visit = change.moment
    where = f"visit {visit:,}" if visit else "prepare"
    return f"in iteration {iteration} ({', '.join(filter(None, [where, change.rule]))})"


def _ending(explanation: Explanation) -> Iterator[str]:
    if explanation.loops:
        yield "A true loop: the function keeps coming back to the same state."
        if explanation.cycle:
            yield "The shortest cycle:"
            yield from _numbered(explanation.cycle)
    elif explanation.stop_reason is StopReason.FIXPOINT:
        if explanation.count == 1:
            yield "Nothing to explain: the first iteration changes nothing."
        elif explanation.count == 2:
            yield "Nothing to explain: no change comes after the first iteration."
        else:
            yield f"Iteration {explanation.count} changes nothing: slow convergence, and no loop."
    elif explanation.stop_reason is StopReason.NO_FIXPOINT:
        yield f"No state came again in {explanation.count} iterations: it is slow, or it grows."
    elif explanation.last_changes:
        is_crash = explanation.stop_reason is StopReason.CRASH
        yield "Its last changes:" if is_crash else "No state came again. Its last changes:"
        yield from _numbered(explanation.last_changes)


def _numbered(changes: list[Change]) -> Iterator[str]:
    for number, change in enumerate(changes, start=1):
        first, *rest = _change(change)
        yield f"  {number}. {first}"
        yield from (f"      {line}" for line in rest)


def _cut(lines: list[str], limit: int, hint: str = "") -> list[str]:
    if len(lines) <= limit:
        return lines
    return [*lines[:limit], f"... and {len(lines) - limit:,} more lines{hint}."]
