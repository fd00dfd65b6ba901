"""Arithmetic on partly known integers and on ranges, for every operand of 3 or 4 bits."""

from itertools import combinations, product

import pytest

from behaviour.oracle import arithmetic
from behaviour.oracle.arithmetic import POISON, UndefinedBehaviourError, signed
from behaviour.vocabulary import FLAGS
from combench.facts import bits, ranges
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.module import Module

integer = Module("").types.integer


def every_knowledge(width):
    """Each way to know some bits, with the unsigned values that it allows."""
    values = range(1 << width)
    return [
        ((signed(zeros, width), signed(ones, width)), allowed)
        for zeros, ones in product(values, values)
        if (allowed := [n for n in values if n & zeros == 0 and n & ones == ones])
    ]


def assert_allows(known, results, width):
    assert all(mask == signed(mask % 2**width, width) for mask in known)
    for result in results - {POISON}:
        assert result & known[0] == 0
        assert ~signed(result, width) & known[1] == 0


def result_or_poison(name, flags, width, left, right):
    try:
        return arithmetic.binary(name, flags, width, left, right)
    except UndefinedBehaviourError:
        return POISON


def flag_sets(name):
    allowed = FLAGS.get(name, ())
    return [chosen for count in range(3) for chosen in combinations(allowed, count)]


@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize("name", arithmetic.BINARY)
def test_binary_operations(name, width):
    pairs = list(product(range(1 << width), repeat=2))
    for flags in flag_sets(name):
        table = {pair: result_or_poison(name, flags, width, *pair) for pair in pairs}
        mask = sum(fl.BY_KEYWORD[flag] for flag in flags)
        for (left, lefts), (right, rights) in product(every_knowledge(width), repeat=2):
            known = bits.binary(op.BY_NAME[name], mask, left, right, width)
            assert_allows(known, {table[pair] for pair in product(lefts, rights)}, width)


@pytest.mark.parametrize("name", ["add", "sub", "and", "or", "xor"])
def test_no_bit_is_missed(name):
    for (left, lefts), (right, rights) in product(every_knowledge(3), repeat=2):
        results = [arithmetic.binary(name, (), 3, *pair) for pair in product(lefts, rights)]
        shared = sum(bit for bit in (1, 2, 4) if len({result & bit for result in results}) == 1)
        zeros, ones = bits.binary(op.BY_NAME[name], 0, left, right, 3)
        assert (zeros | ones) % 8 == shared


@pytest.mark.parametrize("name", ["smin", "smax", "umin", "umax"])
def test_extremes(name):
    for (left, lefts), (right, rights) in product(every_knowledge(3), repeat=2):
        results = {arithmetic.intrinsic(name, 3, *pair) for pair in product(lefts, rights)}
        assert_allows(bits.extreme(op.BY_NAME[name], left, right, integer(3)), results, 3)


@pytest.mark.parametrize(("name", "width"), [("trunc", 1), ("trunc", 3), ("zext", 6), ("sext", 6)])
def test_casts(name, width):
    for known, values in every_knowledge(4):
        results = {arithmetic.resize(name, (), 4, width, value) for value in values}
        assert_allows(bits.cast(op.BY_NAME[name], known, 4, width), results, width)


def members(range_):
    return {(range_.first + step) % 8 for step in range(range_.size)}


EVERY_RANGE = [ranges.Range(first, size, 3) for first in range(8) for size in range(9)]


@pytest.mark.parametrize("predicate", pr.INTEGER)
def test_the_range_that_satisfies_a_compare(predicate):
    for bound in range(8):
        found = ranges.satisfying(pr.INTEGER[predicate], signed(bound, 3), integer(3))
        assert members(found) == {
            n for n in range(8) if arithmetic.compare(predicate, (), 3, n, bound)
        }


def test_ranges_are_sets():
    every_set = [members(each) for each in EVERY_RANGE]
    for first, second in product(EVERY_RANGE, repeat=2):
        one, other = members(first), members(second)
        assert first.includes(second) == (one >= other)
        assert first.excludes(second) == one.isdisjoint(other)
        for found, wanted in (
            (first.union(second), one | other),
            (first.intersection(second), one & other),
        ):
            assert members(found) == wanted if found else wanted not in every_set


def test_a_range_as_bits_and_as_a_compare():
    for each in EVERY_RANGE:
        assert_allows(each.bits(), members(each), 3)
        if 0 < each.size < 8:
            predicate, bound, offset = each.as_compare(integer(3))
            name = pr.INTEGER_NAMES[predicate]
            passing = {
                n for n in range(8) if arithmetic.compare(name, (), 3, (n + offset) % 8, bound % 8)
            }
            assert passing == members(each)
