"""A comparison as text, as Markdown for a pull request, or as JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from combench.reports import render
from combench.reports.compare.details import changed_facts, count_notes, lists_of, sections
from combench.reports.compare.drivers import DriverComparison
from combench.reports.document import (
    Section,
    plural,
)
from combench.reports.options import ReportFormat
from combench.reports.parts import caveats_of

if TYPE_CHECKING:
    from combench.reports.compare.comparison import Comparison


def format_comparison(comparison: "Comparison", format: ReportFormat, top: int | None) -> str:
    """`top` is how many functions and rules to list, or None for all."""
    if format is ReportFormat.JSON:
        return render.as_json(_as_data(comparison, top))
    verdict = _verdict_section(comparison)
    details = [section for pair in comparison.drivers for section in sections(pair, top)]
    if format is ReportFormat.MARKDOWN:
        return render.as_markdown([verdict, *details])
    # A terminal shows the end, and a pull request the start.
    return render.as_text([*details, verdict])


def _verdict_section(comparison: "Comparison") -> Section:
    gate = comparison.gate
    if not comparison.passed:
        title = "Verdict: counts differ" if gate.exact else "Verdict: regression"
        return Section(title, comparison.regressions)
    if all(pair.counts.are_identical for pair in comparison.drivers):
        return Section("Verdict: pass", ["Every count that both sides measured is the same."])
    lines = [f"No gated total rose by more than {gate.threshold:g}%, and no maximum rose."]
    for pair in comparison.drivers:
        if longer := len(pair.counts.longer):
            lines.append(f"{pair.label}: {plural(longer, 'function')} ended up longer.")
    return Section("Verdict: pass", lines)


def _as_data(comparison: "Comparison", top: int | None) -> dict[str, Any]:
    return {
        "passed": comparison.passed,
        "regressions": comparison.regressions,
        "gate": asdict(comparison.gate),
        "drivers": [_pair_as_data(pair, top) for pair in comparison.drivers],
    }


def _pair_as_data(pair: DriverComparison, top: int | None) -> dict[str, Any]:
    lists = lists_of(pair, top)
    return {
        "base": {"run": str(pair.base.run.path), "driver": pair.base.label},
        "new": {"run": str(pair.new.run.path), "driver": pair.new.label},
        "regressions": pair.regressions,
        "table": pair.table,
        "totals": pair.counts.totals,
        "time": asdict(pair.timing),
        "made_differently": changed_facts(pair),
        "notes": [*count_notes(pair), *caveats_of([pair.base, pair.new])],
        "sizes": {name: size for name, (_, size) in lists.items()},
        **{name: rows for name, (rows, _) in lists.items()},
    }
