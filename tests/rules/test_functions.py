"""Each function's meaning in the matcher, against its meaning for Z3."""

import random
from itertools import product
from types import SimpleNamespace

import pytest
import z3

from combench.combiner import guards
from combench.combiner.module import make_combiner
from combench.combiner.options import CombinerOptions
from combench.ir import constants, integers, predicates
from combench.ir.module import Module
from combench.ir.reader import FunctionReader
from combench.records.limits import Limits
from combench.rules import functions
from combench.rules.formulas import (
    FALSE,
    TRUE,
    Datum,
    all_of,
    integer,
    subformulas,
    truth,
    unknown_integer,
    unknown_truth,
    where,
)
from combench.rules.functions import FUNCTIONS, N, P, T, V
from combench.rules.instructions import FLAGS
from combench.rules.proof.arithmetic import Arithmetic
from combench.rules.proof.bit_vectors import BitVectors, Polynomials
from combench.rules.proof.solver import Solution

EXACT = functions.OPERATORS | functions.ARITHMETIC
MODULE = Module("define void @f(i3 %x) {\n  ret void\n}\n")
ROOT = FunctionReader(MODULE).read(MODULE.definitions[0]).instructions()[0]


def in_python(function, arguments, **scope):
    names = {f"a{index}": argument for index, argument in enumerate(arguments)}
    modules = {"integers": integers, "predicates": predicates, "guards": guards}
    return eval(function.python.format(*names), {**modules, **names, **scope})


class Sample:
    """A random expression, with its value in Python and its formula over pinned unknowns."""

    def __init__(self, seed):
        self._draw = random.Random(seed)
        self.values = {}

    def call(self, name, depth):
        function = FUNCTIONS[name]
        values, formulas = zip(*[self._of(s, depth) for s in function.parameters], strict=True)
        return in_python(function, values), function.z3(*formulas)

    def _of(self, sort, depth):
        draw, width = self._draw, self._draw.choice([1, 2, 5, 8])
        if sort is V:
            value = constants.integer(MODULE.types.integer(width), 0)
            return value, Datum(integer(0), width)
        if sort is P:
            return (draw.choice(list(predicates.INTEGER.values())),) * 2
        if depth and draw.random() < 0.7:
            return self.call(draw.choice([n for n in EXACT if EXACT[n].result is sort]), depth - 1)
        name, number = f"x{len(self.values)}", integers.wrap(draw.getrandbits(width), width)
        if sort is T:
            self.values[unknown_truth(name)] = truth(number < 0)
            return number < 0, unknown_truth(name)
        self.values[unknown_integer(name, width)] = integer(number)
        return number, unknown_integer(name, width) if draw.random() < 0.8 else integer(number)

    @property
    def pinned(self):
        return all_of(*[is_value(unknown, value.low) for unknown, value in self.values.items()])


def is_value(formula, value):
    return (formula if hasattr(formula, "equals") else where(formula, 1, 0)).equals(int(value))


def outcome(script, formula):
    solver = z3.SimpleSolver()
    solver.set(rlimit=1_000_000)
    solver.from_string(script.asserting(formula))
    return solver.check()


@pytest.mark.parametrize("name", EXACT)
def test_python_and_z3_agree(name):
    for seed in range(200):
        sample = Sample(seed)
        value, formula = sample.call(name, depth=seed % 3)
        assert formula.low <= value <= formula.high
        assert Solution(sample.values)[formula] == value
        if seed < 20:
            agrees = is_value(formula, value)
            assert outcome(BitVectors(), sample.pinned & ~agrees) == z3.unsat
            # These may allow more than is true, and must never allow less.
            for script in (BitVectors(), Polynomials(), Arithmetic()):
                assert outcome(script, sample.pinned & agrees) != z3.unsat


@pytest.mark.parametrize(("name", "bit"), FLAGS.items())
def test_a_flag_test_reads_its_own_flag(name, bit):
    for has in FLAGS.values():
        assert in_python(FUNCTIONS[name], [SimpleNamespace(flags=has)]) == (has == bit)
        assert FUNCTIONS[name].z3(Datum(integer(0), 8, flags={has: TRUE})) is truth(has == bit)


@pytest.mark.parametrize("name", functions.FACTS)
def test_what_an_analysis_says_of_constants_is_allowed_by_z3(name):
    function, type = FUNCTIONS[name], MODULE.types.integer(3)
    rewriter = make_combiner(MODULE, CombinerOptions(), Limits()).rewriter
    is_exact = []
    for numbers in product(range(-4, 4), repeat=len(function.parameters)):
        values = [constants.integer(type, number) for number in numbers]
        found = in_python(function, values, rewriter=rewriter, root=ROOT)
        formula = function.z3(*[Datum(integer(number), 3) for number in numbers])
        unknowns = [part for part in subformulas(formula) if part.operator == "unknown"]
        choices = [integer(n) for n in range(-4, 4)] if function.result is N else [FALSE, TRUE]
        allowed = {Solution(dict.fromkeys(unknowns, choice))[formula] for choice in choices}
        assert found in allowed, numbers
        is_exact.append(found == max(allowed, key=lambda answer: answer % 8))
    # A meaning that allowed anything would pass the test above.
    assert sum(is_exact) > len(is_exact) / 2
