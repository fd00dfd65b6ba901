"""The exact differences between two sides' counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from combench.reports.compare.tally import COUNTS, Tally
from combench.reports.measures import FINDING, findings
from combench.reports.parts import Part, rows_not_in, share

FUNCTION_MEASURES = ["iterations", "visits", "rewrites", "instructions_left"]
COUNT_NAMES = list(dict.fromkeys(name for names in COUNTS.values() for name in names))


@dataclass(frozen=True)
class FunctionList:
    """Functions in order of interest. There may be millions, so only `head` looks up names."""

    tally: Tally
    rows: pd.DataFrame

    def __len__(self) -> int:
        return len(self.rows)

    def head(self, count: int | None = None) -> pd.DataFrame:
        """The first `count`, or all."""
        rows = self.rows.iloc[:count]
        counts = dict.fromkeys(rows.select_dtypes(float), "Int64")
        return self.tally.part.named(rows.astype(counts), self.tally.place)


@dataclass(frozen=True)
class Difference:
    """In `moved` and `longer`, each measure has the columns `*_base` and `*_new`."""

    totals: pd.DataFrame
    maxima: pd.DataFrame
    moved: FunctionList
    longer: FunctionList
    appeared: FunctionList
    vanished: FunctionList
    failed: pd.DataFrame
    mended: pd.DataFrame
    rules: pd.DataFrame
    # Functions that timed out or crashed on either side, and so are in neither total.
    interrupted: int
    only_in_base: list[str]
    only_in_new: list[str]

    @property
    def are_identical(self) -> bool:
        lists = self.moved, self.appeared, self.vanished, self.failed, self.mended
        return not any(len(each) for each in lists)


@dataclass(frozen=True)
class _Matching:
    """Two tallies, and the positions in each of the functions that they share."""

    base: Tally
    new: Tally
    in_base: NDArray[np.intp]
    in_new: NDArray[np.intp]

    def values(self, measure: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        base, new = self.base.functions[measure], self.new.functions[measure]
        return base.to_numpy()[self.in_base], new.to_numpy()[self.in_new]

    def subset(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "_Matching":
        return _Matching(self.base, self.new, self.in_base[chosen], self.in_new[chosen])

    def side_by_side(self, **more: Any) -> FunctionList:
        columns = {"row": self.new.functions["row"].to_numpy()[self.in_new]}
        for measure in FUNCTION_MEASURES:
            columns[f"{measure}_base"], columns[f"{measure}_new"] = self.values(measure)
        return FunctionList(self.new, pd.DataFrame(columns | more, copy=False))


def difference(base_part: Part, new_part: Part) -> Difference:
    base, new = Tally(base_part), Tally(new_part)
    positions = base.index.get_indexer(new.index)
    shared = _Matching(base, new, positions[positions >= 0], np.flatnonzero(positions >= 0))
    appeared = new.functions[positions < 0]
    vanished = base.functions.drop(shared.in_base)
    interrupted = np.logical_or(*shared.values("interrupted"))
    sound = shared.subset(~interrupted)
    differing, only_in_base, only_in_new = _differing_counts(sound)
    base_findings, new_findings = findings(base_part), findings(new_part)
    return Difference(
        totals=_totals(sound, vanished, appeared),
        maxima=_maxima(shared.subset(interrupted)),
        moved=_moved(sound, differing),
        longer=_longer(sound),
        appeared=_costliest_first(new, appeared),
        vanished=_costliest_first(base, vanished),
        failed=rows_not_in(new_findings, base_findings, FINDING),
        mended=rows_not_in(base_findings, new_findings, FINDING),
        rules=_moved_rules(base_part, new_part),
        interrupted=int(interrupted.sum()),
        only_in_base=only_in_base,
        only_in_new=only_in_new,
    )


def differing_names(bits: int) -> str:
    return ", ".join(name for bit, name in enumerate(COUNT_NAMES) if bits >> bit & 1)


def _differing_counts(shared: _Matching) -> tuple[NDArray[np.int64], list[str], list[str]]:
    """A bit for each count that differs in a function, and the counts that one side lacks."""
    bits = np.zeros(len(shared.in_new), dtype=np.int64)
    base, new = shared.base.digests(), shared.new.digests()
    for name in base.keys() & new.keys():
        bits[base[name][shared.in_base] != new[name][shared.in_new]] |= 1 << COUNT_NAMES.index(name)
    return bits, sorted(base.keys() - new.keys()), sorted(new.keys() - base.keys())


def _totals(shared: _Matching, vanished: pd.DataFrame, appeared: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for measure in ["executions", *FUNCTION_MEASURES]:
        base, new = shared.values(measure)
        # A count that one side lacks for some function must not look like work saved.
        known = ~(np.isnan(base) | np.isnan(new))
        if not known.any():
            known[:] = True
        before, after = (
            np.nan if side.lacks(measure) else values[known].sum() + unshared[measure].sum()
            for side, values, unshared in [
                (shared.base, base, vanished),
                (shared.new, new, appeared),
            ]
        )
        rows.append([measure, before, after, after - before, share(after - before, before)])
    totals = pd.DataFrame(rows, columns=["measure", "base", "new", "change", "relative"])
    return totals.astype(dict.fromkeys(["base", "new", "change"], "Int64"))


def _maxima(interrupted: _Matching) -> pd.DataFrame:
    """Each corpus's maximum on both sides, without the `interrupted` functions."""

    def highest(tally: Tally, left_out: NDArray[np.intp]) -> "pd.Series[float]":
        rows = tally.functions[["corpus", "max_iterations"]].drop(left_out)
        return rows.groupby("corpus")["max_iterations"].max()

    base = highest(interrupted.base, interrupted.in_base)
    new = highest(interrupted.new, interrupted.in_new)
    return pd.DataFrame({"base": base.to_dict(), "new": new.to_dict()}).dropna().astype(int)


