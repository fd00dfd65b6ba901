import pytest

import combench
from combench.rules.proof import solver
from combench.rules.proof.prover import prove_rule

VALUES, POISON, UNDEFINED = "values differ", "is poison", "undefined behaviour"

WRONG = [
    ("sub(x, y) -> sub(y, x)", VALUES),
    ("sdiv(x, 2) -> ashr(x, 1)", VALUES),
    ("udiv(mul(x, y), y) -> x", VALUES),
    ("srem(mul.nuw(x, y), y) -> 0", VALUES),
    ("zext(trunc(x)) -> x", VALUES),
    ("lshr(shl(x, C1), C2) -> shl(x, C1 - C2) if C1 > C2", VALUES),
    ("icmp[p](add(x, z), add(y, z)) -> icmp[p](x, y)", VALUES),
    ("add(x, y) -> add.nsw(x, y)", POISON),
    ("add.nsw(add.nsw(x, C1), C2) -> add.nsw(x, C1 + C2)", POISON),
    ("mul.nsw(x, C) -> shl.nsw(x, log2(C)) if is_power_of_two(C)", POISON),
    ("sub(x, C) -> add(x, -C, nsw=nsw(root))", POISON),
    ("select(c, x, false) -> and(c, x)", POISON),
    ("shl(shl(x, C1), C2) -> shl(x, C1 + C2)", POISON),
    ("abs(x, false) -> abs(x, true)", POISON),
    ("icmp.slt(x, y) -> icmp.samesign.slt(x, y)", POISON),
    ("sub(0, x) -> sdiv(x, -1)", UNDEFINED),
    ("select(icmp.eq(y, 0), 0, and(x, 0)) -> mul(udiv(x, y), 0)", UNDEFINED),
    # Only at one width:
    ("add(x, x) -> shl(x, 1)", POISON),
    ("and(x, 4294967295) -> x", VALUES),
    ("mul(mul(x, y), C) -> mul(x, y) if C == 1 or C == 4294967297", VALUES),
    # A matched instruction may have flags that the pattern does not name.
    ("select(icmp.eq(x, -1), 0, a := add(x, 1)) -> a", POISON),
    # An analysis may miss what is true, and say anything of poison.
    ("udiv(x, x) -> 0 if not non_zero(x)", VALUES),
    ("and(x, C) -> C if known_zeros(x) & C == 0", VALUES),
    ("and(x, y) -> mul(and(x, y), udiv(y, y)) if non_zero(y)", UNDEFINED),
    ("add(x, y) -> x if one_use(y)", VALUES),
    ("select(icmp.eq(x, y), x, y) -> y", "pointers"),
]

RIGHT = [
    "add(and(x, y), or(x, y)) -> add(x, y)",
    "add.nsw(x, x) -> shl.nsw(x, 1) if width(x) > 1",
    "mul(x, C) -> shl(x, log2(C)) if is_power_of_two(C)",
    "select(c, x, false) -> and(c, x) if not_poison(x)",
    "select(icmp.eq(x, y), x, y) -> y if width(x) > 0",
    "sdiv(mul.nsw(x, C1), C2) -> mul.nsw(x, C1 / C2) if C2 > 0 and C1 % C2 == 0",
    "udiv(udiv(x, C1), C2) -> udiv(x, u(C1) * u(C2)) if fits_unsigned(u(C1) * u(C2))",
    "add(mul(x, y), mul(x, z)) -> mul(x, add(y, z))",
    "sub(x, mul(udiv(x, y), y)) -> urem(x, y)",
    "sub(x, mul(sdiv(x, y), y)) -> srem(x, y)",
    "udiv(x, 0) -> poison",
]


@pytest.mark.parametrize(("text", "cause"), WRONG)
def test_a_wrong_rule_is_refuted(rule, text, cause):
    verdict = prove_rule(rule(text))
    assert verdict.status == "refuted"
    assert cause in verdict.counterexample.cause


@pytest.mark.parametrize("text", RIGHT)
def test_a_right_rule_is_proved(rule, text):
    assert prove_rule(rule(text)).status == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "add(x, C) -> x if C > 0 and C < 0",
        "add(x, C) -> x if u(C) < 0",
        "add(x, y) -> x if non_negative(x) and known_ones(x) < 0",
        "icmp[p](x, y) -> true if is_signed(p) and is_equality(p)",
        "select(c, add(c, 2), c) -> c",
    ],
)
def test_a_rule_that_cannot_fire_is_not_proved(rule, text):
    assert prove_rule(rule(text)).status == "cannot fire"


def test_a_counterexample_gives_the_only_input_that_fails(rule):
    found = prove_rule(rule("sub(x, 1) -> add(x, -1, nuw=nuw(root)) if width(x) == 1"))
    assert found.counterexample.given == {"x": "i1 true", "nuw(root)": "true"}
    assert (found.counterexample.pattern, found.counterexample.result) == ("i1 false", "i1 poison")


def test_running_out_of_steps_is_no_proof(rule, monkeypatch):
    for limit in ("_GLANCE", "_STUDY", "_LAST_RESORT"):
        monkeypatch.setattr(solver, limit, 2000)
    verdict = prove_rule(rule("lshr(shl.nuw(x, n), n) -> x"), widths=[1, 64])
    assert (verdict.status, verdict.unproved_at) == ("unproved", ("i64",))


def test_a_second_read_gets_a_note_on_undef(rule):
    assert prove_rule(rule("mul(x, 2) -> add(x, x)")).repeated_values == ("x",)
    assert prove_rule(rule("mul(x, 2) -> add(x, x) if not_poison(x)")).repeated_values == ()


def test_the_command_reports_each_rule(cli, rule_file):
    path = rule_file("good: sub(x, x) -> 0", "", "bad: {and, or}(x, 0) -> 0")
    result = cli("rules", "prove", path)
    assert result.returncode == 1
    assert f"{path}:3: bad: refuted\n  or(x, 0) -> 0\n  counterexample" in result.stdout
    assert "2 proved, 1 refuted" in result.stdout
    assert cli("rules", "prove", path, "--only", "good").returncode == 0


def test_other_widths_can_be_chosen(rule_file):
    path = rule_file("odd: shl(x, 5) -> 0 if width(x) < 8")
    assert combench.prove(path, widths=[5])[0].status == "proved"
    assert combench.prove(path, widths=[5, 6])[0].status == "refuted"


@pytest.mark.parametrize("options", [{"only": "sub_slef"}, {"widths": [0]}, {"effort": 0}])
def test_bad_options_are_refused(options):
    with pytest.raises(combench.InputError):
        combench.prove(**options)
