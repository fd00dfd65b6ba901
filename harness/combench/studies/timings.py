"""The combiner's time in processor seconds, which other work on the machine disturbs least."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence
from functools import partial
from time import process_time
from typing import TYPE_CHECKING

from combench.combiner.module import functions_of, make_combiner
from combench.combiner.options import CombinerOptions
from combench.ir.module import Module
from combench.records.limits import Limits
from combench.studies.samples import Inputs, Policies, Row, tabulate

if TYPE_CHECKING:
    import pandas as pd

_SITES = [f"const_fold_{site}_seconds" for site in ("instruction", "operand", "visit")]


def timings(
    inputs: Inputs,
    policies: Policies = None,
    stages: Sequence[str] = (),
    *,
    repeat: int = 3,
    rules: Sequence[str | os.PathLike[str]] = (),
) -> pd.DataFrame:
    """For each `function` and `repeat`: `cpu_seconds`, `visits`, `rewrites`, the `instructions`
    left, and each site's `const_fold_SITE_seconds`, which are by the clock."""
    return tabulate(partial(_measure, repeat=repeat), inputs, policies, stages, rules)


def _measure(module: Module, options: CombinerOptions, *, repeat: int) -> list[Row]:
    rows: list[Row] = []
    for number in range(repeat):
        combiner = make_combiner(module, options, Limits())
        for _, function in functions_of(module):
            gc.disable()
            started = process_time()
            execution = combiner.combine(function)
            row: Row = {"cpu_seconds": process_time() - started}
            gc.enable()
            row["instructions"] = execution.instructions_after
            for name in ("visits", "rewrites", *_SITES):
                row[name] = sum(getattr(sweep, name) for sweep in execution.iterations)
            rows.append({"function": function.name, "repeat": number, **row})
    return rows
