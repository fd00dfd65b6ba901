"""How a combiner's cost grows with the size of a stress input."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats

from combench import api
from combench.diagnose.generators import generate, generator_of
from combench.errors import InputError
from combench.records.measures import StopReason
from combench.reports import render
from combench.reports.document import COUNT, Field, Grid, Section
from combench.reports.options import GROWTH_REPEATS, ReportFormat
from combench.reports.parts import Part, caveats_of, parts_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEASURES = ["seconds", "visits", "iterations"]
_FEWEST_SIZES = 3
_CONFIDENCE = 0.95
_POINT_FIELDS = {
    "driver": Field("Driver"),
    "size": Field("N", COUNT),
    "iterations": Field("Iterations", COUNT),
    "visits": Field("Visits", COUNT),
    "seconds": Field("Seconds", ".4f"),
    "stop_reason": Field("Stopped by"),
}
_FIT_FIELDS = {
    "driver": Field("Driver"),
    "measure": Field("Measure"),
    "exponent": Field("Exponent", ".2f"),
    "low": Field("95% from", ".2f"),
    "high": Field("to", ".2f"),
    "last_step": Field("Between the two largest", ".2f"),
}


@dataclass(frozen=True)
class Growth:
    """`points` has a row for each driver and size, and `fits` one for each driver and measure."""

    kind: str
    points: pd.DataFrame
    fits: pd.DataFrame
    notes: list[str]
    has_findings: bool

    def plot(self) -> "Figure":
        from combench.reports.plots.growth import growth_plot

        return growth_plot(self.kind, self.points, self.fits, self.notes)

    def format(self, format: ReportFormat = ReportFormat.TEXT) -> str:
        if format == ReportFormat.JSON:
            return render.as_json(vars(self))
        sections = [
            Section(f"Stress input: {self.kind}", grid=Grid.of(self.points, _POINT_FIELDS)),
            Section("Growth, as a power of N", (), Grid.of(self.fits, _FIT_FIELDS), self.notes),
        ]
        return render.as_prose(sections, format)

    def __str__(self) -> str:
        return self.format()

    def _repr_markdown_(self) -> str:
        return self.format(ReportFormat.MARKDOWN)


def growth(
    kind: str, sizes: Sequence[int] = (), *, repeat: int = GROWTH_REPEATS, **settings: Any
) -> Growth:
    """Measure the stress input `kind` at several sizes, and fit a power of the size.

    Each time is the least of `repeat`. `settings` are the fields of `Settings`.
    """
    chosen = sorted(set(sizes)) or generator_of(kind).sizes
    if len(chosen) < _FEWEST_SIZES:
        raise InputError(f"a fit takes {_FEWEST_SIZES} different sizes or more.")
    # Only a ladder comes near the usual limit, and it has a fixpoint at any size.
    settings = {"fail_after": max(chosen) + 2, **settings}
    with tempfile.TemporaryDirectory(prefix="combench-") as folder:
        for size in chosen:
            Path(folder, f"{size}.ll").write_text(generate(kind, size))
        # The runs are temporary, so stress inputs get into no table of real code.
        run = api.run(folder, jobs=1, repeat=repeat, **settings)
    parts = parts_of(run)
    points = pd.concat(map(_points, parts), ignore_index=True)
    fits = [
        {"driver": driver, "measure": measure, **fit}
        for driver, rows in points.groupby("driver", sort=False)
        for measure in MEASURES
        if (fit := _fit(rows[rows["stop_reason"] == StopReason.FIXPOINT], measure))
    ]
    notes = [*caveats_of(parts), *(f"{r.module}: {r.message}" for r in run.errors.itertuples())]
    fitted = pd.DataFrame(fits, columns=list(_FIT_FIELDS))
    return Growth(kind, points, fitted, notes, has_findings=not run.errors.empty)


def _points(part: Part) -> pd.DataFrame:
    rows = part.read("executions", ["module", "iterations", "visits", "stop_reason"])
    rows = rows.astype({"module": str, "stop_reason": str})
    samples = part.read("samples", ["module", "seconds"]).astype({"module": str})
    rows = rows.join(samples.groupby("module")["seconds"].min(), on="module")
    rows = rows.assign(driver=part.label, size=rows["module"].str.removesuffix(".ll").astype(int))
    return rows.sort_values("size")[list(_POINT_FIELDS)]


def _fit(rows: pd.DataFrame, measure: str) -> dict[str, float]:
    """Least squares on the logarithms. A linear term shows as an exponent that still rises."""
    rows = rows[(rows[measure] > 0).fillna(False)]
    if len(rows) < _FEWEST_SIZES:
        return {}
    sizes, costs = (np.log(rows[name].to_numpy(float)) for name in ("size", measure))
    line = stats.linregress(sizes, costs)
    margin = stats.t.ppf((1 + _CONFIDENCE) / 2, len(rows) - 2) * np.nan_to_num(line.stderr)
    return {
        "exponent": line.slope,
        "low": line.slope - margin,
        "high": line.slope + margin,
        "last_step": (costs[-1] - costs[-2]) / (sizes[-1] - sizes[-2]),
    }
