"""A run's folder while it is written. A finished run there stays until the new one is whole."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from combench.atomic import remove
from combench.errors import InputError
from combench.progress import note
from combench.records.manifest import Manifest
from combench.records.schema import TABLES
from combench.runs.layout import MANIFEST, UNFINISHED, read_manifest, table_path, write_manifest

# What `make bench` draws from a run. It would be out of date beside the next one.
_DERIVED = ("report.html", "histogram.png")
# Counts mix only if all these agree.
_IDENTITY = ("format_version", "settings", "inputs", "drivers", "tools")


def check_destination(folder: Path) -> None:
    """Refuse, before any work, a place where the run would overwrite what is not a run."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file. Name a folder.")
    for place in (folder, folder / UNFINISHED):
        has_manifest = (place / MANIFEST).exists()
        if has_manifest and b'"format_version"' not in (place / MANIFEST).read_bytes():
            raise InputError(f"{place / MANIFEST} is not a run's. Choose another --out folder.")
    traces = (folder / MANIFEST, folder / UNFINISHED / MANIFEST, table_path(folder, "executions"))
    if not any(trace.exists() for trace in traces):
        # A kill can leave a manifest half written, and nothing else.
        work = (path for path in folder.glob(f"{UNFINISHED}/*") if path.stem != MANIFEST)
        for path in chain(work, (folder / name for name in _DERIVED)):
            if path.exists():
                raise InputError(f"a run would remove {path}. Choose another --out folder.")


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Runs into one folder take turns."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(f"Waiting for another run that writes to {folder}")
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def is_finished(folder: Path, manifest: Manifest) -> bool:
    """Whether `folder` holds the very run that `manifest` describes, and no later attempt."""
    if (folder / UNFINISHED / MANIFEST).exists() or not (folder / MANIFEST).exists():
        return False
    stored = read_manifest(folder)
    return stored["complete"] and not _differences(stored, manifest)


def begin(folder: Path, manifest: Manifest, *, resume: bool) -> Path:
    """Returns the folder for the work under way."""
    unfinished = folder / UNFINISHED
    was_interrupted = (unfinished / MANIFEST).exists()
    if was_interrupted and resume:
        if differences := _differences(read_manifest(unfinished), manifest):
            raise InputError(
                f"cannot resume {folder}, which was begun with other {', '.join(differences)}. "
                "Repeat its command as it was, or start afresh without --resume."
            )
        return unfinished
    if was_interrupted:
        note(f"Starting afresh in {folder}. With --resume, an interrupted run is continued.")
    remove(unfinished)
    unfinished.mkdir()
    write_manifest(unfinished, manifest)
    if not (folder / MANIFEST).exists():
        write_manifest(folder, manifest)
    return unfinished


def finish(folder: Path, manifest: Manifest) -> None:
    """Move the tables into place. A kill leaves the former run, or one that can be resumed."""
    unfinished = folder / UNFINISHED
    write_manifest(folder, manifest)
    for name in _DERIVED:
        remove(folder / name)
    for table in TABLES:
        table_path(unfinished, table).replace(table_path(folder, table))
    write_manifest(folder, manifest | {"complete": True})


def tidy(folder: Path) -> None:
    remove(folder / UNFINISHED / MANIFEST)
    remove(folder / UNFINISHED)


def _differences(stored: Manifest, wanted: Manifest) -> list[str]:
    differences = []
    for section in _IDENTITY:
        old, new = dict(stored)[section], dict(wanted)[section]
        if isinstance(old, dict) and isinstance(new, dict):
            if keys := [key for key in old | new if old.get(key) != new.get(key)]:
                differences.append(f"{section} ({', '.join(keys)})")
        elif old != new:
            differences.append(section)
    return differences
