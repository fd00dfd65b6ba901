"""Takes a measure of the modules that a run of the same inputs would combine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from combench.combiner.options import CombinerOptions
from combench.corpus.inputs import Input
from combench.drivers.combiner_variants import combiner_variants
from combench.drivers.protocol import Snapshot
from combench.drivers.settings import Settings
from combench.errors import InputError, explain_os_errors
from combench.ir.module import Module
from combench.llvm.modules import printed_text
from combench.processes.pool import LocalPool, run_all
from combench.runs.snapshots import collect_material

if TYPE_CHECKING:
    import pandas as pd

Inputs = Input | list[Input]
Policies = Mapping[str, object] | None
Row = dict[str, object]
# It runs in a worker.
Measure = Callable[[Module, CombinerOptions], list[Row]]


def tabulate(
    measure: Measure,
    inputs: Inputs,
    policies: Policies = None,
    stages: Sequence[str] = (),
    rules: Sequence[str | os.PathLike[str]] = (),
) -> pd.DataFrame:
    """Its rows for each variant of `policies`, with `corpus`, `module`, `stage` and `variant`."""
    import pandas as pd

    variants = combiner_variants(Settings(policies=policies or {}, rules=rules))
    with explain_os_errors(), LocalPool() as pool:
        cases = [(at, name) for at in _snapshots(inputs, stages, pool) for name in variants]
        tasks = [partial(_measured, measure, at.path, variants[name]) for at, name in cases]
        outcomes = run_all(pool, tasks, "Measuring")
    return pd.DataFrame(
        {"corpus": at.corpus, "module": at.module, "stage": at.stage, "variant": name, **row}
        for (at, name), outcome in zip(cases, outcomes, strict=True)
        for row in outcome.result()
    )


def _snapshots(inputs: Inputs, stages: Sequence[str], pool: LocalPool) -> Iterator[Snapshot]:
    """Files that are measured as they are have no stage, and are always taken."""
    listed = inputs if isinstance(inputs, list) else [inputs]
    material = collect_material(listed, Settings(), [], pool)
    for source, failure in material.failures:
        raise InputError(f"{source.module}: {failure.message}")
    if staged := {snapshot.stage for snapshot in material.snapshots} - {""}:
        for stage in sorted(set(stages) - staged):
            raise InputError(f"unknown stage {stage!r}. Choose {', '.join(sorted(staged))}.")
    return (at for at in material.snapshots if not stages or at.stage in ("", *stages))


def _measured(measure: Measure, path: Path, options: CombinerOptions) -> list[Row]:
    return measure(Module(printed_text(path.read_bytes())), options)
