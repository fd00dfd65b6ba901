"""Cost against the size of a stress input."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from combench.reports.plots.style import canvas, looks, plain_numbers, say_missing

_TITLES = {"seconds": "Seconds", "visits": "Visits", "iterations": "Iterations"}


def growth_plot(
    kind: str, points: pd.DataFrame, fits: pd.DataFrame, notes: Sequence[str]
) -> Figure:
    """On log scales, where a power is a straight line."""
    drivers = list(points["driver"].unique())
    exponents = fits.set_index(["driver", "measure"])["exponent"].to_dict()
    with canvas(f"Growth on the stress input {kind}", width=9, notes=notes) as figure:
        for number, (measure, title) in enumerate(_TITLES.items(), start=1):
            axes = figure.add_subplot(1, len(_TITLES), number, title=title)
            for driver, look in zip(drivers, looks(drivers), strict=True):
                if (exponent := exponents.get((driver, measure))) is not None:
                    own = points[points["driver"] == driver].set_index("size")[measure]
                    style = look._replace(label=f"{look.label}: N^{exponent:.2f}")._asdict()
                    axes.loglog(own.astype(float), fillstyle="none", **style)
            if not axes.lines:
                say_missing(axes, "Not measured")
                continue
            if (values := points[measure]).max() < 10 * values.min():
                axes.set_yscale("linear")
                axes.set_ylim(0, 1.5 * values.max())
            axes.set_xticks(points["size"].unique())
            axes.set_xlabel("N")
            plain_numbers(axes.xaxis)
            plain_numbers(axes.yaxis)
            axes.legend(loc="upper left")
    return figure
