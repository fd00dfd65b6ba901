"""Keeps each shard's records the moment they arrive, so that a killed run can be resumed."""

import errno
import gzip
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from combench.errors import InputError
from combench.records.measures import Measurement
from combench.records.rows import Rows, in_slices, tabulate

# For real LLVM a shard is a whole module, which can have millions of executions.
_SLICE_ROWS = 20_000
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS shards (job INTEGER, shard INTEGER, rows BLOB, UNIQUE (job, shard));
"""


class ShardKey(NamedTuple):
    job: int
    shard: int


def pack(measurement: Measurement) -> bytes:
    """The form in which records leave a worker, so that the scheduler only passes them on."""
    packed = BytesIO()
    with gzip.open(packed, "wt", compresslevel=1) as lines:
        for rows in in_slices(tabulate(measurement), _SLICE_ROWS):
            print(json.dumps(rows), file=lines)
    return packed.getvalue()


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def finished(self) -> set[ShardKey]:
        return {ShardKey(*key) for key in self._database.execute("SELECT job, shard FROM shards")}

    def add(self, key: ShardKey, packed: bytes) -> None:
        self._database.execute("INSERT INTO shards VALUES (?, ?, ?)", (*key, packed))

    def in_order(self) -> Iterator[tuple[int, Rows]]:
        """Each shard's job and records, in slices, however the workers happened to finish."""
        query = "SELECT job, rows FROM shards ORDER BY job, shard"
        for job, packed in self._database.execute(query):
            with gzip.open(BytesIO(packed)) as lines:
                yield from ((job, json.loads(line)) for line in lines)


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    path = folder / "journal.sqlite"
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.executescript(_SCHEMA)
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path)) from error
        raise InputError(
            f"{path}: {error}. Check that the disk has room and continue with --resume, or "
            "start afresh without it."
        ) from error
