"""A run on disk, as DataFrames."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.extensions import ExtensionDtype

from combench.errors import InputError
from combench.records.manifest import Manifest
from combench.records.names import escape_bytes
from combench.records.schema import SOURCE, TABLES
from combench.runs.layout import read_manifest, table_path

# These have few distinct values, so they load as categoricals.
_LABELS = [*(column.name for column in SOURCE), "stop_reason"]
_NULLABLE = {"int64": pd.Int64Dtype(), "double": pd.Float64Dtype(), "bool": pd.BooleanDtype()}


class Run:
    """The stored outcome of measuring. Each table is read when it is first used."""

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest
        # Held open, so that a later run into the same folder cannot change this one's tables.
        self._files = {table: self._open(table) for table in TABLES}

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.count('executions'):,} executions>"

    def _repr_html_(self) -> str:
        """Jupyter shows a run as its table."""
        from combench.reports.table import table_html

        return table_html(self)

    @cached_property
    def executions(self) -> pd.DataFrame:
        return self.read("executions")

    @cached_property
    def iterations(self) -> pd.DataFrame:
        return self.read("iterations")

    @cached_property
    def rules(self) -> pd.DataFrame:
        return self.read("rules")

    @cached_property
    def errors(self) -> pd.DataFrame:
        return self.read("errors")

    @cached_property
    def samples(self) -> pd.DataFrame:
        return self.read("samples")

    def count(self, table: str) -> int:
        """The number of rows in `table`, without reading them."""
        return self._files[table].metadata.num_rows

    def read(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Some columns of `table`, read afresh: the way to go through a large run."""
        return as_frame(self.read_arrow(table, columns))

    def read_arrow(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        names = [column.name for column in TABLES[table]] if columns is None else columns
        rows = pa.concat_tables(self.batches(table, names))
        if (at := rows.schema.get_field_index("function")) < 0:
            return rows
        return rows.set_column(at, "function", rows["function"].cast(pa.string()))

    def batches(self, table: str, columns: Sequence[str]) -> Iterator[pa.Table]:
        """Some columns, a row group at a time. Labels and `function` come as dictionaries."""
        file, names = self._files[table], list(columns)
        try:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, names).select(names)
            if not file.num_row_groups:
                yield file.read(names).select(names)
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(table, str(error)) from error

    def _open(self, table: str) -> pq.ParquetFile:
        names = [column.name for column in TABLES[table]]
        try:
            file = pq.ParquetFile(
                pa.OSFile(os.fsencode(table_path(self.path, table))),  # type: ignore[arg-type]
                read_dictionary=[name for name in names if name in (*_LABELS, "function")],
                page_checksum_verification=True,
            )
        except FileNotFoundError as error:
            raise self._damaged(table, "the file is missing") from error
        except (pa.ArrowException, OSError, KeyError) as error:
            raise self._damaged(table, str(error)) from error
        if missing := [name for name in names if name not in file.schema_arrow.names]:
            raise self._damaged(table, f"it has no column {missing[0]}")
        self._require_own_rows(table, file)
        return file

    def _require_own_rows(self, table: str, file: pq.ParquetFile) -> None:
        """Each row group states its least and greatest label, so this reads no row."""
        listed = _listed_labels(self.manifest)
        if table == "errors":
            del listed["module"]  # One that LLVM refused is not among the inputs.
        for column, labels in listed.items():
            for label in _extremes(file, column):
                if label not in labels:
                    raise InputError(
                        f"{table_path(self.path, table)} is from another run: this one has no "
                        f"{column} {label!r}. Put back the run's own file, or measure again."
                    )

    def _damaged(self, table: str, cause: str) -> InputError:
        path = table_path(self.path, table)
        return InputError(f"{path} is damaged: {cause.strip().rstrip('.')}. Measure again.")


def _listed_labels(manifest: Manifest) -> dict[str, set[str]]:
    inputs, drivers = manifest["inputs"], manifest["drivers"]
    labels = {
        "corpus": [entry["corpus"] for entry in inputs],
        "module": [entry["module"] for entry in inputs],
        # Both are empty for what failed before any driver saw it.
        "driver": ["", *(entry["driver"] for entry in drivers)],
        "variant": ["", *(entry["variant"] for entry in drivers)],
    }
    return {column: set(map(escape_bytes, names)) for column, names in labels.items()}


def _extremes(file: pq.ParquetFile, column: str) -> Iterator[object]:
    index = file.schema_arrow.names.index(column)
    for group in range(file.num_row_groups):
        statistics = file.metadata.row_group(group).column(index).statistics
        if statistics is not None and statistics.has_min_max:
            yield from (statistics.min, statistics.max)


def load(path: str | os.PathLike[str]) -> Run:
    """Open the finished run in the folder `path`."""
    folder = Path(path)
    manifest = read_manifest(folder)
    if not manifest["complete"]:
        raise InputError(
            f"{folder} is incomplete: its run is under way or was interrupted. "
            "To finish it, repeat its command with --resume."
        )
    return Run(folder, manifest)


Stored: TypeAlias = Run | str | os.PathLike[str]


def as_run(given: Stored) -> Run:
    """A run, or its folder, as the API takes it."""
    if not isinstance(given, Run | str | os.PathLike):
        raise InputError(f"a {type(given).__name__} is no run. Give each run or its folder.")
    return given if isinstance(given, Run) else load(given)


def as_runs(given: Sequence[Stored]) -> list[Run]:
    if not given:
        raise InputError("there is no run. Give a run or its folder.")
    return [as_run(each) for each in given]


def as_frame(rows: pa.Table) -> pd.DataFrame:
    return rows.to_pandas(types_mapper=_nullable)


def _nullable(kind: pa.DataType) -> ExtensionDtype | None:
    return _NULLABLE.get(str(kind))
