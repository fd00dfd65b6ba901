"""How much of the folder's work is of any use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from combench.combiner.module import functions_of, make_combiner
from combench.combiner.options import CombinerOptions
from combench.combiner.policies.const_fold import CountingFolder
from combench.ir.module import Module
from combench.records.limits import Limits
from combench.studies.samples import Inputs, Policies, Row, tabulate

if TYPE_CHECKING:
    import pandas as pd


def folding(inputs: Inputs, policies: Policies = None, stages: Sequence[str] = ()) -> pd.DataFrame:
    """For each module: `calls_at_SITE`, `useful_at_SITE` for those that gave something simpler,
    and `expressions_folded`, how often any site worked through a constant expression."""
    return tabulate(_measure, inputs, policies, stages)


def _measure(module: Module, options: CombinerOptions) -> list[Row]:
    combiner = make_combiner(module, options, Limits())
    folder = combiner.rewriter.folder
    if not isinstance(folder, CountingFolder):
        combiner.rewriter.folder = folder = CountingFolder(module)
    sweeps = [
        sweep for _, each in functions_of(module) for sweep in combiner.combine(each).iterations
    ]
    row: Row = {"expressions_folded": folder.expressions_folded}
    for site in ("instruction", "operand", "visit"):
        row[f"calls_at_{site}"] = sum(getattr(s, f"const_fold_{site}_calls") for s in sweeps)
        row[f"useful_at_{site}"] = getattr(folder, f"useful_at_{site}")
    return [row]
