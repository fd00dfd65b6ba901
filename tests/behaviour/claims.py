"""Holds what the analyses claim at each instruction to what every run shows there."""

from collections import Counter, defaultdict
from contextlib import suppress
from itertools import product
from random import Random

from behaviour.oracle import arithmetic, machine
from behaviour.oracle.arithmetic import POISON, UndecidedError, UndefinedBehaviourError, signed
from behaviour.oracle.refinement import inputs_for
from behaviour.translation import INPUTS, printed
from combench.facts import bounds
from combench.facts.comparison import compare_outcome
from combench.facts.conditions import HOLDS, UNDECIDED, Conditions
from combench.facts.dominators import analyse_blocks, is_available
from combench.facts.implication import implied
from combench.facts.known_bits import DEFAULT_DEPTH as DEPTH
from combench.facts.known_bits import known_bits
from combench.facts.non_zero import has_single_bit, is_non_zero
from combench.facts.poison import implies_poison, is_well_defined
from combench.facts.sign_bits import sign_bits
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.module import Module
from combench.ir.reader import FunctionReader

_PLACES = 3  # in each function, since each has many pairs of values to ask about
_PAIRS = 12


def check_claims(text):
    """Returns how many claims each analysis made that say something."""
    text, made = printed(text), Counter()
    module, oracle = Module(text), machine.Module(text)
    for definition in module.definitions:
        name = f"@{definition.name}"
        function, random = _prepared(module, definition), Random(name)
        named = [each for each in function.instructions() if each.text and each.opcode != op.PHI]
        places = random.sample(named, min(_PLACES, len(named)))
        states = _states_at(oracle, name, {at.text for at in places})
        for at in places:
            values = [v for v in [*function.arguments, *function.instructions()] if v.type.width]
            values = [value for value in values if value is not at and is_available(value, at)]
            for analysis, subjects, test in _claims(random, values, at) if states[at.text] else ():
                made[analysis] += 1
                for seen in {tuple(_held(state, v) for v in subjects) for state in states[at.text]}:
                    assert test(*seen), (
                        f"{analysis} of {subjects} at {at}: {seen}\n{oracle.bodies[name]}"
                    )
    return made


def _prepared(module, definition):
    function, conditions = FunctionReader(module).read(definition), Conditions()
    analyse_blocks(function)
    for each in function.instructions():
        if (each.opcode == op.BR and each.operands) or each.intrinsic() == "assume":
            conditions.register(each)
    return function


def _states_at(oracle, name, places):
    """The values at each place, in all the runs that are free of undefined behaviour."""
    states = defaultdict(list)
    for arguments in inputs_for(oracle, name, Random(name), INPUTS):
        passed = []

        def watch(place, values, passed=passed):
            if place in places:
                passed.append((place, values.copy()))

        with suppress(UndefinedBehaviourError, UndecidedError):
            machine.Run(oracle, watch=watch).outcome(name, arguments)
            for place, values in passed:
                states[place].append(values)
    return states


def _held(state, value):
    return value.number % 2**value.type.width if value.is_constant() else state[value.text]


def _unless_poison(test):
    return lambda *numbers: POISON in numbers or test(*numbers)


def _claims(random, values, at):
    """Each claim's analysis, the values that it is about, and a test of it."""
    for value in values:
        for analysis, test in _about_one(value, value.type.width, at):
            yield analysis, [value], _unless_poison(test)
        if is_well_defined(value, at, DEPTH):
            yield "is_well_defined", [value], lambda number: number is not POISON
    pairs = [(a, b) for a, b in product(values, values) if a.type is b.type and a is not b]
    pairs += [(value, constants.integer(value.type, random.randint(-4, 4))) for value in values]
    for left, right in random.sample(pairs, min(len(pairs), _PAIRS)):
        for analysis, test in _about_two(left, right, left.type.width, at):
            yield analysis, [left, right], _unless_poison(test)
    for left, right in product(values, values):
        if left is not right and implies_poison(left, right, at, DEPTH):
            yield "implies_poison", [left, right], lambda x, y: x is not POISON or y is POISON
        for holds in (0, 1) if left is not right and left.type.width == 1 else ():
            if (outcome := implied(left, bool(holds), right, DEPTH)) != UNDECIDED:
                impossible = holds, int(outcome != HOLDS)
                yield "implied", [left, right], lambda *seen, never=impossible: seen != never


def _about_one(value, width, at):
    zeros, ones = known_bits(value, at, DEPTH)
    if zeros | ones:
        yield "known_bits", lambda n: not n & zeros and not ~signed(n, width) & ones
    if (count := sign_bits(value, at, DEPTH)) > 1:
        yield "sign_bits", lambda n: len(set(f"{n:0{width}b}"[:count])) == 1
    if is_non_zero(value, at, DEPTH):
        yield "is_non_zero", bool
    if has_single_bit(value, at, DEPTH):
        yield "has_single_bit", lambda n: n.bit_count() <= 1
    least, greatest = bounds.signed_bounds(value, at, DEPTH)
    yield "signed_bounds", lambda n: least <= signed(n, width) <= greatest
    low, high = (bound % 2**width for bound in bounds.unsigned_bounds(value, at, DEPTH))
    yield "unsigned_bounds", lambda n: low <= n <= high


def _about_two(left, right, width, at):
    def keeps(name, flag):
        return lambda x, y: arithmetic.binary(name, [flag], width, x, y) is not POISON

    def compares(name, outcome):
        return lambda x, y: arithmetic.compare(name, [], width, x, y) == (outcome == HOLDS)

    for name, flag in product(("add", "sub", "mul"), ("nuw", "nsw")):
        if getattr(bounds, f"{name}_is_{flag}")(left, right, at, DEPTH):
            yield f"{name}_is_{flag}", keeps(name, flag)
    if bounds.have_no_common_bits(left, right, at, DEPTH):
        yield "have_no_common_bits", keeps("or", "disjoint")
    for name, predicate in pr.INTEGER.items():
        if (outcome := compare_outcome(predicate, left, right, at, DEPTH)) != UNDECIDED:
            yield "compare_outcome", compares(name, outcome)
