"""The late changes of a whole run, grouped by cause."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from combench.diagnose.explanation import Explanation, explain_subject
from combench.diagnose.listing import opcode_of
from combench.diagnose.relations import Relation
from combench.diagnose.revisit import Batch, batches_of, subjects_of
from combench.diagnose.selection import Choice, executions_of
from combench.diagnose.steps import Change
from combench.diagnose.subject import Subject
from combench.processes.child import ChildDiedError
from combench.processes.pool import LocalPool, completed, run_all
from combench.progress import progress
from combench.records.measures import StopReason
from combench.reports import render
from combench.reports.document import COUNT, Field, Section, listing, plural
from combench.reports.options import TOP, ReportFormat
from combench.reports.parts import parts_of
from combench.runs.stored import Run

# The first iteration, one that changes something late, and the idle one.
_FEWEST_LATE_ITERATIONS = 3
_EXECUTION = ["corpus", "module", "stage", "function"]
_CAUSE = ["driver", "relation", "late", "enabler"]
_COLUMNS = [
    "driver",
    *_EXECUTION,
    "execution",
    "iteration",
    "action",
    "instruction",
    "result",
    "rule",
    "follows",
    *_CAUSE[1:],
    "enabling_instruction",
]
_FIELDS = {
    "driver": Field("Driver"),
    "changes": Field("Changes", COUNT),
    "executions": Field("Executions", COUNT),
    "late": Field("Missed"),
    "enabler": Field("Because"),
    "relation": Field("Which"),
    "function": Field("For example"),
    "stage": Field("Stage"),
}


@dataclass(frozen=True)
class Survey:
    """`changes` has a row for each late change. One that follows another shares its cause."""

    changes: pd.DataFrame
    explained: int
    notes: list[str]

    @property
    def causes(self) -> pd.DataFrame:
        """The to-do list: first the cause behind most executions."""
        return self._ranked(_CAUSE)

    @property
    def relations(self) -> pd.DataFrame:
        return self._ranked(_CAUSE[:2]).drop(columns=["module", "stage", "function"])

    def format(self, format: ReportFormat = ReportFormat.TEXT, top: int | None = TOP) -> str:
        if format == ReportFormat.JSON:
            tables = {name: getattr(self, name) for name in ("relations", "causes", "changes")}
            return render.as_json({"explained": self.explained, "notes": self.notes, **tables})
        count = (
            f"{plural(len(self.changes), 'late change')} in {plural(self.explained, 'execution')}."
        )
        nothing = "Nothing to explain: no change comes after a first iteration."
        causes = self.causes
        by_relation = _FIELDS | {"relation": Field("The earlier change")}
        sections = [
            Section(lines=[count if self.explained else nothing]),
            *listing("By how they were enabled", self.relations, by_relation),
            *listing("By cause", causes.head(top or len(causes)), _FIELDS, len(causes)),
            *([Section(notes=self.notes)] if self.notes else []),
        ]
        return render.as_prose(sections, format)

    def __str__(self) -> str:
        return self.format()

    def _repr_markdown_(self) -> str:
        return self.format(ReportFormat.MARKDOWN)

    def _ranked(self, key: list[str]) -> pd.DataFrame:
        groups = self.changes.groupby(key, sort=True)
        rows = groups.agg(changes=("execution", "size"), executions=("execution", "nunique"))
        rows = rows.join(groups[["module", "stage", "function"]].first()).reset_index()
        order = ["driver", "executions", "changes"]
        return rows.sort_values(order, ascending=[True, False, False], ignore_index=True)


def survey(run: Run, choice: Choice, limit: int | None, jobs: int | None) -> Survey:
    """Explain the executions that changed something late, at most `limit` for each driver."""
    rows = executions_of(run, choice)
    # Having no fixpoint yet is no obstacle to explaining the first iterations.
    is_unsettled = rows["stop_reason"] == StopReason.NO_FIXPOINT
    rows["failed"] &= ~is_unsettled
    notes = list(_left_out(run, rows))
    is_opt = rows["part"].isin([n for n, part in enumerate(parts_of(run)) if part.driver == "opt"])
    is_late = (rows["iterations"] >= _FEWEST_LATE_ITERATIONS).fillna(False) | is_unsettled
    late = rows[is_late & ~rows["failed"] & ~is_opt]
    if limit and late["part"].value_counts().max() > limit:
        notes.append(f"This is a sample of {limit:,} for each driver, of {len(late):,} in all.")
        late = late.sample(frac=1, random_state=0).groupby("part").head(limit).sort_index()
    batches = batches_of(run, late, choice.inputs, choice.settings)
    results: dict[int, list[dict[str, Any]]] = {}
    with LocalPool(jobs) as pool:
        extracted = run_all(pool, [partial(_subjects, batch) for batch in batches], "Extracting")
        subjects = [subject for outcome in extracted for subject in outcome.result()]
        tasks = [partial(explain_subject, subject) for subject in subjects]
        for number, outcome in progress(
            completed(pool, enumerate(tasks)), "Explaining", len(tasks)
        ):
            if not isinstance(outcome.exception(), ChildDiedError):
                results[number] = list(_rows(outcome.result(), subjects[number], number))
    explained = sum(map(bool, results.values()))
    if explained < len(late):
        missed = plural(len(late) - explained, "execution")
        notes.append(f"Not explained: {missed} whose late changes did not come again alone.")
    changes = [row for number in sorted(results) for row in results[number]]
    return Survey(pd.DataFrame(changes, columns=_COLUMNS), explained, notes)


def _subjects(batch: Batch) -> list[Subject]:
    return list(subjects_of(batch))


def _left_out(run: Run, rows: pd.DataFrame) -> Iterator[str]:
    parts = [parts_of(run)[number] for number in rows["part"].unique()]
    if opts := [part.label for part in parts if part.driver == "opt"]:
        yield f"Left out: {', '.join(opts)}, since only python and llvm tell causes."
    if capped := int((rows["stop_reason"] == StopReason.CAP).sum()):
        yield f"A cap stopped {plural(capped, 'execution')}, which may hide late changes."
    if failed := int(rows["failed"].sum()):
        example = shlex.quote(rows.loc[rows["failed"], "function"].iloc[0])
        yield f"Left out: {plural(failed, 'failure')}. Explain each by name: --function {example}"


def _rows(explanation: Explanation, subject: Subject, number: int) -> Iterator[dict[str, Any]]:
    by_change = {late.change: late for late in explanation.late}
    for late in explanation.late:
        root = late
        for _ in by_change:
            if root.relation is not Relation.FOLLOWS or root.enabler is None:
                break
            root = by_change[root.enabler]
        change = late.change
        yield {
            "driver": explanation.driver,
            **{name: getattr(subject, name) for name in _EXECUTION},
            "execution": number,
            "iteration": change.moment.iteration,
            "action": str(change.action),
            "instruction": change.instruction,
            "result": change.result,
            "rule": change.rule or None,
            "follows": root is not late,
            "relation": str(root.relation),
            "late": root.change.kind,
            "enabler": _sort_of(root.enabler) if root.enabler else "",
            "enabling_instruction": root.enabler.instruction if root.enabler else None,
        }


def _sort_of(enabler: Change) -> str:
    return enabler.rule or f"{enabler.action} {opcode_of(enabler.instruction)}"
