"""Decides a formula by trying one method after another, each within a limit of work.

The limits count Z3's steps and not seconds, so an answer does not depend on the machine.
"""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import partial
from typing import Any

from combench.errors import InputError
from combench.rules.formulas import (
    FALSE,
    TRUE,
    F,
    Formula,
    Integer,
    Truth,
    integer,
    none_of,
    subformulas,
    substitute,
    truth,
)
from combench.rules.proof.arithmetic import Arithmetic
from combench.rules.proof.bit_vectors import BitVectors, Polynomials
from combench.rules.proof.script import Script

try:
    import z3
except ImportError:
    raise InputError(
        "proving and checking rules needs Z3. Run `make install`, or `pip install z3-solver`."
    ) from None

# A million steps take 0.1 to 1 s.
_GLANCE = 300_000
_STUDY = 5_000_000
_LAST_RESORT = 20_000_000
# For the few places where Z3 counts no steps.
_BACKSTOP_SECONDS = 300


class Failure(Enum):
    NO_SOLUTION = "no solution"
    GAVE_UP = "gave up"


class Solution:
    """Values for some unknowns. The others are zero or false."""

    def __init__(self, values: Mapping[Formula, Formula]) -> None:
        self.values = dict(values)

    def __getitem__(self, formula: Formula) -> int:
        return self.folded(formula).low

    def folded(self, formula: F) -> F:
        zeros: dict[Formula, Formula] = {
            part: FALSE if isinstance(part, Truth) else integer(0)
            for part in subformulas(formula)
            if part.operator == "unknown"
        }
        return substitute(formula, zeros | self.values)


Answer = Solution | Failure
_Method = Callable[[Truth], Answer]


class Solver:
    """Use one for each rule, since its earlier questions can sway Z3's search."""

    def __init__(self, effort: int = 1) -> None:
        self._effort = effort
        self._context = z3.Context()
        self._favourites: dict[str, int] = {}

    def solve(self, formula: Truth, topic: str = "") -> Answer:
        """What last settled a question on this topic, as at a lesser width, is tried first."""
        methods: list[_Method] = [
            self._multiply_out,
            partial(self._in_bits, _GLANCE),
            partial(self._in_arithmetic, _GLANCE),
            partial(self._by_cases, topic),
            partial(self._in_arithmetic, _STUDY // 2),
            partial(self._in_bits, _LAST_RESORT),
        ]
        return self._first_answer(formula, topic, methods, remembered=4)

    def guess(self, formula: Truth) -> Answer:
        """For a question whose answer is welcome but not needed."""
        if formula is FALSE:
            return Failure.NO_SOLUTION
        # The plain solver starts several times faster.
        return self._ask(z3.SimpleSolver(ctx=self._context), BitVectors(), _GLANCE, formula)

    def _first_answer(
        self, formula: Truth, topic: str, methods: list[_Method], remembered: int
    ) -> Answer:
        if formula.is_constant:
            return Solution({}) if formula is TRUE else Failure.NO_SOLUTION
        for index in dict.fromkeys([self._favourites.get(topic, 0), *range(len(methods))]):
            if (answer := methods[index](formula)) is not Failure.GAVE_UP:
                if index < remembered:
                    self._favourites[topic] = index
                return answer
        return Failure.GAVE_UP

    def _multiply_out(self, formula: Truth) -> Answer:
        if not any(part.operator in ("*", "<<") for part in subformulas(formula)):
            return Failure.GAVE_UP
        simplify = z3.With("simplify", som=True, bv_sort_ac=True, ctx=self._context)
        solver = z3.Then(simplify, "fail-if-undecided", ctx=self._context).solver()
        return self._ask(solver, Polynomials(), _GLANCE, formula)

    def _in_bits(self, steps: int, formula: Truth) -> Answer:
        return self._ask(z3.SolverFor("QF_BV", ctx=self._context), BitVectors(), steps, formula)

    def _in_arithmetic(self, steps: int, formula: Truth) -> Answer:
        # Z3's own strategy for this logic has time limits, which its plain solver has not.
        return self._ask(z3.SimpleSolver(ctx=self._context), Arithmetic(), steps, formula)

    def _by_cases(self, topic: str, formula: Truth) -> Answer:
        methods: list[_Method] = [
            partial(self._in_bits, 3 * _GLANCE),
            partial(self._in_arithmetic, _GLANCE),
            partial(self._in_bits, _STUDY),
        ]
        answer: Answer = Failure.GAVE_UP
        for fixed, case in _cases(formula):
            answer = self._first_answer(case, f"{topic}, by cases", methods, len(methods))
            if isinstance(answer, Solution):
                return Solution({**answer.values, **fixed})
            if answer is Failure.GAVE_UP:
                break
        return answer

    def _ask(self, solver: Any, script: Script, steps: int, formula: Truth) -> Answer:
        solver.set(
            rlimit=min(steps * self._effort, 2**32 - 1),
            timeout=min(1000 * _BACKSTOP_SECONDS * self._effort, 2**32 - 1),
            ctrl_c=False,
        )
        solver.from_string(script.asserting(formula))
        outcome = solver.check()
        if outcome != z3.sat:
            return Failure.NO_SOLUTION if outcome == z3.unsat else Failure.GAVE_UP
        model = solver.model()
        found = {name.name(): model[name] for name in model}
        solution = Solution(
            {u: _value(u, found[name]) for u, name in script.unknowns.items() if name in found}
        )
        return solution if solution[formula] else Failure.GAVE_UP


def _value(unknown: Formula, found: Any) -> Formula:
    if isinstance(unknown, Integer):
        return integer(found.as_long()).wrap(unknown.size)
    return truth(z3.is_true(found))


def _cases(formula: Truth) -> Iterator[tuple[Mapping[Any, Formula], Truth]]:
    """Splits on an unknown that decides how far something is shifted, if there is one."""
    counts = [part.arguments[1] for part in subformulas(formula) if part.operator in ("<<", ">>")]
    for count in counts:
        parts = list(subformulas(count))
        for unknown in parts:
            if isinstance(unknown, Integer) and unknown.operator == "unknown":
                by_logarithm = any(part.operator == "log2" for part in parts)
                likely = range(unknown.size)
                numbers = [0, *(1 << n for n in likely)] if by_logarithm else likely
                values = [integer(number).wrap(unknown.size) for number in numbers]
                yield from (({unknown: v}, substitute(formula, {unknown: v})) for v in values)
                yield {}, formula & none_of(*map(unknown.equals, values))
                return
