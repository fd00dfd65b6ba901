"""Whether one term may replace another.

Rules refine, but an e-graph takes each rewrite both ways, so what it finds needs a proof.
"""

from combench.rules.formulas import TRUE, Datum, integer, unknown_integer, unknown_truth
from combench.rules.instructions import FLAGS
from combench.rules.proof.semantics import execute, is_undefined_behaviour
from combench.rules.proof.solver import Failure, Solver
from combench.studies.equality.terms import Term


def is_proved(original: Term, replacement: Term) -> bool:
    data: dict[Term, Datum] = {}
    for part in [*original.parts(), *replacement.parts()]:
        if part not in data:
            data[part] = _datum(part, [data[operand] for operand in part.operands])
    old, new = data[original], data[replacement]
    was_undefined, is_undefined = map(is_undefined_behaviour, (old, new))
    failures = [
        is_undefined,
        ~old.poison & new.poison,
        ~old.poison & ~new.signed.equals(old.signed),
    ]
    solver = Solver()
    return all(solver.solve(~was_undefined & each) is Failure.NO_SOLUTION for each in failures)


def _datum(term: Term, operands: list[Datum]) -> Datum:
    if term.is_argument:
        name = f"x{term.number}"
        return Datum(
            unknown_integer(name, term.width), term.width, unknown_truth(f"poison({name})")
        )
    if not operands:
        return Datum(integer(term.number), term.width)
    flags = {bit: TRUE for bit in FLAGS.values() if term.flags & bit}
    return execute(term.opcode, operands, term.width, flags, term.predicate)
