"""Sets of consecutive integers, which may wrap around."""

from __future__ import annotations

from combench.facts import bits
from combench.facts.bits import Bits
from combench.ir import predicates as pr
from combench.ir.integers import unsigned, wrap
from combench.ir.types import Type


class Range:
    """`size` values counted up from `first`, which is held as a signed value."""

    def __init__(self, first: int, size: int, width: int) -> None:
        self.first = wrap(first, width)
        self.size = size
        self.width = width

    def last(self) -> int:
        return wrap(self.first + self.size - 1, self.width)

    def is_full(self) -> bool:
        return self.size >> self.width != 0

    def complement(self) -> Range:
        return Range(self.first + self.size, (1 << self.width) - self.size, self.width)

    def shifted(self, offset: int) -> Range:
        return Range(self.first + offset, self.size, self.width) if offset else self

    def _distance_to(self, other: Range) -> int:
        return unsigned(other.first - self.first, self.width)

    def includes(self, other: Range) -> bool:
        return (
            other.size == 0 or self.is_full() or self._distance_to(other) + other.size <= self.size
        )

    def excludes(self, other: Range) -> bool:
        if self.size == 0 or other.size == 0:
            return True
        return self._distance_to(other) >= self.size and other._distance_to(self) >= other.size

    def union(self, other: Range) -> Range | None:
        """None if the two leave a gap on each side, so that no range is their union."""
        if self.size == 0 or other.size == 0:
            return other if self.size == 0 else self
        for start, rest in ((self, other), (other, self)):
            distance = start._distance_to(rest)
            if distance <= start.size:
                size = min(max(start.size, distance + rest.size), 1 << self.width)
                return Range(start.first, size, self.width)
        return None

    def intersection(self, other: Range) -> Range | None:
        outside = self.complement().union(other.complement())
        return None if outside is None else outside.complement()

    def bits(self) -> Bits:
        if self.size == 0 or self.size > 1 << (self.width - 1):
            return bits.UNKNOWN
        return bits.between(self.first, self.last())

    def as_compare(self, type: Type) -> tuple[int, int, int]:
        """`(predicate, bound, offset)`: a value is inside when `value + offset` compares so.

        The range is neither empty nor full.
        """
        end = wrap(self.first + self.size, self.width)
        if self.size == 1:
            return pr.EQ, self.first, 0
        if self.complement().size == 1:
            return pr.NE, end, 0
        if self.first in (0, type.signed_min):
            return pr.ULT if self.first == 0 else pr.SLT, end, 0
        if end in (0, type.signed_min):
            return pr.UGT if end == 0 else pr.SGT, self.first - 1, 0
        return pr.ULT, self.size, -self.first


def span(first: int, last: int, width: int) -> Range:
    """From `first` to `last`, both included."""
    return Range(first, unsigned(last - first, width) + 1, width)


def satisfying(predicate: int, bound: int, type: Type) -> Range:
    """The values `x` for which `icmp predicate x, bound` holds."""
    width = type.width
    if predicate == pr.EQ:
        return Range(bound, 1, width)
    if predicate & pr.GREATER:
        return satisfying(pr.inverse(predicate), bound, type).complement()
    first = type.signed_min if pr.is_signed(predicate) else 0
    return Range(first, unsigned(bound - first, width) + (1 if predicate & pr.EQUAL else 0), width)
