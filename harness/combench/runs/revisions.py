"""The versions of a committed run, out of git's history."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from combench.errors import InputError
from combench.records.schema import TABLES
from combench.runs.layout import MANIFEST, table_path
from combench.runs.stored import Run, load


class Revision(NamedTuple):
    commit: str
    subject: str
    run: Run


def revisions(folder: Path, scratch: Path) -> Iterator[Revision]:
    """The run in `folder` at each commit that changed it, oldest first, copied into `scratch`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a committed run.")
    # Following first parents keeps the series in the order in which the branch saw it.
    log = _git(folder, "log", "--reverse", "--first-parent", "--format=%h %s", "--", ".")
    commits = [line.decode(errors="replace").partition(" ") for line in log.splitlines()]
    found = [each for each in commits if _git(folder, "ls-tree", each[0], "--", MANIFEST)]
    if not found:
        raise InputError(f"no commit holds a run in {folder}. Commit one, or name runs instead.")
    for commit, _, subject in found:
        yield Revision(commit, subject, _check_out(folder, commit, scratch / commit))


def _check_out(folder: Path, commit: str, copy: Path) -> Run:
    copy.mkdir()
    for path in [copy / MANIFEST, *(table_path(copy, table) for table in TABLES)]:
        path.write_bytes(_git(folder, "cat-file", "blob", f"{commit}:./{path.name}"))
    return load(copy)


def _git(folder: Path, *arguments: str) -> bytes:
    result = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip()
        raise InputError(f"cannot read the history of {folder}: {cause}")
    return result.stdout
