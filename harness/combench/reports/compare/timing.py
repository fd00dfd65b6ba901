"""A verdict on time, from the samples that `--repeat` took."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from combench.reports.parts import Part, share

MIN_SAMPLES = 3
CONFIDENCE = 0.95


class TimeVerdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "no change"
    NOISY = "too noisy"
    UNSAMPLED = "too few samples"
    OTHER_MACHINE = "different machines"


@dataclass(frozen=True)
class Timing:
    """`ratio` is new over base, and `low` and `high` bound it with 95% confidence."""

    verdict: TimeVerdict
    interleaved: bool
    base_samples: int
    new_samples: int
    base_seconds: float | None = None
    new_seconds: float | None = None
    ratio: float | None = None
    low: float | None = None
    high: float | None = None


def timing(base: Part, new: Part, threshold: float) -> Timing:
    """Judge whether `new` is slower or faster than `base` by more than the share `threshold`."""
    before, after = _samples(base), _samples(new)
    interleaved = base.run.path.resolve() == new.run.path.resolve()
    sizes = len(before), len(after)
    if not min(sizes):
        return Timing(TimeVerdict.UNSAMPLED, interleaved, *sizes)
    seconds = float(np.exp(np.log(before).mean())), float(np.exp(np.log(after).mean()))
    ratio = share(seconds[1], seconds[0])
    if min(sizes) < MIN_SAMPLES:
        return Timing(TimeVerdict.UNSAMPLED, interleaved, *sizes, *seconds, ratio)
    if base.run.manifest["machine"] != new.run.manifest["machine"]:
        return Timing(TimeVerdict.OTHER_MACHINE, interleaved, *sizes, *seconds, ratio)
    low, high = _interval(before, after, paired=interleaved and sizes[0] == sizes[1])
    verdict = _verdict(low, high, threshold)
    return Timing(verdict, interleaved, *sizes, *seconds, ratio, low, high)


def _samples(part: Part) -> "pd.Series[float]":
    """The driver's time on all modules, for each repeat that covers them all."""
    repeats = part.read("samples", ["repeat", "seconds"]).groupby("repeat")["seconds"]
    seconds = repeats.sum()[repeats.count() == repeats.size().max()].astype(float)
    return seconds[seconds > 0]


def _interval(
    before: "pd.Series[float]", after: "pd.Series[float]", paired: bool
) -> tuple[float, float]:
    """A t-interval on the logarithms, since noise stretches times by a factor."""
    from scipy import stats  # Half a second to import, and most comparisons have no samples.

    old, new = np.log(before.to_numpy()), np.log(after.to_numpy())
    test = stats.ttest_rel(new, old) if paired else stats.ttest_ind(new, old, equal_var=False)
    low, high = test.confidence_interval(CONFIDENCE)
    if np.isnan(low):  # The samples do not vary at all.
        low = high = new.mean() - old.mean()
    return float(np.exp(low)), float(np.exp(high))


def _verdict(low: float, high: float, threshold: float) -> TimeVerdict:
    """The whole interval must lie on one side of the threshold, or the samples decide nothing."""
    if low > 1 + threshold:
        return TimeVerdict.SLOWER
    if high < 1 / (1 + threshold):
        return TimeVerdict.FASTER
    if low >= 1 / (1 + threshold) and high <= 1 + threshold:
        return TimeVerdict.SAME
    return TimeVerdict.NOISY
