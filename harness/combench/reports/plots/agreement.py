"""The figure of where two drivers agree."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from combench.reports import measures
from combench.reports.plots import style
from combench.reports.plots.style import canvas, caption, looks, say_missing
from combench.runs.stored import Stored, as_run

# The matrix gathers higher counts into its last row and column.
MATRIX_SIZE = 6
SIZE_CLASS_FACTOR = 4


def driver_agreement(run: Stored) -> Figure:
    """Each driver against the reference: by iteration count, and by function size."""
    run = as_run(run)
    pairs = measures.driver_pairs(run)
    with canvas("Where the drivers agree", height=0.5 + 3.3 * max(1, len(pairs))) as figure:
        if not pairs:
            say_missing(figure.subplots(), "The run has only one driver.")
            return figure
        panels = figure.subplots(len(pairs), 2, squeeze=False)
        for (matrix, by_size), (part, reference) in zip(panels, pairs, strict=True):
            columns = [*measures.AGREEMENT_COUNTS, "instructions_before"]
            rows = measures.paired_counts(part, reference, columns)
            _draw_matrix(matrix, rows)
            matrix.set(xlabel=caption(reference.label), ylabel=caption(part.label))
            _draw_by_size(by_size, rows)
    return figure


def _draw_matrix(axes: Axes, rows: pd.DataFrame) -> None:
    counts = rows[["iterations", "iterations_reference"]].dropna().to_numpy(np.int64)
    if not len(counts):
        say_missing(axes, "No shared executions.")
        return
    first, last = min(counts.min(), 1), min(counts.max(), MATRIX_SIZE)
    cells = np.zeros((last - first + 1,) * 2, dtype=np.int64)
    np.add.at(cells, tuple(np.minimum(counts, last).T - first), 1)
    shade = LogNorm(0.1, cells.max())
    filled = np.where(cells, cells, np.nan)
    axes.imshow(filled, cmap="Blues", norm=shade, origin="lower", aspect="auto")
    for (row, column), count in np.ndenumerate(cells):
        if count:
            ink = "white" if shade(count) > 0.6 else "black"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=ink, fontsize=7.5)
    names = [*map(str, range(first, last)), f"{last}+" if counts.max() > last else str(last)]
    axes.set_xticks(range(len(names)), names)
    axes.set_yticks(range(len(names)), names)
    axes.grid(visible=False)
    axes.set_title(
        f"Iterations differ in {np.sum(counts[:, 0] != counts[:, 1]):,} of {len(counts):,}"
    )


def _draw_by_size(axes: Axes, rows: pd.DataFrame) -> None:
    sizes = rows["instructions_before"].fillna(rows["instructions_before_reference"]).astype(float)
    classes = np.log2(sizes.clip(lower=1)) // np.log2(SIZE_CLASS_FACTOR)
    middles = sizes.groupby(classes).median()
    names = measures.AGREEMENT_COUNTS
    # The first two colours stand for the drivers in the other figures.
    for count, look in zip(names, looks(["", "", *names.values()])[2:], strict=True):
        shares = measures.agrees(rows, count).groupby(classes).mean().astype(float)
        if shares.notna().any():
            axes.plot(middles, shares, fillstyle="none", **look._asdict())
    if not axes.lines:
        say_missing(axes, "No function's size was measured.")
        return
    axes.set(xscale="log", ylim=(0, 1.05), title="Share of executions that agree")
    axes.set_xlabel("Instructions before the execution")
    style.plain_numbers(axes.xaxis)
    style.percentages(axes.yaxis)
    axes.legend(fontsize=8.5)
