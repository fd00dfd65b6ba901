"""Compares two runs, or two drivers of one."""

from dataclasses import dataclass

from combench.reports.compare.drivers import DriverComparison, compare_drivers
from combench.reports.compare.gate import Gate
from combench.reports.compare.output import format_comparison
from combench.reports.compare.pairing import Side, pair_up
from combench.reports.options import TOP, ReportFormat


@dataclass(frozen=True)
class Comparison:
    drivers: list[DriverComparison]
    gate: Gate

    @property
    def regressions(self) -> list[str]:
        return [f"{pair.label}: {reason}" for pair in self.drivers for reason in pair.regressions]

    @property
    def passed(self) -> bool:
        return not self.regressions

    def __str__(self) -> str:
        return format_comparison(self, ReportFormat.TEXT, TOP)

    def _repr_markdown_(self) -> str:
        return format_comparison(self, ReportFormat.MARKDOWN, TOP)


def compare(
    base: Side,
    new: Side,
    *,
    exact: bool = Gate.exact,
    threshold: float = Gate.threshold,
    gate_time: bool = Gate.gate_time,
    time_threshold: float = Gate.time_threshold,
) -> Comparison:
    """Compare `new` with `base`. Each is a run, its folder, or `"FOLDER:DRIVER"`.

    The thresholds are percentages. Raises InputError if the two cannot be compared.
    """
    gate = Gate(exact, threshold, gate_time, time_threshold)
    return Comparison([compare_drivers(*pair, gate) for pair in pair_up(base, new)], gate)
