"""Measures that a run does not hold. Each takes a run's inputs, and gives a DataFrame."""

from combench.studies.assumes import with_assumes
from combench.studies.chains import chains
from combench.studies.code_quality import code_quality
from combench.studies.differences import difference
from combench.studies.equality.study import saturation
from combench.studies.folding import folding
from combench.studies.motion import motion
from combench.studies.timings import timings

__all__ = [
    "chains",
    "code_quality",
    "difference",
    "folding",
    "motion",
    "saturation",
    "timings",
    "with_assumes",
]
