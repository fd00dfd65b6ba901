"""Tells a true loop from slow convergence, by a state that comes again."""

from collections.abc import Callable

from combench.diagnose.listing import LOCAL
from combench.diagnose.steps import Change, Moment

# A state that only looks the same, since its use lists differ, does not come this often.
_ROUNDS = 3
# The same changes can take several turns to restore a state, as when operands rotate.
_PERIODS_TRIED = 8


def repeats_since(seen: dict[int, list[int]], state: str, iteration: int) -> int | None:
    """Note the state after `iteration`. If it keeps coming, return the last one that left it."""
    iterations = seen.setdefault(hash(state), [])
    iterations.append(iteration)
    return iterations[-2] if len(iterations) >= _ROUNDS else None


def cycle_within(changes: list[Change], state_at: Callable[[Moment], str]) -> list[Change] | None:
    """The shortest cycle at the end of an iteration that was cut short, from its first round."""
    # Names may grow with each round.
    shapes = [(each.action, each.rule, LOCAL.sub("%", each.instruction)) for each in changes]
    periods = (
        period
        for period in range(1, len(shapes) // _ROUNDS + 1)
        if all(shapes[-n] == shapes[-n - period] for n in range(1, (_ROUNDS - 1) * period + 1))
        and changes[-1 - period].moment != changes[-1].moment
    )
    for _, period in zip(range(_PERIODS_TRIED), periods, strict=False):
        if state_at(changes[-1].moment) == state_at(changes[-1 - period].moment):
            start = len(shapes) - period
            while start and shapes[start - 1] == shapes[start - 1 + period]:
                start -= 1
            return changes[start : start + period]
    return None
