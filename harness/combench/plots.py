"""Matplotlib figures of a run, in one colour-blind-safe style."""

from combench.reports.plots.agreement import driver_agreement
from combench.reports.plots.cost import cost_by_size, time_by_phase
from combench.reports.plots.iterations import iteration_histogram, worklist_by_iteration
from combench.reports.plots.trends import cap_tradeoff, history

__all__ = [
    "cap_tradeoff",
    "cost_by_size",
    "driver_agreement",
    "history",
    "iteration_histogram",
    "time_by_phase",
    "worklist_by_iteration",
]
