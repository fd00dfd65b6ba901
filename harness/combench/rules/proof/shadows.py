"""Finds out whether earlier rules take every instruction that a rule could rewrite."""

from collections.abc import Sequence

from combench.ir import opcodes as op
from combench.rules.formulas import Truth, all_of, none_of
from combench.rules.functions import PREFERENCES
from combench.rules.proof.instances import Instance, instances
from combench.rules.proof.matches import forms_of, has_one_use, matches
from combench.rules.proof.solver import Failure, Solver
from combench.rules.proof.verdicts import WIDTHS
from combench.rules.syntax import Operation, Rule, subterms


def shadowed_by(rule: Rule, earlier: Sequence[Rule], solver: Solver) -> list[Rule]:
    """Earlier rules that together leave it nothing, with none to spare. Empty if it fires."""
    # For each case, when the rule applies and when each earlier one does.
    cases: list[tuple[Truth, dict[Rule, Truth]]] = []
    for form, _ in forms_of(rule):
        for instance in instances(form, WIDTHS):
            applies = instance.applies & _known_of_uses(instance)
            passes: dict[Rule, Truth] = {}
            for match in (m for other in earlier for m in matches(other, instance.pattern)):
                passes[match.rule] = passes.get(match.rule, applies) & ~match.condition
            cases.append((applies, passes))
            if _gets_past(cases[-1], list(passes), solver):
                return []
    needed = list(dict.fromkeys(other for _, passes in cases for other in passes))
    for other in reversed(needed.copy()):
        rest = [each for each in needed if each is not other]
        if not any(_gets_past(case, rest, solver) for case in cases):
            needed = rest
    return needed


def _gets_past(case: tuple[Truth, dict[Rule, Truth]], rules: list[Rule], solver: Solver) -> bool:
    applies, passes = case
    reached = all_of(applies, *[passes[rule] for rule in rules if rule in passes])
    answer = solver.guess(reached)
    if answer is Failure.GAVE_UP:
        answer = solver.solve(reached)
    return answer is not Failure.NO_SOLUTION


def _known_of_uses(instance: Instance) -> Truth:
    """What the pattern itself says of `one_use` and `is_constant`."""
    values, is_constant = instance.scope.values, PREFERENCES["is_constant"].z3
    operations = [term for term in subterms(instance.rule.pattern) if isinstance(term, Operation)]
    return all_of(
        *[has_one_use(values[term.name]) for term in operations if term.once],
        *[is_constant(each) for each in instance.pattern.tree() if each.opcode == op.INT],
        none_of(*[is_constant(values[term.name]) for term in operations]),
    )
