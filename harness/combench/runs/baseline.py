"""A run reduced to what repeats exactly, which is small enough to commit."""

import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from combench.atomic import write_atomically
from combench.errors import InputError
from combench.records.schema import TABLES
from combench.runs.folder import check_destination
from combench.runs.layout import MANIFEST, table_path, write_manifest
from combench.runs.stored import Run
from combench.runs.writer import schema_of


def write_baseline(run: Run, folder: Path) -> None:
    """Copy `run` without its times and its machine. The same counts give the same tables."""
    if folder.resolve() == run.path.resolve():
        raise InputError(f"{folder} is the run itself, and would lose its times. Name another.")
    check_destination(folder)
    if folder.is_dir() and any(folder.iterdir()) and not (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds files and is not a run. Name a new or empty folder.")
    # Everything is read first, so that a damaged run leaves the old baseline whole.
    tables = {table: _counts_only(run, table) for table in TABLES}
    folder.mkdir(parents=True, exist_ok=True)
    for table, content in tables.items():
        write_atomically(table_path(folder, table), content)
    manifest = run.manifest.copy()
    manifest["machine"] = {}
    write_manifest(folder, manifest)


def _counts_only(run: Run, table: str) -> bytes:
    schema, content = schema_of(table), io.BytesIO()
    with pq.ParquetWriter(
        content, schema, compression="zstd", compression_level=6, write_page_checksum=True
    ) as file:
        for rows in run.batches(table, schema.names) if table != "samples" else ():
            columns = [
                pa.nulls(len(rows)) if pa.types.is_floating(field.type) else rows[field.name]
                for field in schema
            ]
            file.write_table(pa.table(columns, names=schema.names).cast(schema))
    return content.getvalue()
