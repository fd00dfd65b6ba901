"""The sections that tell how one driver's results differ from another's."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from combench.reports.compare.difference import FUNCTION_MEASURES
from combench.reports.compare.drivers import TABLE_COUNTS, DriverComparison
from combench.reports.compare.timing import MIN_SAMPLES, TimeVerdict, Timing
from combench.reports.document import (
    COUNT,
    NOT_MEASURED,
    PLACE,
    Field,
    Grid,
    Section,
    fields_for,
    listing,
    plural,
)
from combench.reports.parts import Part, caveats_of, is_pipeline, scenario_of
from combench.reports.provenance import facts_of
from combench.reports.summary import finding_listing
from combench.reports.table import FIELDS

# Longer and failed functions are listed this far even when `top` asks for fewer.
ALWAYS_LISTED = 200

MEASURE_FIELDS = {
    name: Field(name.replace("_", " ").capitalize(), COUNT)
    for name in ["executions", *FUNCTION_MEASURES]
}
LIST_TITLES = {
    "failed": "New failures",
    "mended": "Failures that went away",
    "rules": "Rules that moved",
    "moved": "Functions that moved most",
    "appeared": "Functions that appeared",
    "vanished": "Functions that vanished",
    "longer": "Functions that end up longer",
}
LIST_FIELDS = {
    **PLACE,
    **MEASURE_FIELDS,
    "counts": Field("Differs in"),
    "rule": Field("Rule"),
    "fired": Field("Fired", COUNT),
    "tried": Field("Tried", COUNT),
}
FACT_FIELDS = {"fact": Field("What"), "base": Field("Base"), "new": Field("New")}
TOTAL_FIELDS = {
    "measure": Field("Total"),
    "base": Field("Base", COUNT),
    "new": Field("New", COUNT),
    "change": Field("Change", "+" + COUNT),
    "relative": Field("Relative", "+.2%"),
}


def sections(pair: DriverComparison, top: int | None) -> Iterator[Section]:
    counts = pair.counts
    sides = f"Base is {_side(pair.base)} and new is {_side(pair.new)}"
    scenario = f"{sides}, in the {scenario_of(pair.new.run)} scenario."
    yield Section(f"Driver {pair.label}", [scenario], _table_grid(pair.table))
    totals = counts.totals.assign(measure=[field.heading for field in MEASURE_FIELDS.values()])
    totals = totals.dropna(subset=["base", "new"], how="all")
    notes = [*count_notes(pair), *caveats_of([pair.base, pair.new])]
    yield Section(grid=Grid.of(totals, TOTAL_FIELDS), notes=notes)
    if pair.timing.ratio is not None:
        yield Section(f"Time: {pair.timing.verdict}", list(_timing_lines(pair.timing)))
    if not pair.counts.are_identical:
        yield from _breakdown_sections(pair)
    yield from listing("What differs in how they were made", changed_facts(pair), FACT_FIELDS)
    for name, (rows, size) in lists_of(pair, top).items():
        if name in ("failed", "mended"):
            yield from finding_listing(LIST_TITLES[name], rows, size)
        else:
            fields = fields_for(pair.base.run, LIST_FIELDS)
            yield from listing(f"{LIST_TITLES[name]} ({size:,})", _with_changes(rows), fields, size)


def lists_of(pair: DriverComparison, top: int | None) -> dict[str, tuple[pd.DataFrame, int]]:
    """The start of each list, and its whole length."""
    lists = {}
    for name in LIST_TITLES:
        rows = getattr(pair.counts, name)
        limit = top and max(top, ALWAYS_LISTED) if name in ("failed", "longer") else top
        lists[name] = rows.head(limit or len(rows)), len(rows)
    return lists


def _side(part: Part) -> str:
    return f"{part.run.path}:{part.label}"


def _table_grid(table: pd.DataFrame) -> Grid:
    shown = table.astype(object)
    changes = table["side"] == "change"
    for name in TABLE_COUNTS:
        signed = Field("", "+" + FIELDS[name].spec)
        shown.loc[changes, name] = [signed.show(value) for value in table.loc[changes, name]]
    return Grid.of(shown, {"name": FIELDS["name"], "side": Field("Side"), **FIELDS})


def count_notes(pair: DriverComparison) -> Iterator[str]:
    counts = pair.counts
    if is_pipeline(pair.new.run):
        yield "Instructions left are counted after each function's last execution."
    if counts.interrupted:
        functions = plural(counts.interrupted, "function")
        yield f"Both totals leave out {functions} that timed out or crashed on either side."
    for side, names in [("base", counts.only_in_base), ("new", counts.only_in_new)]:
        if names:
            yield f"Measured only in {side}, so not compared: {', '.join(names)}."


def _breakdown_sections(pair: DriverComparison) -> Iterator[Section]:
    for column, title, measures in [
        ("iterations", "By iteration count", ["executions"]),
        ("stage", "By stage", ["executions", "iterations"]),
    ]:
        rows = pair.breakdown(column)
        if len(rows) > 1 and (rows["iterations_base"] != rows["iterations_new"]).any():
            fields = {"group": Field(column.capitalize()), **{m: LIST_FIELDS[m] for m in measures}}
            yield from listing(title, _with_changes(rows.head(ALWAYS_LISTED)), fields, len(rows))


def _timing_lines(times: Timing) -> Iterator[str]:
    seconds = f"{times.base_seconds:.3g} s -> {times.new_seconds:.3g} s"
    if times.verdict is TimeVerdict.UNSAMPLED:
        yield f"{seconds}. A verdict needs --repeat {MIN_SAMPLES} or more on both sides."
    elif times.low is None:
        yield f"{seconds}. A verdict needs both sides to be measured on one machine."
    else:
        yield (
            f"{seconds}, a ratio of {times.ratio:.3f} (95% interval {times.low:.3f} to "
            f"{times.high:.3f}, from {times.base_samples} and {times.new_samples} samples)."
        )
        if not times.interleaved:
            yield (
                "Separate runs are not interleaved, so the interval misses any drift between "
                "them. Two drivers of one run give a firmer answer."
            )


def changed_facts(pair: DriverComparison) -> pd.DataFrame:
    base, new = facts_of(pair.base), facts_of(pair.new)
    rows = [(fact, base.get(fact, ""), new.get(fact, "")) for fact in base | new]
    return pd.DataFrame([row for row in rows if row[1] != row[2]], columns=list(FACT_FIELDS))


def _with_changes(rows: pd.DataFrame) -> pd.DataFrame:
    """Join each measure's two columns into one that reads `base -> new (change)`."""
    shown = rows.copy()
    plain = pd.Series(True, index=rows.index)
    for name in LIST_FIELDS:
        if f"{name}_base" in rows:
            base, new = rows[f"{name}_base"], rows[f"{name}_new"]
            shown[name] = list(map(_change, base, new))
            plain &= (base == new).fillna(True)
    if "counts" in rows:
        # Name the counts only where the row would otherwise show no difference.
        shown["counts"] = rows["counts"].astype(str).where(plain)
    return shown


def _change(base: Any, new: Any) -> str:
    if pd.isna(base) and pd.isna(new):
        return ""
    if pd.isna(base) or pd.isna(new):
        return " -> ".join(NOT_MEASURED if pd.isna(n) else f"{n:,}" for n in (base, new))
    return f"{base:,}" if base == new else f"{base:,} -> {new:,} ({new - base:+,})"
