"""The one look of every figure."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from combench.atomic import write_atomically
from combench.errors import InputError
from combench.reports.escape import printable
from combench.reports.names import shorten

# Okabe and Ito's palette, whose colours stay apart under every common colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, YELLOW, GREY = COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
    "#666666",
)
_MARKERS = "osD^vPX"
_DASHES = ("-", "--", ":", "-.")
_LABEL_WIDTH = 36
_NOTE_CHARACTERS_PER_INCH = 17
_SETTINGS: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#999999",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "font.size": 9.5,
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "lines.markersize": 5,
    # A dollar sign in a user's name starts no formula.
    "text.parse_math": False,
}


class Plot(Figure):
    """A figure that Jupyter shows without pyplot, which would keep every figure alive."""

    def _repr_png_(self) -> bytes:
        return picture(self, "png", dpi=100)


class Look(NamedTuple):
    label: str
    color: str
    marker: str
    linestyle: str


def looks(labels: Sequence[str]) -> list[Look]:
    """Colour is never the only cue, and a line shows through another that has its values."""
    names = [caption(label) for label in labels]
    return [Look(*look) for look in zip(names, cycle(COLOURS), cycle(_MARKERS), cycle(_DASHES))]


def caption(text: str) -> str:
    return shorten(printable(text), _LABEL_WIDTH)


@contextmanager
def canvas(
    title: str, height: float = 3.8, width: float = 8, notes: Sequence[str] = ()
) -> Iterator[Figure]:
    """A titled figure with `notes` in small print. Draw inside the block, where the style holds."""
    columns = int(width * _NOTE_CHARACTERS_PER_INCH)
    lines = [line for note in notes for line in textwrap.wrap(printable(note), columns)]
    with mpl.rc_context(_SETTINGS):
        figure = Plot(figsize=(width, height + 0.14 * len(lines)), dpi=150)
        figure.suptitle(title, x=0.01, ha="left")
        figure.set_layout_engine("constrained", h_pad=0.07, w_pad=0.07)
        if lines:
            figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=7.5, color=GREY)
        yield figure


def say_missing(axes: Axes, message: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, message, ha="center", va="center", color=GREY, transform=axes.transAxes)


def plain_numbers(axis: Axis) -> None:
    """Label a log axis 1, 10, 100, since powers would need formulas."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def percentages(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value * 100:.6g}%"))


def picture(figure: Figure, format: str, dpi: float | None = None) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that the font lacks gets boxes, which is no reason to alarm.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=format, dpi=dpi or figure.dpi)
    return content.getvalue()


def save(figure: Figure, path: Path) -> None:
    """Write `figure` in the format that the name of `path` asks for."""
    write_atomically(path, picture(figure, format_of(path)))


def format_of(path: Path) -> str:
    format = path.suffix.removeprefix(".").lower()
    if format not in FigureCanvasAgg.get_supported_filetypes():
        raise InputError(f"{path} names no picture format. End it in .png, .svg or .pdf.")
    return format
