"""Asks whether the combiner would change one instruction in some state of a function."""

from collections.abc import Container

from combench.diagnose.history import History
from combench.diagnose.listing import Place
from combench.diagnose.visit_order import visit_order

_SETTLING_ROUNDS = 4


def condition_of(key: str) -> str | None:
    """What a conditional branch keeps when its ways are swapped. None for other instructions."""
    return key.partition(", label ")[0] if key.startswith("br i1 %") else None


def would_prepare_change(history: History, text: str, place: Place) -> bool:
    has_it = history.listing(text).find(place) is not None
    return has_it and history.listing(history.prepared(text)).find(place) is None


def would_change(
    history: History, text: str, place: Place, known: Container[str | None] | None = None
) -> bool:
    """Whether prepare or a visit changes the instruction at `place`.

    A combiner learns a condition by visiting its branch. So the branches ahead are visited first:
    all of them, or those whose `condition_of` is `known`.
    """
    if history.listing(text).find(place) is None:
        return False
    for _ in range(_SETTLING_ROUNDS):
        text = history.prepared(text)
        listing = history.listing(text)
        index = listing.find(place)
        order = visit_order(text, history.function)
        if index is None or index not in order:
            return index is None
        ahead = {each: condition_of(listing.keys[each]) for each in order[: order.index(index)]}
        branches = [
            each for each, test in ahead.items() if test and (known is None or test in known)
        ]
        visited = history.stepper.visit_only(text, [*branches, index])
        if history.listing(visited).state == listing.state:
            return False
        # The change may have been a branch's. If so, try again from what they leave.
        text = history.stepper.visit_only(text, branches) if branches else text
        if history.listing(text).state == listing.state:
            return True
    return False
