import pytest

import combench
from combench.combiner.options import CombinerOptions, RuleFile
from combench.drivers.filter import read_as_printed
from combench.ir import opcodes as op
from combench.ir.module import Module
from combench.rulebook.cycles import follow
from combench.rules.instructions import FORMS
from combench.rules.measure import COSTS, lowers_measure
from combench.rules.parser import parse_rules
from combench.rules.proof.shadows import shadowed_by
from combench.rules.proof.solver import Solver
from combench.rules.proof.witnesses import witnesses


@pytest.mark.parametrize(
    ("text", "lowers"),
    [
        ("sub(x, x) -> 0", True),
        ("mul(x, C) -> shl(x, log2(C))", True),
        ("shl(x, C) -> mul(x, 1 << C)", False),
        ("and(xor(x, C1), C2) -> xor(and(x, C2), C1 & C2)", True),
        ("xor(and(x, C1), C2) -> and(xor(x, C2), C1)", False),
        ("icmp.sle(x, C) -> icmp.slt(x, C + 1)", True),
        ("icmp[p](x, C) -> icmp[unsigned(p)](x, C)", False),
        ("add(x, y) -> add(y, x)", False),
        ("add(x, y) -> add.nsw(x, y)", False),
        ("add(x, C) -> add(x, C + 1)", False),
        ("udiv(x, C) -> add(x, x)", False),
        ("udiv(a := add(x, C), C) -> add(a, x)", False),
    ],
)
def test_the_measure(rule, text, lowers):
    assert lowers_measure(rule(text)) == lowers


@pytest.mark.parametrize(
    ("first", "second", "shadows"),
    [
        ("add(x, y) -> x", "add.nsw(x, C) -> x", True),
        ("add.nsw(x, y) -> x", "add(x, y) -> x", False),
        ("add(x, y) -> x if nsw(root)", "add.nsw(x, y) -> x", True),
        ("add(x, C) -> x if C > 0", "add(y, D) -> y if D > 5", True),
        ("add(x, C) -> x if C > 5", "add(x, C) -> x if C > 0", False),
        ("add(x, C) -> x", "add(x, y) -> x", False),
        ("add(x, x) -> x", "add(x, y) -> x", False),
        ("add(x, mul(y, z)) -> x", "add(mul.once(y, 3), x) -> x", True),
        ("add(mul.once(y, z), x) -> x", "add(mul(y, z), x) -> x", False),
        ("add(mul.once(y, z), x) -> x", "add(a := mul(y, z), x) -> x if one_use(a)", True),
        ("icmp[p](x, y) -> true if is_signed(p)", "icmp.sgt(not(x), y) -> true", True),
        ("icmp.slt(x, y) -> true", "icmp[p](x, y) -> true if is_signed(p)", False),
        ("sext(x) -> 0 if non_zero(x)", "sext(x) -> 0 if non_zero(x) and non_negative(x)", True),
        ("sext(x) -> 0 if non_zero(x)", "sext(x) -> 0 if non_negative(x)", False),
        ("trunc(zext(x)) -> x", "trunc(zext(x)) -> zext(x)", False),
        ("add(x, y) -> x if width(x) < 64", "add(x, y) -> y", False),
        ("select(c, x, y) -> x if width(x) > 0", "select(c, x, y) -> y", False),
    ],
)
def test_shadows(rule, first, second, shadows):
    earlier = [rule(first)]
    assert shadowed_by(rule(second), earlier, Solver()) == (earlier if shadows else [])


def test_every_instruction_has_a_cost():
    assert {name.partition(".")[0] for name in COSTS} == {op.NAMES[opcode] for opcode in FORMS}


def test_rules_can_shadow_together(rule):
    earlier = [rule(f"add(x, C) -> x if {test}") for test in ("C < 0", "C >= 0", "C == 7")]
    assert shadowed_by(rule("add(x, C) -> 0"), earlier, Solver()) == earlier[:2]


@pytest.mark.parametrize(
    "text",
    [
        "add(abs(x, s), fshl(x, y, C)) -> x",
        "select(icmp[p](x, 200), bswap(y), zext.nneg(x)) -> y",
        "trunc.nuw(usub_sat(x, C)) -> 0 if non_zero(x) and sign_bits(x) > 3",
        "or(a := mul(x, y), z) -> z if not one_use(a) and not_poison(z) and nsw(a)",
    ],
)
def test_inputs_are_valid_and_make_their_rule_fire(text):
    file = RuleFile("mine.rules", f"mine: {text}")
    modules = list(witnesses(parse_rules(file.text, file.path)[0], Solver(), 2))
    assert all(Module(read_as_printed(module)).definitions for module in modules)
    assert any("mine" in follow(module, CombinerOptions((file,)))[0] for module in modules)


def test_each_cycle_comes_with_an_input_that_runs_it(rule_file):
    path = rule_file(
        "to_mul: shl(x, C) -> mul(x, 1 << C) if C > 0",
        "commute: umin(x, y) -> umin(y, x)",
        "grow: ctpop(x) -> ctpop(fshl(x, x, 1))",
        # These meet at one constant only.
        "there: uadd_sat(x, C) -> usub_sat(x, C) if C >= 1234",
        "back: usub_sat(x, C) -> uadd_sat(x, C) if C <= 1234",
        "harmless: add(and(x, y), or(x, y)) -> add(x, y)",
        "too_late: umin(x, 7) -> x",
    )
    result = combench.check_rules(path)
    assert not result.passed
    found = {frozenset(cycle.rules) for cycle in result.cycles}
    assert {"to_mul", "mul_by_pow2"} in found
    assert {"there", "back"} in found
    assert {"commute", "grow"} <= set().union(*found)
    assert "harmless" not in set().union(*found)
    for cycle in result.cycles:
        assert combench.combine(cycle.input, rules=[path]).executions[0].stop_reason.is_finding
    assert [each.rule.name for each in result.shadows if each.is_finding] == ["too_late"]
    assert f"{path}:1: to_mul" in str(result)


def test_taking_over_from_a_built_in_rule_passes(cli, rule_file):
    result = cli("rules", "check", rule_file("sub_self: sub(x, x) -> 0"))
    assert result.returncode == 0
    assert "builtin.sub_self: note: overridden" in result.stdout
