"""Streams records into a run's Parquet files, in constant memory."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from combench.records.manifest import Manifest
from combench.records.measures import RuleCount
from combench.records.names import escape_bytes
from combench.records.rows import Columns, Rows, Source, total
from combench.records.schema import TABLES
from combench.runs.layout import table_path, write_manifest

_ROW_GROUP = 100_000
_TYPES: dict[type, pa.DataType] = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
}
_SAMPLED = ("seconds", "const_fold_seconds")


class Part(NamedTuple):
    """One shard's records from `tabulate`, or a slice of them."""

    source: Source
    rows: Rows
    repeat: int = 0


def write_run(folder: Path, manifest: Manifest, parts: Iterable[Part]) -> None:
    """Store a run in `folder`. The parts of one source and repeat must follow each other."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        tables = {name: stack.enter_context(closing(_Table(folder, name))) for name in TABLES}
        for (source, repeat), group in groupby(parts, lambda part: (part.source, part.repeat)):
            _write_source(tables, source, repeat, (part.rows for part in group))
    write_manifest(folder, manifest)


def schema_of(table: str) -> pa.Schema:
    return pa.schema([(column.name, _TYPES[column.type]) for column in TABLES[table]])


class _Table:
    def __init__(self, folder: Path, name: str) -> None:
        self._schema = schema_of(name)
        # Given a name, pyarrow would take `before:llvm` for a URI.
        self._sink = pa.OSFile(os.fsencode(table_path(folder, name)), "wb")  # type: ignore[arg-type]
        self._file = pq.ParquetWriter(
            self._sink, self._schema, compression="zstd", write_page_checksum=True
        )
        self._pending: dict[str, list[Any]] = {name: [] for name in self._schema.names}

    def append(self, source: Source, columns: Columns) -> None:
        length = len(next(iter(columns.values())))
        labels: Columns = {name: [label] * length for name, label in source._asdict().items()}
        values = labels | columns
        values["stage"] = [stage or source.stage for stage in values["stage"]]
        for name, pending in self._pending.items():
            pending.extend(values[name])
        if len(self._pending["stage"]) >= _ROW_GROUP:
            self._flush()

    def close(self) -> None:
        with self._sink, self._file:
            if self._pending["stage"]:
                self._flush()

    def _flush(self) -> None:
        arrays = [_array(self._pending[field.name], field.type) for field in self._schema]
        self._pending = {name: [] for name in self._schema.names}
        self._file.write_table(pa.table(arrays, schema=self._schema))


def _array(values: list[Any], kind: pa.DataType) -> Any:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array([text and escape_bytes(text) for text in values], kind)


def _write_source(
    tables: dict[str, _Table], source: Source, repeat: int, shards: Iterable[Rows]
) -> None:
    tried: Counter[str] = Counter()
    fired: Counter[str] = Counter()
    times: defaultdict[str, list[float | None]] = defaultdict(list)
    lost_a_shard = False
    for rows in shards:
        if rows["executions"]["function"]:
            for name in _SAMPLED:
                times[name].append(total(rows["executions"][name]))
        elif rows["errors"]["kind"]:
            lost_a_shard = True
        if repeat == 0:
            for table in ("executions", "iterations", "errors"):
                tables[table].append(source, rows[table])
            for count in map(RuleCount, *(rows["rules"][name] for name in RuleCount._fields)):
                tried[count.rule] += count.tried
                fired[count.rule] += count.fired
        elif rows["errors"]["kind"]:
            # What failed took an unknown time.
            for name in _SAMPLED:
                times[name].append(None)
    tables["rules"].append(source, _rule_columns(tried, fired))
    if times:
        sample: dict[str, Sequence[Any]] = {
            name: [None if lost_a_shard else total(times[name])] for name in _SAMPLED
        }
        tables["samples"].append(source, sample | {"repeat": [repeat]})


def _rule_columns(tried: Counter[str], fired: Counter[str]) -> Columns:
    names = sorted(tried)
    return {
        "rule": names,
        "tried": [tried[name] for name in names],
        "fired": [fired[name] for name in names],
    }
