"""What each iteration cap would save and lose."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from combench.errors import InputError
from combench.records.measures import StopReason
from combench.reports.compare.tally import Tally
from combench.reports.parts import FUNCTION, Part, is_pipeline, parts_of, share, total
from combench.runs.stored import Run

# Each column of the advice, and the measure of an iteration that it sums.
EFFECTS = {"seconds_saved": "seconds", "visits_saved": "visits", "rewrites_lost": "rewrites"}


@dataclass(frozen=True)
class CapAdvice:
    """`rows` has one row per cap. Each effect also has a column `*_share`, of the uncapped total.

    `loss` names the share that `smallest_cap` goes by.
    """

    part: Part
    rows: pd.DataFrame
    measured: bool

    @property
    def loss(self) -> str:
        # Not every way of measuring LLVM can count rewrites.
        counted = self.rows["rewrites_lost_share"].notna().any()
        return "rewrites_lost_share" if counted else "functions_affected_share"

    def smallest_cap(self, max_loss: float) -> int | None:
        """The smallest cap that loses nothing, or less than `max_loss` percent."""
        losses = self.rows[self.loss]
        caps = self.rows.loc[(losses < max_loss / 100) | (losses <= 0), "cap"]
        return int(caps.iloc[0]) if len(caps) else None


def predict_caps(run: Run) -> list[CapAdvice]:
    """Exact for counts: where executions are independent, a cap just cuts off later sweeps."""
    if is_pipeline(run):
        raise InputError(
            f"{run.path} is a pipeline run. A cap changes what later passes see, so it cannot be "
            "predicted. `combench caps` measures each cap instead."
        )
    return [_predict(part) for part in parts_of(run)]


def caps_from_runs(run: Run, capped: Callable[[int], Run]) -> list[CapAdvice]:
    """Set `run` against `capped(cap)`, the same measurement with that cap, for each cap."""
    parts = parts_of(run)
    highest = [_highest(part) for part in parts]
    rows: list[list[dict[str, float]]] = [[] for _ in parts]
    for cap in range(1, max(highest) + 1):
        # No execution gets further than the maximum, so the run itself stands for that cap.
        others = parts_of(capped(cap)) if cap < max(highest) else parts
        for part, other, own_rows, own_highest in zip(parts, others, rows, highest, strict=True):
            if cap <= own_highest:
                own_rows.append(
                    {"cap": cap, **_effects(part, part if cap == own_highest else other)}
                )
    return [
        _advice(part, pd.DataFrame(r), measured=True) for part, r in zip(parts, rows, strict=True)
    ]


def was_capped(part: Part) -> bool:
    return bool((part.column("executions", "stop_reason") == StopReason.CAP).any())


def _highest(part: Part) -> int:
    return int(part.column("executions", "iterations").to_numpy(int, na_value=0).max(initial=0))


def _predict(part: Part) -> CapAdvice:
    sweeps = part.read("iterations", ["iteration", "changed", *EFFECTS.values()])
    caps = pd.RangeIndex(1, _highest(part) + 1)

    def beyond_each_cap(by_iteration: "pd.Series[Any]") -> "pd.Series[Any]":
        amounts = by_iteration.reindex(caps, fill_value=0)
        return amounts[::-1].cumsum()[::-1].shift(-1, fill_value=0)

    rows = pd.DataFrame({"cap": caps}, index=caps)
    for effect, measure in EFFECTS.items():
        sums = sweeps.groupby("iteration")[measure].sum()
        rows[effect] = beyond_each_cap(sums) if sweeps[measure].notna().any() else np.nan
    late = sweeps["changed"].fillna(False) & (sweeps["iteration"] > 1)
    functions = part.keys("iterations", FUNCTION)[late.to_numpy(bool)]
    last_change = sweeps.loc[late, "iteration"].groupby(functions).max()
    rows["functions_affected"] = beyond_each_cap(last_change.value_counts())
    return _advice(part, rows, measured=False)


def _effects(uncapped: Part, capped: Part) -> dict[str, float]:
    effects = {
        effect: total(uncapped.column("iterations", measure))
        - total(capped.column("iterations", measure))
        for effect, measure in EFFECTS.items()
    }
    before, after = _outcomes(uncapped), _outcomes(capped)
    differing = before.index[~before.isin(after)].union(after.index[~after.isin(before)])
    return effects | {"functions_affected": len(differing)}


def _outcomes(part: Part) -> "pd.Series[int]":
    """For each function, a hash of all that a run tells of what became of it."""
    tally = Tally(part)
    changed = part.column("iterations", "changed").fillna(False)
    changes = changed.groupby(part.keys("iterations", FUNCTION)).sum()
    outcomes = tally.functions[["rewrites", "instructions_left"]].assign(
        changes=changes.reindex(tally.index, fill_value=0).to_numpy(int)
    )
    return pd.util.hash_pandas_object(outcomes.set_index(tally.index))


def _advice(part: Part, rows: pd.DataFrame, measured: bool) -> CapAdvice:
    rows = rows.reindex(columns=["cap", *EFFECTS, "functions_affected"]).astype(float)
    wholes = {effect: total(part.column("iterations", m)) for effect, m in EFFECTS.items()}
    wholes["functions_affected"] = len(pd.unique(part.keys("executions", FUNCTION)))
    for effect, whole in wholes.items():
        rows[f"{effect}_share"] = [share(amount, whole) for amount in rows[effect]]
    counts = ["cap", "visits_saved", "rewrites_lost", "functions_affected"]
    rows = rows.astype(dict.fromkeys(counts, "Int64")).reset_index(drop=True)
    return CapAdvice(part, rows, measured)
