"""How an enabling change bears on the instruction that it should have queued."""

from collections import Counter
from collections.abc import Callable, Iterable
from enum import StrEnum

from combench.diagnose.listing import Listing, Place, changed_spans, opcode_of

# As far as known bits and demanded bits look.
_DEPTH = 6
_ACCESSES = ("load", "store", "call", "invoke", "alloca")


class Relation(StrEnum):
    """Each value ends the sentence "The earlier change ...". The first that holds is given."""

    ITSELF = "made or altered the instruction itself"
    OPERAND = "changed an operand"
    USER = "changed or removed a user"
    USE_COUNT = "took a use from an operand"
    CONDITION = "changed a condition on an operand"
    DEEP_OPERAND = "changed an operand's operand"
    DEEP_USE_COUNT = "took a use from an operand's operand"
    MEMORY = "changed the code around a memory access"
    SIBLING = "changed another user of an operand"
    DEEP_USER = "changed a user's user"
    DEEP_SIBLING = "changed another user of an operand's operand"
    DISTANT = "changed something further away"
    # `relation_of` gives none of the rest.
    EARLY_VISIT = "was a condition whose branch was visited too late"
    STALE = "left the recorded conditions out of date"
    MISSED = "was followed by a visit that missed it"
    FOLLOWS = "came earlier in the same iteration"
    UNKNOWN = "could not be isolated"


def relation_of(place: Place, before: Listing, after: Listing, needs_branch: bool) -> Relation:
    """`before` and `after` are the states on either side of the enabling change."""
    old, new = before.find(place), after.find(place)
    if old is None or new is None:
        return Relation.ITSELF
    spans = list(changed_spans(before, after))
    sides = [
        _Side(before, old, {index for gone, _ in spans for index in gone}),
        _Side(after, new, {index for _, come in spans for index in come}),
    ]
    lost = _uses(before) - _uses(after)

    def touched(reach: Callable[["_Side"], Iterable[int]]) -> bool:
        return any(not side.touched.isdisjoint(reach(side)) for side in sides)

    tests = {
        Relation.ITSELF: before.lines[old].block != after.lines[new].block,
        Relation.OPERAND: touched(lambda side: side.operands(1)),
        Relation.USER: touched(lambda side: side.users(1)),
        Relation.USE_COUNT: any(lost[before.keys[each]] for each in sides[0].operands(1)),
        Relation.CONDITION: touched(lambda side: side.conditions(needs_branch)),
        Relation.DEEP_OPERAND: touched(lambda side: side.operands(_DEPTH)),
        Relation.DEEP_USE_COUNT: any(lost[before.keys[each]] for each in sides[0].operands(3)),
        Relation.MEMORY: touched(_Side.around_access),
        Relation.SIBLING: touched(lambda side: side.siblings(1)),
        Relation.DEEP_USER: touched(lambda side: side.users(2)),
        Relation.DEEP_SIBLING: touched(lambda side: side.siblings(3)),
    }
    return next((relation for relation, holds in tests.items() if holds), Relation.DISTANT)


def _uses(listing: Listing) -> Counter[str]:
    """By the key of what is used, which is the same in both states."""
    uses: Counter[str] = Counter()
    for name, index in listing.definitions.items():
        uses[listing.keys[index]] += len(listing.users.get(name, ()))
    return uses


class _Side:
    """One state, the late instruction in it, and the lines that the enabling change touched."""

    def __init__(self, listing: Listing, index: int, touched: set[int]) -> None:
        self._listing, self._index = listing, index
        self.touched = touched

    def operands(self, depth: int) -> set[int]:
        return _reach({self._index}, self._operands_of, depth)

    def users(self, depth: int) -> set[int]:
        return _reach({self._index}, self._users_of, depth)

    def siblings(self, depth: int) -> set[int]:
        """The users of what it uses, arguments included, down to `depth` operands away."""
        lines = self._listing.lines
        chain = {self._index, *self.operands(depth - 1)}
        names = {name for index in chain for name in lines[index].operands}
        return {user for name in names for user in self._listing.users[name]} - chain

    def conditions(self, of_branches: bool) -> set[int]:
        """The branches or else the assumes that speak of an operand, with what leads up to them."""
        near = self.siblings(2)
        near |= _reach(near, self._users_of, 3)
        sign = "br i1 " if of_branches else "@llvm.assume("
        tests = {index for index in near if sign in self._listing.lines[index].text}
        return tests | _reach(tests, self._operands_of, 3) & near

    def around_access(self) -> set[int]:
        lines = self._listing.lines
        own = lines[self._index]
        if opcode_of(own.text) not in _ACCESSES:
            return set()
        return {
            index
            for index in self.touched
            if lines[index].block == own.block or opcode_of(lines[index].text) in _ACCESSES
        }

    def _operands_of(self, index: int) -> Iterable[int]:
        defined = self._listing.definitions
        return (defined[name] for name in self._listing.lines[index].operands if name in defined)

    def _users_of(self, index: int) -> Iterable[int]:
        return self._listing.users.get(self._listing.lines[index].name, ())


def _reach(start: set[int], step: Callable[[int], Iterable[int]], depth: int) -> set[int]:
    found: set[int] = set()
    for _ in range(depth):
        start = {each for index in start for each in step(index)} - found
        found |= start
    return found
