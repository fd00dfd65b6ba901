"""How much of the folder's work is of any use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from combench.combiner.module import functions_of, make_combiner
from combench.combiner.options import CombinerOptions
from combench.combiner.policies.const_fold import CountingFolder
from combench.ir.module import Module
from combench.records.limits import Limits
from combench.studies.samples import Inputs, Policies, Row, tabulate

if TYPE_CHECKING:
    import pandas as pd


def folding(inputs: Inputs, policies: Policies = None) -> pd.DataFrame:
    """For each module: `useful_at_SITE`, the calls that gave something simpler, and
    `expressions_folded`, how often any site worked through a constant expression."""
    return tabulate(_measure, inputs, policies)


def _measure(module: Module, options: CombinerOptions) -> list[Row]:
    combiner = make_combiner(module, options, Limits())
    folder = combiner.rewriter.folder
    if not isinstance(folder, CountingFolder):
        combiner.rewriter.folder = folder = CountingFolder(module)
    for _, function in functions_of(module):
        combiner.combine(function)
    names = ["useful_at_instruction", "useful_at_operand", "useful_at_visit", "expressions_folded"]
    return [{name: getattr(folder, name) for name in names}]
