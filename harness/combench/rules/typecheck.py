"""Works out which of a rule's terms share a type.

Whatever the result needs of the types and the pattern does not ensure becomes a condition of the
rule. So `trunc(zext(x)) -> x` applies only where `x` has the type of the `trunc`.
"""

from dataclasses import dataclass

from combench.ir import opcodes as op
from combench.rules.functions import FLAG_TESTS, OF_ONE_TYPE, OPERATORS, PREDICATES
from combench.rules.instructions import WITH_POISON_SWITCH
from combench.rules.syntax import (
    AnyConstant,
    Computed,
    Literal,
    Name,
    Operation,
    Rule,
    Term,
    Variable,
    applications,
    subterms,
)

BOOLEAN = "<i1>"

_ANY_TYPE = {*OPERATORS, *PREDICATES, *FLAG_TESTS}
_ANY_TYPE |= {"one_use", "is_constant", "not_poison", "implies_poison"}

_Key = Term | str


@dataclass(frozen=True)
class Typing:
    """A type is `BOOLEAN`, or the name of one matched value that has it."""

    of_term: dict[Term, str]
    of_name: dict[str, str]
    narrower: set[tuple[str, str]]  # every pair of types that a cast puts in order
    integers: set[str]  # the other types may also be pointers or floats
    swaps_bytes: set[str]  # types that must be a multiple of 16 bits wide
    # What the matcher must test, since the pattern alone does not ensure it:
    equal_tests: list[tuple[str, str]]  # a name, and the type that it must have
    narrower_tests: list[tuple[str, str]]
    integer_tests: list[str]


class _Classes:
    """Terms and names, merged as they turn out to share a type."""

    def __init__(self) -> None:
        self._parent: dict[_Key, _Key] = {}
        self.narrower: list[tuple[_Key, _Key]] = []
        self.integers: list[_Key] = [BOOLEAN]

    def find(self, key: _Key) -> _Key:
        while key in self._parent:
            key = self._parent[key]
        return key

    def merge(self, *keys: _Key) -> None:
        # A class is known by BOOLEAN if it can be, or else by a name.
        roots = dict.fromkeys(self.find(key) for key in keys)
        best, *others = sorted(roots, key=lambda key: (key != BOOLEAN, not isinstance(key, str)))
        self._parent.update(dict.fromkeys(others, best))

    def constrain(self, whole: Term) -> None:
        for term in subterms(whole):
            if isinstance(term, Variable | AnyConstant | Operation) and term.name:
                self.merge(term.name, term)
            if isinstance(term, AnyConstant | Literal | Computed):
                self.integers.append(term)
            if isinstance(term, Operation):
                self._constrain_operation(term)

    def _constrain_operation(self, term: Operation) -> None:
        opcode, operands = term.opcode, term.operands
        if term.like:
            self.merge(term.like, term)
        if opcode == op.ICMP:
            self.merge(BOOLEAN, term)
            self.merge(*operands)
        elif opcode == op.SELECT:
            self.merge(BOOLEAN, operands[0])
            self.merge(term, *operands[1:])
        elif op.is_cast(opcode):
            self.narrower.append((term, operands[0]) if opcode == op.TRUNC else (operands[0], term))
            self.integers += [term, operands[0]]
        elif opcode in WITH_POISON_SWITCH:
            self.merge(term, operands[0])
            self.merge(BOOLEAN, operands[1])
            self.integers.append(term)
        else:
            self.merge(term, *operands)
            self.integers.append(term)


def infer_types(rule: Rule) -> Typing:
    classes = _Classes()
    classes.constrain(rule.pattern)
    matched = list(subterms(rule.pattern))
    names = [term.name for term in matched if isinstance(term, Variable | AnyConstant | Operation)]
    ensured = dict.fromkeys(str(classes.find(name)) for name in names)
    ensured_orders, ensured_integers = len(classes.narrower), len(classes.integers)

    classes.constrain(rule.result)
    classes.merge(rule.pattern, rule.result)
    for function, given in applications(rule):
        if function not in _ANY_TYPE:
            classes.integers += given
        if function in OF_ONE_TYPE:
            classes.merge(*given)
    for term in subterms(rule.result):
        _tie_bare_constant(classes, term)

    def type_of(key: _Key) -> str:
        found = classes.find(key)
        if not isinstance(found, str):
            raise rule.source.error("a type in the result is unclear. Give a cast `like=NAME`.")
        return found

    orders = [(type_of(narrow), type_of(wide)) for narrow, wide in classes.narrower]
    if any(narrow == wide or wide == BOOLEAN for narrow, wide in orders):
        raise rule.source.error("the types do not fit: a cast must change the width")
    integers = [type_of(key) for key in classes.integers]
    terms = [*matched, *subterms(rule.result)]
    return Typing(
        of_term={term: type_of(term) for term in terms},
        of_name={name: type_of(name) for name in names},
        narrower=set(orders),
        integers=set(integers),
        swaps_bytes={
            type_of(term)
            for term in terms
            if isinstance(term, Operation) and term.opcode == op.BSWAP
        },
        equal_tests=[(name, type_of(name)) for name in ensured if type_of(name) != name],
        narrower_tests=sorted(set(orders) - set(orders[:ensured_orders])),
        integer_tests=sorted(set(integers) - set(integers[:ensured_integers])),
    )


def _tie_bare_constant(classes: _Classes, term: Term) -> None:
    """A constant's name keeps its own type where nothing else gives it one, as in `zext(C)`."""
    match term:
        case Computed(Name(name)) if not isinstance(classes.find(term), str):
            classes.merge(name, term)
