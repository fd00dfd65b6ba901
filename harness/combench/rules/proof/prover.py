"""Looks for an input on which a rule's result is worse than what it replaces."""

from collections import Counter
from collections.abc import Iterator, Sequence

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.rules.formulas import TRUE, Datum, Truth, none_of
from combench.rules.instructions import FLAGS
from combench.rules.proof.instances import Instance, instances
from combench.rules.proof.semantics import is_undefined_behaviour
from combench.rules.proof.solver import Failure, Solution, Solver
from combench.rules.proof.verdicts import WIDTHS, Counterexample, Status, Verdict
from combench.rules.proof.writer import show_number
from combench.rules.syntax import Apply, Expression, Name, Operation, Rule, Term, Variable, subterms


def prove_rule(rule: Rule, widths: Sequence[int] = WIDTHS, effort: int = 1) -> Verdict:
    """Show that the result refines the pattern at all those widths, and that the rule can fire."""
    solver = Solver(effort)
    unproved: dict[str, None] = {}
    fires, undecided = False, []
    for instance in sorted(instances(rule, widths), key=_plainness):
        if instance.label in unproved:
            continue
        for cause, failure in _failures(instance):
            answer = solver.solve(failure, cause)
            if isinstance(answer, Solution):
                return Verdict(rule, Status.REFUTED, _counterexample(instance, cause, answer))
            if answer is Failure.GAVE_UP:
                unproved[instance.label] = None
        if not fires:
            answer = solver.solve(instance.applies & instance.has_no_poison, "firing")
            fires = isinstance(answer, Solution)
            undecided += [instance.label] if answer is Failure.GAVE_UP else []
    if not fires:
        unproved |= dict.fromkeys(undecided)
    if unproved:
        return Verdict(rule, Status.UNPROVED, unproved_at=tuple(unproved))
    status = Status.PROVED if fires else Status.CANNOT_FIRE
    return Verdict(rule, status, repeated_values=repeated_values(rule))


def _plainness(instance: Instance) -> list[int]:
    """Small widths first, but i1 after i8, since a counterexample there is harder to follow."""
    return sorted((9 if width == 1 else width for width in instance.widths.values()), reverse=True)


def _failures(instance: Instance) -> Iterator[tuple[str, Truth]]:
    """Each way in which refinement could fail. Many small questions are easier than one."""
    pattern, result = instance.pattern, instance.result
    runs = instance.applies & none_of(is_undefined_behaviour(pattern))
    for undefined in is_undefined_behaviour(result).parts("or"):
        yield "only the result has undefined behaviour", runs & undefined
    matters = runs & none_of(pattern.poison)
    for poison in result.poison.parts("or"):
        yield "only the result is poison", matters & poison
    yield "the values differ", matters & ~result.signed.equals(pattern.signed)
    yield (
        "the values are pointers with one address that may reach different objects "
        "(`width(NAME) > 0` admits only integers)",
        matters & ~result.provenance.equals(pattern.provenance),
    )


def _counterexample(instance: Instance, cause: str, solution: Solution) -> Counterexample:
    def show(datum: Datum) -> str:
        number = show_number(solution[datum.signed], datum.width)
        return f"i{datum.width} {'poison' if solution[datum.poison] else number}"

    given = {datum.name: show(datum) for datum in instance.inputs}
    given |= {
        name: predicates.INTEGER_NAMES[code] for name, code in instance.scope.predicates.items()
    }
    for term in subterms(instance.rule.pattern):
        if isinstance(term, Operation):
            name = f"the {op.NAMES[term.opcode]}" if term.name[0] == "_" else term.name
            flags = instance.scope.values[term.name].flags
            has = [w for w, bit in FLAGS.items() if flags.get(bit, TRUE) is not TRUE]
            given |= {f"{w}({name})": "true" for w in has if solution[flags[FLAGS[w]]]}
    for asked, answer in instance.scope.answers.items():
        found = solution[answer]
        given[asked] = show_number(found, 1) if isinstance(answer, Truth) else str(found)
    undefined = solution[is_undefined_behaviour(instance.result)]
    result = "undefined behaviour" if undefined else show(instance.result)
    return Counterexample(cause, given, show(instance.pattern), result)


def repeated_values(rule: Rule) -> tuple[str, ...]:
    """Those that the result reads more than once, and so could see as two values if undef."""
    matched = {term.name: term for term in subterms(rule.pattern) if isinstance(term, Operation)}
    defined = set(_vouched_for(rule.condition))

    def reads(whole: Term) -> Iterator[str]:
        if isinstance(whole, Variable | Operation) and whole.name in defined:
            return
        if isinstance(whole, Variable) and whole.name not in matched:
            yield whole.name
        elif isinstance(whole, Variable | Operation):
            for operand in (
                whole if isinstance(whole, Operation) else matched[whole.name]
            ).operands:
                yield from reads(operand)

    return tuple(name for name, count in Counter(reads(rule.result)).items() if count > 1)


def _vouched_for(condition: Expression | None) -> Iterator[str]:
    match condition:
        case Apply("not_poison", (Name(name),)):
            yield name
        case Apply("and", parts):
            for part in parts:
                yield from _vouched_for(part)
