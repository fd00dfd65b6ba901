"""A rule at one choice of widths and predicates, as formulas over what its pattern matches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.rules.formulas import (
    TRUE,
    Datum,
    Truth,
    integer,
    none_of,
    unknown_integer,
    unknown_truth,
)
from combench.rules.functions import FACTS, FLAG_TESTS
from combench.rules.instructions import FLAGS, FORMS, WITH_POISON_SWITCH
from combench.rules.proof.scope import Scope, constant
from combench.rules.proof.semantics import execute
from combench.rules.syntax import (
    AnyConstant,
    Literal,
    Operation,
    Rule,
    Term,
    Variable,
    applications,
    predicate_names,
    subterms,
)
from combench.rules.typecheck import BOOLEAN, Typing, infer_types

MAX_INSTANCES = 2000

_EVERYTHING = -1  # as a mask of flags
_PROVENANCE_BITS = 8  # enough to tell all of a pattern's values apart


class Instance:
    def __init__(
        self, rule: Rule, typing: Typing, widths: Mapping[str, int], chosen: Mapping[str, int]
    ) -> None:
        self.rule = rule
        self.typing = typing
        self.widths = widths  # by type
        self.scope = Scope(typing, widths, predicates=dict(chosen))
        self.inputs: list[Datum] = []  # the pattern's variables and constants
        self._observed = _observed_operations(rule)
        self._switches = {
            getattr(term.operands[1], "name", "")
            for term in subterms(rule.pattern)
            if isinstance(term, Operation) and term.opcode in WITH_POISON_SWITCH
        }
        self._matches = TRUE
        self.pattern = self._matched(rule.pattern)
        self.applies = self._matches & self.scope.holds(rule.condition)

    @cached_property
    def result(self) -> Datum:
        return self.scope.build(self.rule.result)

    @property
    def label(self) -> str:
        widths = [width for type, width in self.widths.items() if type != BOOLEAN]
        return ", ".join(f"i{width}" for width in widths or [1])

    @property
    def has_no_poison(self) -> Truth:
        return none_of(*[datum.poison for datum in self.inputs])

    def _matched(self, term: Term) -> Datum:
        if isinstance(term, Literal):
            datum = constant(integer(term.value), self.scope.width(term), str(term.value))
            self._matches &= is_literal(datum, term.value)
            return datum
        assert isinstance(term, Variable | AnyConstant | Operation)
        if term.name not in self.scope.values:
            self.scope.values[term.name] = self._first_matched(term)
        return self.scope.values[term.name]

    def _first_matched(self, term: Variable | AnyConstant | Operation) -> Datum:
        if isinstance(term, Operation):
            return self._matched_operation(term)
        name, width = term.name, self.scope.width(term)
        datum = constant(unknown_integer(name, width), width, name)
        if isinstance(term, Variable) and term.name not in self._switches:
            flags = {bit: unknown_truth(f"{word}({name})") for word, bit in FLAGS.items()}
            poison = unknown_truth(f"poison({name})")
            datum = replace(datum, opcode=op.ARGUMENT, poison=poison, flags=flags)
        if self.typing.of_term[term] not in self.typing.integers:
            provenance = unknown_integer(f"provenance({name})", _PROVENANCE_BITS)
            datum = replace(datum, provenance=provenance)
        self.inputs.append(datum)
        return datum

    def _matched_operation(self, term: Operation) -> Datum:
        operands = [self._matched(operand) for operand in term.operands]
        flags = {
            bit: TRUE if term.flags & bit else unknown_truth(f"{word}({term.name})")
            for word, bit in FLAGS.items()
            if FORMS[term.opcode].flags & bit
        }
        # A flag that nothing observes only makes the pattern poison more often, which is easier.
        observed = self._observed.get(term.name, 0) | term.flags
        heeded = {bit: has for bit, has in flags.items() if observed & bit}
        datum = execute(
            term.opcode, operands, self.scope.width(term), heeded, self.scope.predicate(term)
        )
        if observed == _EVERYTHING and op.is_pure_intrinsic(term.opcode):
            out_of_range = unknown_truth(f"poison({term.name})")  # by an attribute of the call
            datum = replace(datum, poison=datum.poison | out_of_range)
        return replace(datum, name=term.name, flags=flags)


def is_literal(constant: Datum, number: int) -> Truth:
    return (constant.signed if number <= 0 else constant.unsigned).equals(number)


def instances(rule: Rule, widths: Sequence[int]) -> Iterator[Instance]:
    """One for each way to give the rule's types these widths, and each of its predicates."""
    typing = infer_types(rule)
    types = [type for type in dict.fromkeys(typing.of_term.values()) if type != BOOLEAN]
    names = predicate_names(rule)
    count = 0
    for chosen in _width_choices(typing, types, widths, {BOOLEAN: 1}):
        for codes in product(predicates.INTEGER.values(), repeat=len(names)):
            if (count := count + 1) > MAX_INSTANCES:
                raise rule.source.error(
                    f"its types and predicate variables give more than {MAX_INSTANCES} cases. "
                    "Split the rule."
                )
            yield Instance(rule, typing, chosen, dict(zip(names, codes, strict=True)))


def fit(typing: Typing, widths: Mapping[str, int]) -> bool:
    """Whether the rule allows these widths for some of its types."""
    ordered = [(a, b) for a, b in typing.narrower if a in widths and b in widths]
    return all(widths[a] < widths[b] for a, b in ordered) and all(
        widths.get(type, 0) % 16 == 0 for type in typing.swaps_bytes
    )


def _width_choices(
    typing: Typing, types: list[str], widths: Sequence[int], chosen: dict[str, int]
) -> Iterator[dict[str, int]]:
    if not fit(typing, chosen):
        return
    if not types:
        yield chosen
        return
    for width in widths:
        yield from _width_choices(typing, types[1:], widths, chosen | {types[0]: width})


def _observed_operations(rule: Rule) -> dict[str, int]:
    """By name, the flags that can change what the rule does, or make what it reuses poison."""
    observed: dict[str, int] = {}
    reused = {term.name for term in subterms(rule.result) if isinstance(term, Variable)}
    for function, names in applications(rule):
        if function in FLAG_TESTS:
            observed[names[0]] = observed.get(names[0], 0) | FLAGS[function]
        elif function in FACTS:
            reused.update(names)
    named = {t.name: t for t in subterms(rule.pattern) if isinstance(t, Operation)}
    while reused:
        if (operation := named.pop(reused.pop(), None)) is not None:
            observed[operation.name] = _EVERYTHING
            reused.update(t.name for t in operation.operands if isinstance(t, Variable | Operation))
    return observed
