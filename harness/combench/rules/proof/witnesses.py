"""Makes small LLVM functions that a rule's pattern and condition match."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from combench.ir import opcodes as op
from combench.rules.formulas import FALSE, TRUE, Integer, Truth, all_of, none_of
from combench.rules.functions import FACTS
from combench.rules.proof.instances import Instance, instances
from combench.rules.proof.matches import has_one_use, matches
from combench.rules.proof.semantics import is_undefined_behaviour
from combench.rules.proof.solver import Solution, Solver
from combench.rules.proof.verdicts import WIDTHS
from combench.rules.proof.writer import Writer
from combench.rules.syntax import Operation, Rule, applications, subterms

_CHAIN_LENGTH = 4
_CHAINS = 40


def witnesses(rule: Rule, solver: Solver, *, most_instances: int) -> Iterator[str]:
    """Modules with constants of several kinds, more flags and fewer, and more uses and fewer."""
    fitting = (each for each in _commonest_first(rule) if _solve(solver, each, TRUE))
    for instance in islice(fitting, most_instances):
        for wish in _wishes(instance):
            if solution := _solve(solver, instance, wish):
                yield from _modules(instance, solution)


def chain_witnesses(rule: Rule, others: Sequence[Rule], solver: Solver) -> Iterator[str]:
    """Modules on which other rules go on from the rule's result, however narrow the conditions."""
    for instance in islice((i for i in _commonest_first(rule) if _solve(solver, i, TRUE)), 3):
        chains = [(instance.result, TRUE, 1)]
        for result, condition, length in islice(chains, _CHAINS):
            for match in (m for v in result.tree() for o in others for m in matches(o, v)):
                if solution := _solve(solver, instance, both := condition & match.condition):
                    yield from _modules(instance, solution)
                    if length < _CHAIN_LENGTH:
                        chains.append((match.scope.build(match.rule.result), both, length + 1))


def _commonest_first(rule: Rule) -> list[Instance]:
    """By width as real code has them, and then one for each predicate."""
    rarity = {32: 0, 64: 1, 8: 2, 1: 3, 16: 4}
    found = [instance for instance in instances(rule, WIDTHS) if instance.applies is not FALSE]
    return sorted(found, key=lambda instance: sum(rarity[w] for w in instance.widths.values()))


def _solve(solver: Solver, instance: Instance, wish: Truth) -> Solution | None:
    # Other rules would only delete a pattern that is poison.
    is_ordinary = none_of(instance.pattern.poison, is_undefined_behaviour(instance.pattern))
    formula = all_of(instance.applies, instance.has_no_poison, is_ordinary, wish)
    answer = solver.guess(formula)
    return answer if isinstance(answer, Solution) else None


def _wishes(instance: Instance) -> list[Truth]:
    constants = [each for each in instance.inputs if each.opcode == op.INT]
    numbers = [each.signed for each in constants]
    differ = none_of(*[a.equals(b) for a, b in combinations(numbers, 2)])
    small = [(number > 2) & (number < 24) for number in numbers]
    powers = [each.signed.is_power_of_two(each.width) for each in constants]
    kinds = [
        all_of(differ, *small, none_of(*powers)),
        all_of(differ, *small, *powers),
        all_of(differ, *[(number < -2) & (number > -24) for number in numbers]),
        none_of(*[_is_trivial(number) for number in numbers]),
        TRUE,
    ]
    flags = [
        has for each in instance.pattern.tree() if each.operands for has in each.flags.values()
    ]
    flagged = all_of(*flags) & kinds[3]
    return list(dict.fromkeys([*kinds, flagged]))


def _is_trivial(number: Integer) -> Truth:
    return (number >= -1) & (number <= 1)


def _modules(instance: Instance, solution: Solution) -> Iterator[str]:
    inner = [term for term in subterms(instance.rule.pattern) if isinstance(term, Operation)][1:]
    may_share = [instance.scope.values[term.name] for term in inner if not term.once]
    shared = [value for value in may_share if not solution[has_one_use(value)]]
    asks_facts = any(function in FACTS for function, _ in applications(instance.rule))
    for used in [[], shared] if shared else [[]]:
        for unknown_share in (None, 1.0, 0.4, 0.0) if asks_facts else (None,):
            yield Writer(solution, unknown_share).module(instance.pattern, used)
