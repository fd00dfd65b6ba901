"""Cap advice in words."""

from collections.abc import Iterator

from combench.reports import render
from combench.reports.caps import CapAdvice, was_capped
from combench.reports.document import COUNT, Field, Grid, Section
from combench.reports.options import ReportFormat
from combench.reports.parts import caveats_of

FIELDS = {
    "cap": Field("Cap", COUNT),
    "seconds_saved": Field("Time saved [s]", ".3f"),
    "seconds_saved_share": Field("share", ".1%"),
    "visits_saved": Field("Visits saved", COUNT),
    "visits_saved_share": Field("share", ".1%"),
    "rewrites_lost": Field("Rewrites lost", COUNT),
    "rewrites_lost_share": Field("share", ".3%"),
    "functions_affected": Field("Functions affected", COUNT),
    "functions_affected_share": Field("share", ".2%"),
}


def format_caps(advice: list[CapAdvice], format: ReportFormat, max_loss: float) -> str:
    if format is ReportFormat.JSON:
        return render.as_json([_as_data(each, max_loss) for each in advice])
    return render.as_prose((cap_section(each, max_loss) for each in advice), format)


def cap_section(advice: CapAdvice, max_loss: float) -> Section:
    title = f"Caps for {advice.part.label}, {'measured' if advice.measured else 'predicted'}"
    grid = Grid.of(advice.rows, FIELDS)
    return Section(title, [_conclusion(advice, max_loss)], grid, list(_notes(advice)))


def _conclusion(advice: CapAdvice, max_loss: float) -> str:
    cap = advice.smallest_cap(max_loss)
    if cap is None:
        return "The run has no iterations to advise on."
    by_rewrites = advice.loss == "rewrites_lost_share"
    verb, noun = ("loses", "rewrites") if by_rewrites else ("affects", "functions")
    amount = f"less than {max_loss:g}%" if max_loss else "none"
    return f"The smallest cap that {verb} {amount} of the {noun} is {cap}."


def _notes(advice: CapAdvice) -> Iterator[str]:
    if advice.rows["rewrites_lost"].isna().all() and len(advice.rows):
        yield "This run counted no rewrites, so the advice goes by the functions affected."
    if advice.measured:
        yield "Each cap is a run of its own, so times are single samples."
    if was_capped(advice.part):
        yield "The run had a cap itself. What lies beyond that cap is in none of these figures."
    yield from caveats_of([advice.part])


def _as_data(advice: CapAdvice, max_loss: float) -> dict[str, object]:
    return {
        "driver": advice.part.label,
        "measured": advice.measured,
        "max_loss": max_loss,
        "loss": advice.loss,
        "smallest_cap": advice.smallest_cap(max_loss),
        "caps": advice.rows,
        "notes": list(_notes(advice)),
    }
