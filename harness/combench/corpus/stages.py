"""Keeps each module's stages in the cache."""

import json
from functools import partial
from pathlib import Path
from typing import NamedTuple

from combench.atomic import remove
from combench.corpus.cache import cache_root, cached, file_digest, key_of, lock
from combench.llvm.calls import LLVM_VERSION
from combench.llvm.stages import STEPS, make_stages
from combench.records.measures import Failure, StopReason
from combench.records.scenario import STAGES

_REPORT = "failures.json"


class Stages(NamedTuple):
    paths: dict[str, Path]
    failures: list[Failure]


def stages_of(module: Path, timeout: float) -> Stages:
    entry = f"stages/{key_of(file_digest(module), LLVM_VERSION, STEPS)}"
    _forget_failure(entry, timeout)
    folder = cached(entry, partial(_make, module, timeout))
    paths = {stage: folder / f"{stage}.bc" for stage in STAGES}
    _, failures = json.loads((folder / _REPORT).read_bytes())
    return Stages(
        {stage: path for stage, path in paths.items() if path.exists()},
        [Failure(*failure) for failure in failures],
    )


def _make(module: Path, timeout: float, folder: Path) -> None:
    folder.mkdir()
    failures = make_stages(module, folder, timeout)
    if any(failure.kind == StopReason.CRASH for failure in failures):
        # Only a crash that repeats may be kept: the process might have been killed from outside.
        for path in list(folder.iterdir()):
            path.unlink()
        failures = make_stages(module, folder, timeout)
    (folder / _REPORT).write_text(json.dumps([timeout, failures]))


def _forget_failure(entry: str, timeout: float) -> None:
    """Stages that failed get another try once they are allowed more time."""
    report = cache_root() / entry / _REPORT
    with lock(entry):
        if report.exists():
            allowed, failures = json.loads(report.read_bytes())
            if failures and allowed < timeout:
                remove(report.parent)
