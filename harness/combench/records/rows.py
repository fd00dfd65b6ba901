"""Turns a driver's measurement into the columns of the schema."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from combench.records.measures import Execution, Failure, Iteration, Measurement, RuleCount

# A table's values by column. The columns of `Source` are left out, except for `stage`, which is
# None wherever the source's own applies.
Columns = dict[str, Sequence[Any]]
Rows = dict[str, Columns]


class Source(NamedTuple):
    """Who measured what: the values of `schema.SOURCE`."""

    corpus: str
    module: str
    stage: str = ""
    driver: str = ""
    variant: str = ""


_SLICED = ("executions", "iterations")
_SUMMED = (
    "visits",
    "rewrites",
    "const_fold_calls",
    "const_fold_seconds",
    "seconds",
    "prepare_seconds",
)


def tabulate(measurement: Measurement) -> Rows:
    """Plain values only, so that the result goes through JSON unchanged."""
    executions = _execution_columns(measurement.executions)
    return {
        "executions": executions,
        "iterations": _iteration_columns(measurement.executions, executions),
        "rules": _transpose(RuleCount._fields, measurement.rules),
        "errors": _transpose(Failure._fields, _failures(measurement)),
    }


def in_slices(rows: Rows, size: int) -> Iterator[Rows]:
    """The first has all the rules and errors, so that none passes for a shard that was lost."""
    longest = max(len(rows[table]["function"]) for table in _SLICED)
    for start in range(0, max(1, longest), size):
        part, rest = slice(start, start + size), slice(0 if start else None)
        yield {
            table: {
                name: each[part if table in _SLICED else rest] for name, each in columns.items()
            }
            for table, columns in rows.items()
        }


def total(values: Sequence[float | None]) -> float | None:
    """The sum, or None if any part of it was not measured."""
    return None if None in values else sum(values)  # type: ignore[arg-type]


def _transpose(names: Sequence[str], records: Iterable[tuple[Any, ...]]) -> Columns:
    columns = list(zip(*records, strict=True)) or [()] * len(names)
    return dict(zip(names, columns, strict=True))


def _execution_columns(executions: list[Execution]) -> Columns:
    columns = _transpose(Execution._fields, executions)
    sweeps = columns["iterations"]
    columns["iterations"] = [len(iterations) for iterations in sweeps]
    columns["execution"] = _ordinals(zip(columns["function"], columns["stage"], strict=True))
    columns["worklist_initial"] = [each[0].worklist_initial if each else None for each in sweeps]
    columns["worklist_peak"] = [_peak(iterations) for iterations in sweeps]
    for name in _SUMMED:
        field = Iteration._fields.index(name)
        columns[name] = [_work(execution, field) for execution in executions]
    return columns


def _ordinals(keys: Iterable[object]) -> list[int]:
    seen: Counter[object] = Counter()
    ordinals = []
    for key in keys:
        ordinals.append(seen[key])
        seen[key] += 1
    return ordinals


def _peak(iterations: list[Iteration]) -> int | None:
    peaks = [each.worklist_peak for each in iterations if each.worklist_peak is not None]
    return max(peaks, default=None)


def _work(execution: Execution, field: int) -> float | None:
    if not execution.iterations and execution.stop_reason.is_finding:
        return None
    return total([iteration[field] for iteration in execution.iterations])


def _iteration_columns(executions: list[Execution], execution_columns: Columns) -> Columns:
    counts = execution_columns["iterations"]
    columns = _transpose(Iteration._fields, (each for one in executions for each in one.iterations))
    columns["iteration"] = [number + 1 for count in counts for number in range(count)]
    for name in ("function", "stage", "execution"):
        pairs = zip(execution_columns[name], counts, strict=True)
        columns[name] = [value for value, count in pairs for _ in range(count)]
    return columns


def _failures(measurement: Measurement) -> list[Failure]:
    """The driver's own failures, and one for each finding that it did not explain."""
    explained = {(failure.function, failure.kind) for failure in measurement.failures}
    return measurement.failures + [
        Failure(
            each.stop_reason,
            f"stopped by {each.stop_reason} in iteration {max(1, len(each.iterations))}",
            each.function,
            each.stage,
        )
        for each in measurement.executions
        if each.stop_reason.is_finding and (each.function, each.stop_reason) not in explained
    ]
