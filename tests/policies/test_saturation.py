"""Equality saturation, on expressions whose cheapest form is plain to see."""

import pytest

from combench import InputError, studies
from combench.ir import flags
from combench.ir import opcodes as op
from combench.studies.equality.refinement import is_proved
from combench.studies.equality.terms import Term

FUNCTIONS = """
define i32 @greedy_gets_there(i32 %x) {
  %a = add i32 %x, 3
  %b = add i32 %a, 4
  ret i32 %b
}
define i8 @wrong_turn(i8 %x) {
  %turned = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 3)
  %count = call i8 @llvm.ctpop.i8(i8 %turned)
  ret i8 %count
}
define i8 @tempted(i8 %x, i8 %y) {
  %sum = call i8 @llvm.uadd.sat.i8(i8 %x, i8 %y)
  %count = call i8 @llvm.ctpop.i8(i8 %sum)
  ret i8 %count
}
"""
# Greedy takes the first of each pair, which hides the second. The very last is wrong.
RULES = """
count_halves: ctpop(fshl(x, x, 3)) -> add(ctpop(and(x, 15)), ctpop(and(x, -16)))
drop_turn:    ctpop(fshl(x, x, C)) -> ctpop(x)
spell_out:    ctpop(uadd_sat(x, y)) -> ctpop(add(umin(x, not(y)), y))
drop_sum:     ctpop(uadd_sat(x, y)) -> ctpop(x)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("saturation")
    (path / "functions.ll").write_text(FUNCTIONS)
    (path / "mine.rules").write_text(RULES)
    return path


@pytest.fixture(scope="module")
def rows(folder):
    found = studies.saturation(folder / "functions.ll", rules=[folder / "mine.rules"])
    return found.to_dict("records")


def test_nothing_is_missed_where_greedy_gets_there(rows):
    assert rows[0]["expression"] == "add(add(x0:i32, 3), 4)"
    assert rows[0]["greedy"] == rows[0]["cheapest"] == "add(x0:i32, 7)"
    assert rows[0]["saturated"]


def test_a_miss_is_blamed_on_the_rule_that_came_first(rows):
    assert rows[1]["cheapest"] == "ctpop(x0:i8)"
    assert rows[1]["cost_greedy"] > rows[1]["cost_before"] > rows[1]["cost_cheapest"]
    assert (rows[1]["culprit"], rows[1]["instead"]) == ("count_halves", "drop_turn")


def test_a_cheaper_form_that_is_wrong_is_no_miss(rows):
    assert rows[2]["unproved"]
    assert rows[2]["cost_cheapest"] == rows[2]["cost_greedy"]


def test_the_node_limit_stops_saturation(folder):
    limited = studies.saturation(folder / "functions.ll", node_limit=1)
    assert not limited["saturated"][0]
    with pytest.raises(InputError, match="1 or more"):
        studies.saturation(folder / "functions.ll", node_limit=0)


def test_a_proof_tells_refinement_from_equality():
    x, one = Term(op.ARGUMENT, 8), Term(op.INT, 8, 1)
    wrapping = Term(op.ADD, 8, operands=(x, one))
    strict = wrapping._replace(flags=flags.NSW)
    assert is_proved(strict, wrapping)
    assert not is_proved(wrapping, strict)
    assert not is_proved(one, Term(op.UDIV, 8, operands=(x, x)))
