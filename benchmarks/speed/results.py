"""A measured ratio, its target, and the table of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tabulate import tabulate


class Target(NamedTuple):
    ratio: float
    # The ratio is their time over ours, and not ours over theirs.
    is_speedup: bool


def at_most(times: float) -> Target:
    return Target(times, is_speedup=False)


def faster_by(times: float) -> Target:
    return Target(times, is_speedup=True)


@dataclass(frozen=True)
class Result:
    what: str
    against: str
    ours: float
    theirs: float
    target: Target | None
    remark: str = ""
    # The other side was stopped, and would have taken longer.
    is_bound: bool = False

    @property
    def misses_target(self) -> bool:
        if self.target is None:
            return False
        if self.target.is_speedup:
            return self.theirs < self.target.ratio * self.ours
        return self.ours > self.target.ratio * self.theirs

    def cells(self) -> list[str]:
        over = "over " if self.is_bound else ""
        if self.target and self.target.is_speedup:
            ratio = f"{over}{self.theirs / self.ours:.1f}x faster"
            wanted = f"{self.target.ratio:g}x faster"
        else:
            ratio = f"{self.ours / self.theirs:.2f}x"
            wanted = f"at most {self.target.ratio:g}x" if self.target else ""
        verdict = ": MISSED" if self.misses_target else ": met" if self.target else ""
        times = [f"{self.ours:.3g}", f"{over}{self.theirs:.3g}"]
        return [self.what, self.against, *times, ratio, wanted + verdict, self.remark]


def as_markdown(results: Sequence[Result]) -> str:
    headings = ["what", "against", "ours [s]", "theirs [s]", "ratio", "target", "remark"]
    rows = [result.cells() for result in results]
    return tabulate(rows, headings, tablefmt="github", disable_numparse=True)
