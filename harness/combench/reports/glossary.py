"""Writes docs/columns.md from the schema."""

from collections.abc import Iterable

from combench.records import schema

_INTRODUCTION = """\
<!-- Generated from records/schema.py by `make glossary`. -->
# Columns

The tables of a [stored run](runs.md). Counts are exact and repeat; times are samples. What a
driver cannot measure is null, never 0."""

_ROWS = {
    "executions": "One row for each run of a combiner on one function. `worklist_peak` is the "
    "highest of its iterations', and the other shared measures but `worklist_initial` are sums.",
    "iterations": "One row for each sweep: fill the worklist, then drain it.",
    "rules": "One row for each rule of the Python combiner that was tried on a module and stage.",
    "errors": "One row for each finding. `driver` is empty if the module failed before any "
    "driver saw it.",
    "samples": "One row for each module, stage, driver and repeat.",
}


def glossary() -> str:
    both = [c for c in schema.EXECUTIONS if c in schema.ITERATIONS and c not in schema.SOURCE]
    blocks = [
        _INTRODUCTION,
        "## In every table",
        _table(schema.SOURCE),
        "## In `executions` and `iterations`",
        _table(both),
    ]
    for name, columns in schema.TABLES.items():
        given = [*schema.SOURCE, *(both if name in ("executions", "iterations") else ())]
        blocks += [f"## `{name}`", _ROWS[name], _table(c for c in columns if c not in given)]
    return "\n\n".join(blocks)


def _table(columns: Iterable[schema.Column]) -> str:
    rows = [f"| `{name}` | {kind.__name__} | {meaning} |" for name, kind, meaning in columns]
    return "\n".join(["| column | type | meaning |", "| --- | --- | --- |", *rows])


if __name__ == "__main__":
    print(glossary())
