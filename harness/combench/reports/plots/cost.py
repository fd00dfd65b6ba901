"""Figures of where the time goes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from combench.reports import measures
from combench.reports.parts import caveats_of, parts_of
from combench.reports.plots import style
from combench.reports.plots.style import Look, canvas, caption, looks, plain_numbers, say_missing
from combench.runs.stored import Stored, as_run

NO_TIMES = "The run holds no times."
PHASES = {"Prepare": style.SKY, "Drain": style.BLUE, "Not split": style.GREY}
SITES = {
    "Instructions": style.GREEN,
    "Operands": style.ORANGE,
    "Visits": style.PINK,
    "Not split": style.GREY,
}
_TIGHT_LEGEND: dict[str, Any] = {"fontsize": 8.5, "handlelength": 1, "columnspacing": 1}
# The cloud shows a sample. The line uses every execution.
CLOUD_POINTS = 4000


def time_by_phase(run: Stored) -> Figure:
    """Each driver's time in prepare and drain, and the constant folder's share by site."""
    run = as_run(run)
    times = measures.time_totals(run).dropna(subset="seconds")
    times = times[times["seconds"] > 0]
    height, notes = 2.1 + 0.4 * len(times), caveats_of(parts_of(run))
    with canvas("Time by phase, and the constant folder's share", height, notes=notes) as figure:
        if times.empty:
            say_missing(figure.subplots(), NO_TIMES)
            return figure
        left, right = figure.subplots(1, 2, sharey=True)
        prepare, whole = times["prepare_seconds"], times["seconds"]
        _draw_stack(left, pd.concat([prepare, whole - prepare], axis=1), whole, PHASES, "{:.3g} s")
        left.set_xlabel("Seconds")
        shares = times.div(whole, axis=0)
        sites = shares[[f"const_fold_{s}_seconds" for s in ("instruction", "operand", "visit")]]
        _draw_stack(right, sites, shares["const_fold_seconds"], SITES, "{:.1%}")
        right.set_xlabel("Share of the time in constant folding")
        style.percentages(right.xaxis)
        left.set_yticks(range(len(times)), [caption(label) for label in times.index])
        left.invert_yaxis()
    return figure


def cost_by_size(run: Stored) -> Figure:
    """An execution's time against its function's length. A slope of one is linear cost."""
    run = as_run(run)
    parts = parts_of(run)
    with canvas("Cost against function size", height=4.2, notes=caveats_of(parts)) as figure:
        axes = figure.subplots()
        for part, look in zip(parts, looks([part.label for part in parts]), strict=True):
            rows = part.read("executions", ["instructions_before", "seconds"]).astype(float)
            _draw_cloud(axes, rows[(rows > 0).all(axis=1)], look)
        if not axes.lines:
            say_missing(axes, NO_TIMES)
            return figure
        axes.set(xscale="log", yscale="log", title="Lines join the medians of each size")
        axes.set(xlabel="Instructions before the execution", ylabel="Milliseconds")
        plain_numbers(axes.xaxis)
        plain_numbers(axes.yaxis)
        figure.legend(loc="outside right center")
    return figure


def _draw_stack(
    axes: Axes, pieces: pd.DataFrame, whole: "pd.Series[float]", colours: dict[str, str], spec: str
) -> None:
    """A bar per driver. One that does not tell the pieces apart gets the last colour."""
    unsplit = whole.where(pieces.isna().all(axis=1))
    widths = pd.concat([pieces, unsplit], axis=1).fillna(0).to_numpy().T
    start, places = np.zeros(len(whole)), range(len(whole))
    for (name, colour), width in zip(colours.items(), widths, strict=True):
        if width.any():
            axes.barh(places, width, 0.6, left=start, color=colour, label=name)
        start = start + width
    for place, end, value in zip(places, start, whole, strict=True):
        words = "not measured" if pd.isna(value) else spec.format(value)
        axes.annotate(words, (end, place), (4, 0), textcoords="offset points", va="center")
    axes.set_xlim(0, start.max() * 1.25 or 1)
    axes.grid(axis="y", visible=False)
    if start.any():
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(colours), **_TIGHT_LEGEND)


def _draw_cloud(axes: Axes, rows: pd.DataFrame, look: Look) -> None:
    if rows.empty:
        return
    points = pd.DataFrame({"size": rows["instructions_before"], "ms": rows["seconds"] * 1000})
    cloud = points
    if len(points) > CLOUD_POINTS:
        # The costliest are what a reader looks for, so sampling must not drop them.
        costliest = points.nlargest(CLOUD_POINTS // 20, "ms")
        cloud = pd.concat([points.sample(CLOUD_POINTS, random_state=0), costliest])
    axes.scatter(cloud["size"], cloud["ms"], 6, color=look.color, alpha=0.2, lw=0, rasterized=True)
    medians = points.groupby(np.log2(points["size"]).astype(int)).median()
    axes.plot(medians["size"], medians["ms"], markeredgecolor="white", ms=6, **look._asdict())