def _moved(shared: _Matching, differing: NDArray[np.int64]) -> FunctionList:
    """Functions in which any count differs: by change in iterations, then visits, then length."""
    moved, bits = shared.subset(differing != 0), differing[differing != 0]
    ranks = ["instructions_left", "visits", "iterations"]
    order = np.lexsort([-np.nan_to_num(abs(np.subtract(*moved.values(m)))) for m in ranks])
    counts = pd.Categorical(bits[order]).rename_categories(differing_names)
    return moved.subset(order).side_by_side(counts=counts)


def _longer(shared: _Matching) -> FunctionList:
    base, new = shared.values("instructions_left")
    longer = np.flatnonzero(new > base)
    return shared.subset(longer[np.argsort((base - new)[longer], kind="stable")]).side_by_side()


def _costliest_first(tally: Tally, functions: pd.DataFrame) -> FunctionList:
    rows = functions[["row", "executions", *FUNCTION_MEASURES]]
    return FunctionList(
        tally, rows.sort_values(["iterations", "instructions_left"], ascending=False)
    )


def _moved_rules(base: Part, new: Part) -> pd.DataFrame:
    def by_rule(part: Part) -> pd.DataFrame:
        rows = part.read("rules", ["rule", "tried", "fired"])
        return rows.astype({"rule": str}).groupby("rule").sum()

    before, after = by_rule(base), by_rule(new)
    # A driver that counts no rules has not fired them zero times.
    if before.empty or after.empty:
        before, after = before.iloc[:0], after.iloc[:0]
    rules = before.add_suffix("_base").join(after.add_suffix("_new"), how="outer").fillna(0)
    rules = rules[
        (rules["fired_base"] != rules["fired_new"]) | (rules["tried_base"] != rules["tried_new"])
    ]
    change = (rules["fired_new"] - rules["fired_base"]).abs()
    return rules.loc[change.sort_values(ascending=False, kind="stable").index].reset_index()
