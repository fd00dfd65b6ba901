"""One function's way to its fixpoint, with every state on the way within reach."""

from functools import cache, lru_cache

from combench.combiner.loop import BASE_VISITS, VISITS_PER_INSTRUCTION
from combench.diagnose.listing import Listing, changed_spans, key_of, opcode_of, split_result
from combench.diagnose.loops import cycle_within, repeats_since
from combench.diagnose.steps import Action, Change, Moment, Stepper, Sweep
from combench.records.measures import StopReason

# Most loops show within a tenth of the visits that an iteration may make.
_FIRST_TRY = 10
_STATES_KEPT = 64


class History:
    """Runs the stepper until a fixpoint, a repeated state or a limit."""

    def __init__(self, stepper: Stepper, text: str, function: str, fail_after: int) -> None:
        self.stepper, self.function = stepper, function
        self._first_text = text
        self.listing = lru_cache(_STATES_KEPT)(lambda text: Listing.of(text, function))
        self.text_at = lru_cache(_STATES_KEPT)(self._text_at)
        self.prepared = lru_cache(_STATES_KEPT)(lambda text: stepper.visit_only(text, []))
        self.changes_in = cache(self._changes_in)
        self.sweeps: list[Sweep] = []
        # The changes that lead from a state back to it, or None if no state comes again.
        self.cycle: list[Change] | None = None
        budget = BASE_VISITS + VISITS_PER_INSTRUCTION * len(self.listing(text))
        self._follow(budget // _FIRST_TRY, fail_after)
        if self.stop_reason is StopReason.VISIT_BUDGET and self.cycle is None:
            self._follow(budget, fail_after)

    @property
    def stop_reason(self) -> StopReason:
        last = self.sweeps[-1]
        return last.cut_short or (StopReason.NO_FIXPOINT if last.changed else StopReason.FIXPOINT)

    def start_of(self, iteration: int) -> str:
        return self.sweeps[iteration - 2].text if iteration > 1 else self._first_text

    def listing_at(self, moment: Moment) -> Listing:
        return self.listing(self.text_at(moment))

    def text_before(self, moment: Moment) -> str:
        if not moment.visit:
            return self.start_of(moment.iteration)
        changes = self.sweeps[moment.iteration - 1].changes
        # The latest change gives the same state as the latest visit, and may have been asked for.
        earlier = (each.moment for each in reversed(changes) if each.moment < moment)
        return self.text_at(next(earlier, Moment(moment.iteration, 0)))

    def listings_around(self, change: Change) -> tuple[Listing, Listing]:
        return self.listing(self.text_before(change.moment)), self.listing_at(change.moment)

    def add_blocks(self, changes: list[Change]) -> None:
        """Say where each sink went, and tell a move back from other rewrites."""
        for sink, following in zip(changes, [*changes[1:], None], strict=False):
            if sink.action is not Action.SINK or sink.result:
                continue
            before = self.listing(self.text_before(sink.moment))
            for index in before.matching(key_of(sink.instruction))[:1]:
                sink.result = before.block_of_uses(index)
                if following and following.moment == sink.moment:
                    after = self.listing_at(sink.moment)
                    if before.places[index] in after.places:
                        following.action, following.result = Action.MOVE, before.lines[index].block

    def _follow(self, visit_budget: int, fail_after: int) -> None:
        self.sweeps = []
        seen: dict[int, list[int]] = {}
        for sweep in self.stepper.sweeps(visit_budget):
            self.sweeps.append(sweep)
            if sweep.cut_short is StopReason.VISIT_BUDGET:
                self.cycle = cycle_within(sweep.changes, lambda at: self.listing_at(at).state)
            elif sweep.changed and not sweep.cut_short:
                since = repeats_since(seen, self.listing(sweep.text).state, sweep.number)
                if since is not None:
                    numbers = range(since + 1, sweep.number + 1)
                    self.cycle = [each for number in numbers for each in self.changes_in(number)]
            if self.cycle is not None or sweep.number == fail_after:
                break
        self.add_blocks(self.cycle or [])

    def _text_at(self, moment: Moment) -> str:
        if not moment.visit:
            return self.prepared(self.start_of(moment.iteration))
        return self.stepper.text_at(moment)

    def _changes_in(self, iteration: int) -> list[Change]:
        """Prepare leaves too little trace, so its changes are read from what it left."""
        moment = Moment(iteration, 0)
        old, new = self.listing(self.start_of(iteration)), self.listing_at(moment)
        folded, deleted = [], []
        for gone, come in changed_spans(old, new):
            results = {_identity(new.lines[index].text): new.lines[index].text for index in come}
            for text in (old.lines[index].text for index in gone):
                if result := results.get(_identity(text)):
                    folded.append(Change(moment, Action.REWRITE, text, result))
                else:
                    deleted.append(Change(moment, Action.DELETE, text))
        return [*deleted, *folded, *self.sweeps[iteration - 1].changes]


def _identity(instruction: str) -> tuple[str, str]:
    """What prepare keeps of an instruction when it replaces an operand."""
    return split_result(key_of(instruction))[0], opcode_of(instruction)
