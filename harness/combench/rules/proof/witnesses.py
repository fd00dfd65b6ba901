"""Makes small LLVM functions that a rule's pattern and condition match."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from combench.ir import opcodes as op
from combench.rules.formulas import TRUE, Datum, Truth, all_of, none_of
from combench.rules.functions import FACTS
from combench.rules.proof.instances import Instance, instances
from combench.rules.proof.matches import has_one_use, matches
from combench.rules.proof.semantics import is_undefined_behaviour
from combench.rules.proof.solver import Solution, Solver
from combench.rules.proof.writer import Writer
from combench.rules.syntax import Operation, Rule, applications, subterms

_CHAIN_LENGTH = 4
_CHAINS = 12
_COMMONEST_FIRST = (32, 64, 8, 1, 16)


def witnesses(rule: Rule, solver: Solver, most_instances: int) -> Iterator[str]:
    """Modules with constants of several kinds, more flags and fewer, and more uses and fewer."""
    for instance in islice(_that_can_fire(rule, solver), most_instances):
        for wish in _wishes(instance):
            if solution := _solve(solver, instance, wish):
                yield from _modules(instance, solution)


def chain_witnesses(
    rule: Rule, others: Sequence[Rule], solver: Solver, most_instances: int
) -> Iterator[str]:
    """Modules on which `others` go on from the rule's result, however narrow the conditions."""
    for instance in islice(_that_can_fire(rule, solver), most_instances):
        chains = [(instance.result, TRUE, 1)]
        for result, condition, length in islice(chains, _CHAINS):
            for match in (m for v in result.tree() for o in others for m in matches(o, v)):
                both = condition & match.condition
                plain = _solve(solver, instance, both & _is_telling(instance))
                if solution := plain or _solve(solver, instance, both):
                    yield from _modules(instance, solution)
                    if length < _CHAIN_LENGTH:
                        chains.append((match.scope.build(match.rule.result), both, length + 1))


def _that_can_fire(rule: Rule, solver: Solver) -> Iterator[Instance]:
    return (each for each in instances(rule, _COMMONEST_FIRST) if _solve(solver, each, TRUE))


def _solve(solver: Solver, instance: Instance, wish: Truth) -> Solution | None:
    # Other rules would only delete a pattern that is poison.
    is_ordinary = none_of(instance.pattern.poison, is_undefined_behaviour(instance.pattern))
    formula = all_of(instance.applies, instance.has_no_poison, is_ordinary, wish)
    answer = solver.guess(formula)
    return answer if isinstance(answer, Solution) else None


def _wishes(instance: Instance) -> list[Truth]:
    constants = _wide_constants(instance)
    numbers = [each.signed for each in constants]
    differ = none_of(*[a.equals(b) for a, b in combinations(numbers, 2)])
    small = [(number > 2) & (number < 24) for number in numbers]
    powers = [each.signed.is_power_of_two(each.width) for each in constants]
    kinds = [
        all_of(differ, *small, none_of(*powers)),
        all_of(differ, *small, *powers),
        all_of(differ, *[(number < -2) & (number > -24) for number in numbers]),
        _is_telling(instance),
        TRUE,
    ]
    flags = [
        has for each in instance.pattern.tree() if each.operands for has in each.flags.values()
    ]
    flagged = all_of(*flags) & _is_telling(instance)
    return list(dict.fromkeys([*kinds, flagged]))


def _is_telling(instance: Instance) -> Truth:
    """No constant is one that simpler rules would take first."""
    return all_of(*[(each.signed < -1) | (each.signed > 1) for each in _wide_constants(instance)])


def _wide_constants(instance: Instance) -> list[Datum]:
    return [each for each in instance.inputs if each.opcode == op.INT and each.width > 1]


def _modules(instance: Instance, solution: Solution) -> Iterator[str]:
    inner = [term for term in subterms(instance.rule.pattern) if isinstance(term, Operation)][1:]
    may_share = [instance.scope.values[term.name] for term in inner if not term.once]
    shared = [value for value in may_share if not solution[has_one_use(value)]]
    asks_facts = any(function in FACTS for function, _ in applications(instance.rule))
    for used in [[], shared] if shared else [[]]:
        for unknown_share in (None, 1.0, 0.4, 0.0) if asks_facts else (None,):
            yield Writer(solution, unknown_share).module(instance.pattern, used)
