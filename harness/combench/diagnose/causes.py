"""Finds the change that enabled a late one, by experiment.

The combiner is stopped after an earlier change, and the late instruction alone is visited in
what it has made so far. Bisection finds the change after which that visit starts to succeed.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from functools import cache

from combench.diagnose.experiment import condition_of, would_change, would_prepare_change
from combench.diagnose.history import History
from combench.diagnose.listing import LOCAL, Line, Place, diff, key_of
from combench.diagnose.relations import Relation, relation_of
from combench.diagnose.steps import Action, Change, Moment


@dataclass(frozen=True)
class LateChange:
    change: Change
    relation: Relation
    enabler: Change | None = None
    # The enabler's diff, which shows more than the combiner tells of it.
    effect: list[str] = field(default_factory=list)
    # For `Relation.EARLY_VISIT`: the condition and its branch.
    branch: list[str] = field(default_factory=list)
    # The change's own diff, if it was a visit's.
    diff: list[str] = field(default_factory=list)


def late_changes(history: History, iteration: int) -> list[LateChange]:
    """Each change of an iteration after the first, with its cause."""
    search = _Search(history, iteration)
    history.add_blocks(search.changes)
    found: list[LateChange] = []
    for change in search.changes:
        # A sink and the rewrite in the same visit share one diff, and so does all of prepare.
        is_whole = change.moment.visit and change.action is not Action.SINK
        lines = diff(*history.listings_around(change)) if is_whole else []
        found.append(replace(search.cause_of(change, found), diff=lines))
    return found


class _Search:
    def __init__(self, history: History, iteration: int) -> None:
        self._history, self._iteration = history, iteration
        self._previous = history.sweeps[iteration - 2]
        self.changes = [each for each in history.changes_in(iteration) if self._is_real(each)]
        # One change for each moment of this iteration and the last. A rewrite outranks its sink.
        both = [*history.changes_in(iteration - 1), *self.changes]
        self._timeline = {change.moment: change for change in both}
        self._moments = sorted({Moment(iteration - 1, 0), *self._timeline})

    def _is_real(self, change: Change) -> bool:
        return change.action is not Action.TOUCH or bool(
            diff(*self._history.listings_around(change))
        )

    def cause_of(self, change: Change, earlier: list[LateChange]) -> LateChange:
        if leader := self._plain_leader(change, earlier):
            return LateChange(change, Relation.FOLLOWS, leader)
        place = self._place_of(change)
        if place is None:
            return LateChange(change, Relation.UNKNOWN)
        test = would_change if change.moment.visit else would_prepare_change
        history, moments = self._history, self._moments
        is_possible = cache(lambda at: test(history, history.text_at(moments[at]), place))
        # It was possible in the state that it was made in, and should not be at its last visit.
        high = bisect_left(moments, change.moment) - 1
        last_visit = self._last_visit(place.key, change.moment)
        low = min(high, bisect_right(moments, last_visit) - 1)
        if was_missed := is_possible(low):
            if moments[low].iteration == self._iteration and moments[low].visit:
                return LateChange(change, Relation.FOLLOWS, self._timeline[moments[low]])
            if change.moment.visit and (early := self._visited_early(change, place, last_visit)):
                return early
            if is_possible(0):
                return LateChange(change, Relation.MISSED)
            low, high = 0, low
        elif low == high:
            return LateChange(change, Relation.UNKNOWN)
        enabler = self._timeline[moments[bisect_left(range(high), True, low + 1, key=is_possible)]]
        if enabler.moment.iteration == self._iteration:
            return LateChange(change, Relation.FOLLOWS, enabler)
        if leader := _prepared_leader(change, enabler, earlier):
            return LateChange(change, Relation.FOLLOWS, leader)
        return self._described(change, place, enabler, was_missed)

    def _described(
        self, change: Change, place: Place, enabler: Change, was_missed: bool
    ) -> LateChange:
        history, is_visit = self._history, change.moment.visit > 0
        before, after = history.listings_around(enabler)
        text = history.text_at(enabler.moment)
        needs_branch = is_visit and not would_change(history, text, place, known=())
        # The last visit may have been to another instruction that reads the same.
        if was_missed and is_visit and len(after.matching(place.key)) == 1:
            relation = Relation.STALE if needs_branch else Relation.MISSED
        else:
            relation = relation_of(place, before, after, needs_branch)
        return LateChange(change, relation, enabler, diff(before, after))

    def _visited_early(self, change: Change, place: Place, last_visit: Moment) -> LateChange | None:
        """The cause, if the change needs a branch that was visited only after `last_visit`."""
        if last_visit.iteration == self._iteration:
            return None
        history, text = self._history, self._previous.text
        conditions = list(map(condition_of, self._previous.visited))
        later = [at + 1 for at in range(last_visit.visit, len(conditions)) if conditions[at]]

        def is_enough(visits: int) -> bool:
            return would_change(history, text, place, set(conditions[:visits]))

        if not later or is_enough(last_visit.visit):
            return None
        if (first := bisect_left(later, True, key=is_enough)) == len(later):
            return None
        listing = history.listing(text)
        wanted = conditions[later[first] - 1]
        ahead = listing.lines[: listing.find(place)] or listing.lines
        branches = [line for line in ahead if condition_of(key_of(line.text)) == wanted]
        if not branches:
            return None
        defined = listing.definitions.get(branches[-1].operands[0])
        shown = ([] if defined is None else [listing.lines[defined].text]) + [branches[-1].text]
        makers = (
            c for c in reversed(self._previous.changes) if key_of(c.result) == key_of(shown[0])
        )
        enabler = next(makers, None)
        effect = diff(*history.listings_around(enabler)) if enabler else []
        return LateChange(change, Relation.EARLY_VISIT, enabler, effect, shown)

    def _plain_leader(self, change: Change, earlier: list[LateChange]) -> Change | None:
        """A change of this iteration that needs no experiment to be seen as the cause."""
        if change.moment.visit:
            last = earlier[-1].change if earlier else None
            made_it = last and key_of(last.result) == key_of(change.instruction)
            return last if last and (made_it or last.moment == change.moment) else None
        # Prepare hands a constant on to its users, and deletes a dead chain from its end.
        own = Line("", change.instruction)
        for other in self.changes:
            if other.action is Action.DELETE and not other.moment.visit and other is not change:
                gone = Line("", other.instruction)
                user, used = (own, gone) if change.action is Action.REWRITE else (gone, own)
                if used.name in user.operands:
                    return other
        return None

    def _place_of(self, change: Change) -> Place | None:
        history = self._history
        text = history.text_before(change.moment)
        iteration, visit = change.moment
        keys = {key_of(change.instruction)}
        if visit and change.action is Action.DELETE:
            # A visit can delete another instruction, as a store does the one that it overwrites.
            keys.add(history.sweeps[iteration - 1].visited[visit - 1])
        places = [place for place in history.listing(text).places if place.key in keys]
        if len(places) == 1:
            return places[0]
        test = would_change if visit else would_prepare_change
        return next((place for place in places if test(history, text, place)), None)

    def _last_visit(self, key: str, before: Moment) -> Moment:
        for number in (self._iteration, self._iteration - 1):
            visited = self._history.sweeps[number - 1].visited
            for visit in range(len(visited), 0, -1):
                if visited[visit - 1] == key and (number, visit) < before:
                    return Moment(number, visit)
        return Moment(self._iteration - 1, 0)


def _prepared_leader(change: Change, enabler: Change, earlier: list[LateChange]) -> Change | None:
    """Each experiment starts with prepare, so it sees past a change that prepare makes between."""
    names = set(LOCAL.findall(change.instruction))
    for each in earlier if change.moment.visit else ():
        is_between = each.enabler is enabler and not each.change.moment.visit
        if is_between and names.intersection(LOCAL.findall(each.change.instruction)):
            return each.change
    return None
