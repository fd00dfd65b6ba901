"""Figures that follow a count along caps or along runs."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from combench.reports.caps import CapAdvice
from combench.reports.history import FIELDS, OTHER_INPUTS
from combench.reports.parts import caveats_of
from combench.reports.plots.style import GREY, canvas, caption, looks, percentages, plain_numbers

CAP_PANELS = {
    "seconds_saved_share": "Time saved",
    "visits_saved_share": "Visits saved",
    "rewrites_lost_share": "Rewrites lost",
    "functions_affected_share": "Functions affected",
}
HISTORY_PANELS = ["iterations", "visits", "instructions_left"]
NAMED_RUNS = 20


def cap_tradeoff(advice: Sequence[CapAdvice]) -> Figure:
    """What each cap saves and loses, from the result of `combench.caps`."""
    parts = [each.part for each in advice]
    shown = [c for c in CAP_PANELS if any(each.rows[c].notna().any() for each in advice)]
    with canvas("What a cap saves and loses", height=3, notes=caveats_of(parts)) as figure:
        for number, column in enumerate(shown, start=1):
            axes = figure.add_subplot(1, len(shown), number)
            for each, look in zip(advice, looks([part.label for part in parts]), strict=True):
                axes.plot(each.rows["cap"], each.rows[column], fillstyle="none", **look._asdict())
            axes.set(title=CAP_PANELS[column], xlabel="Cap")
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            percentages(axes.yaxis)
        if shown:
            figure.legend(handles=figure.axes[0].lines, loc="outside right center")
    return figure


def history(rows: pd.DataFrame) -> Figure:
    """The counts along a series of runs, from the result of `combench.history`."""
    shown = [column for column in HISTORY_PANELS if rows[column].notna().any()] or ["executions"]
    drivers = list(rows["driver"].unique())
    notes = ["A filled marker is a step. A dashed line is a change of inputs or scenario."]
    with canvas("History", height=1.6 + 1.5 * len(shown), notes=notes) as figure:
        panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
        for axes, column in zip(panels, shown, strict=True):
            for driver, look in zip(drivers, looks(drivers), strict=True):
                own = rows[rows["driver"] == driver].set_index("position")[column].astype(float)
                axes.plot(own, drawstyle="steps-post", markerfacecolor="white", **look._asdict())
                steps = own[own.diff().fillna(0) != 0]
                axes.plot(steps, look.marker, color=look.color, markersize=8)
            for position in rows.loc[rows["step"] == OTHER_INPUTS, "position"].unique():
                axes.axvline(position - 0.5, color=GREY, linestyle="--", linewidth=1)
            axes.set_ylabel(FIELDS[column].heading)
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
            axes.margins(y=0.15)
            plain_numbers(axes.yaxis)
        runs = rows.drop_duplicates("position")
        runs = runs.iloc[:: -(-len(runs) // NAMED_RUNS)]
        names = [caption(name) for name in runs["run"]]
        panels[-1].set_xticks(runs["position"], names, rotation=25, ha="right", fontsize=8)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure
