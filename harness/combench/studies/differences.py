"""How a variant differs from a baseline, and how far that may be chance."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_NORMAL_95 = 1.96


def difference(rows: pd.DataFrame, baseline: str, measures: Sequence[str]) -> pd.DataFrame:
    """For each other variant and measure: the baseline's total, and the change in percent.

    `rows` has one row for each execution and variant. The counts are exact, so `margin` is about
    other code of the kind: it is the 95% interval's half, if the functions are a random sample.
    """
    import pandas as pd

    key = ["corpus", "module", "stage", "function"]
    indexed = {str(name): part.set_index(key) for name, part in rows.groupby("variant", sort=False)}
    base = indexed.pop(baseline)
    table = {}
    for variant, part in indexed.items():
        for measure in measures:
            changes = (part[measure] - base[measure]).dropna().astype(float)
            total = base[measure].sum() if base[measure].notna().any() else float("nan")
            # A function's stages are no independent samples.
            by_function = changes.groupby(["corpus", "module", "function"]).sum()
            margin = _NORMAL_95 * by_function.std(ddof=0) * len(by_function) ** 0.5
            percent = 100 / total if total else float("nan")
            table[variant, measure] = {
                "baseline": total,
                "change %": changes.sum() * percent,
                "margin %": margin * percent,
                "fewer in": (changes < 0).sum(),
                "more in": (changes > 0).sum(),
            }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis(["variant", "measure"])
