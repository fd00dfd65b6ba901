"""Figures of how executions iterate."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from combench.reports import measures
from combench.reports.parts import parts_of
from combench.reports.plots.style import canvas, looks, plain_numbers, say_missing
from combench.runs.stored import Stored, as_run

# With more than this, the bars are too narrow for their numbers.
LABELLED_BARS = 24
# Past this maximum, only the counts that occur get a place on the axis.
DENSE_UP_TO = 32


def iteration_histogram(run: Stored) -> Figure:
    """Executions by iteration count, on a log scale so that a single slow function shows."""
    run = as_run(run)
    counts = measures.histogram(run)
    with canvas("Executions by iteration count") as figure:
        axes = figure.subplots()
        if counts.empty:
            say_missing(axes, "The run has no executions.")
            return figure
        if counts.index[-1] <= DENSE_UP_TO:
            every = range(min(counts.index[0], 1), counts.index[-1] + 1)
            counts = counts.reindex(every, fill_value=0)
        _draw_bars(axes, counts)
        axes.set(xlabel="Iterations, the idle one included", ylabel="Executions", yscale="log")
        axes.set_ylim(0.5, max(counts.to_numpy().max() * 4, 10))
        axes.grid(axis="x", visible=False)
        plain_numbers(axes.yaxis)
        figure.legend(loc="outside right center")
    return figure


def worklist_by_iteration(run: Stored) -> Figure:
    """The worklist's size at the start of each iteration: per execution, and in all."""
    run = as_run(run)
    parts = parts_of(run)
    with canvas("Worklist size by iteration") as figure:
        typical, overall = figure.subplots(1, 2)
        # Side by side, since drivers that agree would hide each other's bars.
        shifts = np.linspace(-0.15, 0.15, len(parts) + 2)[1:-1]
        for part, look, shift in zip(parts, looks([p.label for p in parts]), shifts, strict=True):
            sweeps = part.read("iterations", ["iteration", "worklist_initial"]).dropna()
            if sweeps.empty:
                continue
            sizes = sweeps.astype(np.int64).groupby("iteration")["worklist_initial"]
            low, median, high = (sizes.quantile(q) for q in (0.25, 0.5, 0.75))
            typical.vlines(median.index + shift, low, high, color=look.color, alpha=0.5, lw=3)
            typical.plot(median.index + shift, median, look.marker, color=look.color)
            overall.plot(sizes.sum(), fillstyle="none", **look._asdict())
        if not overall.lines:
            typical.set_axis_off()
            say_missing(overall, "No driver measured the worklist.")
            return figure
        typical.set(title="Per execution: median and quartiles", ylabel="Instructions queued")
        typical.set_ylim(bottom=0)
        overall.set(title="All executions together", yscale="log")
        overall.set_ylim(1, max(overall.get_ylim()[1] * 2, 10))
        for axes in (typical, overall):
            axes.set_xlabel("Iteration")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            plain_numbers(axes.yaxis)
        figure.legend(loc="outside right center")
    return figure


def _draw_bars(axes: Axes, counts: pd.DataFrame) -> None:
    places = np.arange(len(counts))
    width = 0.8 / len(counts.columns)
    for number, look in enumerate(looks(list(counts.columns))):
        heights = counts.iloc[:, number]
        left = places - 0.4 + number * width
        bars = axes.bar(left, heights, width, align="edge", color=look.color, label=look.label)
        if counts.size <= LABELLED_BARS:
            axes.bar_label(bars, [f"{n:,}" if n else "" for n in heights], fontsize=8, padding=2)
    step = -(-len(counts) // LABELLED_BARS)
    # Counted from the end, so that the maximum always has its label.
    axes.set_xticks(places[::-step], [str(count) for count in counts.index[::-step]])
