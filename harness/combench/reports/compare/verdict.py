"""Which differences are regressions."""

from collections.abc import Iterator

from combench.reports.compare.difference import Difference
from combench.reports.compare.gate import Gate
from combench.reports.document import plural
from combench.reports.parts import Part, is_pipeline

# The gated totals, and the column behind each.
GATED = {"iterations": "iterations", "visits": "visits", "instructions_left": "instructions_after"}


def count_regressions(base: Part, new: Part, counts: Difference, gate: Gate) -> Iterator[str]:
    """A sentence for each reason to fail."""
    yield from _rises(counts, gate.threshold / 100)
    if len(counts.failed):
        yield f"{plural(len(counts.failed), 'new failure')}."
    # In a pipeline, inlining can really remove a function. Elsewhere its result is missing.
    if len(counts.vanished) and (gate.exact or not is_pipeline(new.run)):
        yield f"No result for {plural(len(counts.vanished), 'function')} of the base."
    if _same_instrument(base, new):
        lost = [name for name in counts.only_in_base if gate.exact or name in GATED.values()]
        if lost:
            yield f"No longer measured: {', '.join(lost)}."
    if gate.exact:
        yield from _any_other_difference(counts)


def _rises(counts: Difference, threshold: float) -> Iterator[str]:
    totals = counts.totals.dropna(subset="change")
    for total in totals[totals["measure"].isin(GATED)].to_dict("records"):
        if total["change"] > threshold * total["base"]:
            name = total["measure"].replace("_", " ").capitalize()
            by = f" ({total['relative']:+.2%})" if total["base"] else ""
            yield f"{name} rose from {total['base']:,} to {total['new']:,}{by}."
    for corpus, before, after in counts.maxima.itertuples():
        if after > before:
            yield f"The maximum rose from {before} to {after} iterations in {corpus}."


def _any_other_difference(counts: Difference) -> Iterator[str]:
    if len(counts.moved):
        yield f"Counts differ in {plural(len(counts.moved), 'function')}."
    if len(counts.appeared):
        yield f"{plural(len(counts.appeared), 'function')} appeared."
    if len(counts.mended):
        yield f"{plural(len(counts.mended), 'failure')} of the base went away."


def _same_instrument(base: Part, new: Part) -> bool:
    """Whether `new` could have measured all that `base` did."""
    return base.driver == new.driver and base.details.get("method") == new.details.get("method")
