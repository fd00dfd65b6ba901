"""Seeded random functions do the same before and after combining."""

import pytest

from behaviour.examples import FOLDS, UNCOUNTED
from behaviour.programs import random_module
from behaviour.random_functions import check_random_functions
from behaviour.translation import check_translation
from combench.combiner.options import CombinerOptions, RuleFile


def test_machine_code_does_the_same():
    coverage = check_random_functions(CombinerOptions(), range(800))
    assert coverage.functions > 500
    # Its surroundings can keep a rare fold from firing for many seeds.
    for start in range(800, 4000, 400):
        if FOLDS - coverage.fired.keys() != UNCOUNTED:
            check_random_functions(CombinerOptions(), range(start, start + 400), coverage)
    assert FOLDS - coverage.fired.keys() == UNCOUNTED


def test_small_functions_are_refined_on_every_input():
    assert check_translation(random_module(range(300), small=True)).functions > 200


def test_a_wrong_rule_is_caught():
    wrong = RuleFile("wrong.rules", "wrong: udiv(x, C) -> x")
    with pytest.raises(AssertionError, match="became"):
        check_random_functions(CombinerOptions((wrong,)), range(100))
