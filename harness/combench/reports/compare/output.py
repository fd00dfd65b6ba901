"""A comparison as text, as Markdown for a pull request, or as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from combench.reports import render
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
from combench.reports.options import ReportFormat
from combench.reports.parts import Part, caveats_of, is_pipeline, scenario_of
from combench.reports.provenance import facts_of
from combench.reports.summary import finding_listing
from combench.reports.table import FIELDS

if TYPE_CHECKING:
    from combench.reports.compare.comparison import Comparison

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


def format_comparison(comparison: "Comparison", format: ReportFormat, top: int | None) -> str:
    """`top` is how many functions and rules to list, or None for all."""
    if format is ReportFormat.JSON:
        return render.as_json(_as_data(comparison, top))
    verdict = _verdict_section(comparison)
    details = [section for pair in comparison.drivers for section in _sections(pair, top)]
    if format is ReportFormat.MARKDOWN:
        return render.as_markdown([verdict, *details])
    # A terminal shows the end, and a pull request the start.
    return render.as_text([*details, verdict])


def _verdict_section(comparison: "Comparison") -> Section:
    gate = comparison.gate
    if not comparison.passed:
        title = "Verdict: counts differ" if gate.exact else "Verdict: regression"
        return Section(title, comparison.regressions)
    if all(_is_identical(pair) for pair in comparison.drivers):
        return Section("Verdict: pass", ["Every count that both sides measured is the same."])
    lines = [f"No gated total rose by more than {gate.threshold:g}%, and no maximum rose."]
    for pair in comparison.drivers:
        if longer := len(pair.counts.longer):
            lines.append(f"{pair.label}: {plural(longer, 'function')} ended up longer.")
    return Section("Verdict: pass", lines)


def _is_identical(pair: DriverComparison) -> bool:
    counts = pair.counts
    return not (counts.moved or counts.appeared or counts.vanished or len(counts.mended))


def _sections(pair: DriverComparison, top: int | None) -> Iterator[Section]:
    counts = pair.counts
    sides = f"Base is {_side(pair.base)} and new is {_side(pair.new)}"
    scenario = f"{sides}, in the {scenario_of(pair.new.run)} scenario."
    yield Section(f"Driver {pair.label}", [scenario], _table_grid(pair.table))
    totals = counts.totals.assign(measure=[field.heading for field in MEASURE_FIELDS.values()])
    yield Section(grid=Grid.of(totals, TOTAL_FIELDS), notes=list(_count_notes(pair)))
    yield from _timing_sections(pair)
    yield from listing("What differs in how they were made", _changed_facts(pair), FACT_FIELDS)
    for name, (rows, size) in _lists(pair, top).items():
        if name in ("failed", "mended"):
            yield from finding_listing(LIST_TITLES[name], rows, size)
        else:
            fields = fields_for(pair.base.run, LIST_FIELDS)
            yield from listing(f"{LIST_TITLES[name]} ({size:,})", _with_changes(rows), fields, size)


def _lists(pair: DriverComparison, top: int | None) -> dict[str, tuple[pd.DataFrame, int]]:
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


def _count_notes(pair: DriverComparison) -> Iterator[str]:
    counts = pair.counts
    if is_pipeline(pair.new.run):
        yield "Instructions left are counted after each function's last execution."
    if counts.interrupted:
        functions = plural(counts.interrupted, "function")
        yield f"Both totals leave out {functions} that timed out or crashed on either side."
    for side, names in [("base", counts.only_in_base), ("new", counts.only_in_new)]:
        if names:
            yield f"Measured only in {side}, so not compared: {', '.join(names)}."


def _timing_sections(pair: DriverComparison) -> list[Section]:
    if pair.timing.ratio is None:
        return []
    notes = caveats_of([pair.base, pair.new])
    return [Section(f"Time: {pair.timing.verdict}", list(_timing_lines(pair.timing)), notes=notes)]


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


def _changed_facts(pair: DriverComparison) -> pd.DataFrame:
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


def _as_data(comparison: "Comparison", top: int | None) -> dict[str, Any]:
    return {
        "passed": comparison.passed,
        "regressions": comparison.regressions,
        "gate": asdict(comparison.gate),
        "drivers": [_pair_as_data(pair, top) for pair in comparison.drivers],
    }


def _pair_as_data(pair: DriverComparison, top: int | None) -> dict[str, Any]:
    lists = _lists(pair, top)
    return {
        "base": {"run": str(pair.base.run.path), "driver": pair.base.label},
        "new": {"run": str(pair.new.run.path), "driver": pair.new.label},
        "regressions": pair.regressions,
        "table": pair.table,
        "totals": pair.counts.totals,
        "time": asdict(pair.timing),
        "made_differently": _changed_facts(pair),
        "notes": [*_count_notes(pair), *caveats_of([pair.base, pair.new])],
        "sizes": {name: size for name, (_, size) in lists.items()},
        **{name: rows for name, (rows, _) in lists.items()},
    }
