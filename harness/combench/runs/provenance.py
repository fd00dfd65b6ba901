"""Describes a run for its manifest."""

import json
import os
import platform
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime

import llvmlite.binding as llvm

from combench.corpus.inputs import Input
from combench.drivers.protocol import Driver
from combench.drivers.settings import Settings
from combench.processes.pool import available_cores
from combench.processes.tether import run_tethered
from combench.records.manifest import FORMAT_VERSION, Manifest
from combench.runs.snapshots import Material
from combench.runs.tools import tool_versions


def describe_run(
    inputs: Sequence[Input], settings: Settings, material: Material, drivers: list[Driver]
) -> Manifest:
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        complete=False,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=asdict(settings) | {"scenario": "+".join(sorted(material.scenarios))},
        given=[os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)],
        inputs=material.inputs,
        drivers=[driver.describe() for driver in drivers],
        tools=tool_versions(),
        commit=_working_commit(),
        machine={
            "system": platform.system(),
            "architecture": platform.machine(),
            "processor": llvm.get_host_cpu_name(),
            "cores": available_cores(),
        },
    )
    # As it will be read back, so that it can be compared with a stored one.
    stored: Manifest = json.loads(json.dumps(manifest, default=str))
    return stored


def _working_commit() -> str | None:
    if shutil.which("git") is None:
        return None
    found = run_tethered(["git", "rev-parse", "--verify", "--quiet", "HEAD"])
    return found.stdout.decode().strip() or None
