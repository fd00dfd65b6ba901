import pytest

import combench
from combench.combiner.options import CombinerOptions, RuleFile
from combench.rulebook.tables import PAGES, renewed
from combench.rules import parser

TIMES_EIGHT = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 8\n  ret i32 %y\n}"


def fired(combined):
    return {name: fired for name, _, fired in combined.rules if fired}


def test_a_users_rule_comes_before_the_built_in_ones(rule_file):
    combined = combench.combine(TIMES_EIGHT, rules=[rule_file("mine: mul(x, 8) -> shl(x, 3)")])
    assert fired(combined) == {"mine": 1}
    assert "shl i32 %x, 3" in combined.text


def test_a_built_in_rule_of_the_same_name_stays_in_force(rule_file):
    path = rule_file("mul_by_pow2: mul(x, 4) -> shl(x, 2)")
    assert fired(combench.combine(TIMES_EIGHT, rules=[path])) == {"builtin.mul_by_pow2": 1}


def test_a_file_from_windows_reads_the_same(rule_file):
    path = rule_file()
    path.write_bytes("\ufeff# Über\r\nmine:\tmul(x, 8)\r\n  -> shl(x, 3)  # so\r\n".encode())
    assert fired(combench.combine(TIMES_EIGHT, rules=[path])) == {"mine": 1}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("add(x, 0) -> x", "name: pattern -> result"),
        ("r: add(x, 0 -> x", "cannot read"),
        ("r: addd(x, 0) -> x", "Did you mean `add`"),
        ("r: add(x) -> x", "takes 2 operand"),
        ("r: add(x, 0) -> y", "`y` does not appear"),
        ("r: and.nsw(x, 0) -> x", "no flag `nsw`"),
        ("r: add(x, C + 1) -> x", "cannot compute"),
        ("r: add(x, C) -> x if x > 0", "where a number is needed"),
        ("r: add(x, C) -> x if is_power_of_2(C)", "Did you mean `is_power_of_two`"),
        ("r: {add, sub}(x, {0}) -> x", "same number of alternatives"),
        ("r: add(x, y) -> zext(x)", "a cast must change the width"),
        ("r: add(x, y) -> zext(trunc(x))", "like=NAME"),
        ("first: add(x, 0) -> x", "is taken"),
        ("r: add(x, C) -> x if __import__('os').system('true') == 0", "not part of the rule"),
        ("r: add(x, C) -> x if eval('1') == 1", "no function `eval`"),
        ("r: add(x, C) -> C.__class__", "not part of the rule"),
        ("r: add(x, C) -> (lambda: 1)()", "no instruction"),
        ("fold general.order_operands: add if exit()", "name: pattern -> result"),
        ("r: add(x, C) -> " + "9" * 1000, "1000 characters"),
        ("r: " + "not(" * 13 + "x" + ")" * 13 + " -> x", "12 deep"),
        ("r: " + "not(" * 190 + "x" + ")" * 190 + " -> x", "deep"),
        ("r: add(x, C) -> " + "u(" * 51 + "C" + ")" * 51, "50 deep"),
        ("r: add(x, C) -> " + "~" * 900 + "C", "deep"),
        ("r: add(x, C) -> x if " + "1<C<" * 200 + "1", "50 deep"),
        ("r: " + "add(y, " * 9 + "x" + ")" * 9 + " -> x", "8 commutative"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_gets_its_file_line_and_cause(rule_file, line, cause):
    path = rule_file("# A comment", "first: sub(x, x) -> 0", line)
    with pytest.raises(combench.InputError) as raised:
        combench.prove(path)
    assert str(raised.value).startswith(f"{path}:3: ")
    assert cause in str(raised.value)


def test_the_matcher_takes_a_rule_at_the_limits():
    depth, sums = parser.MAX_TERM_DEPTH, parser.MAX_EXPRESSION_DEPTH
    result = "neg(" * depth + "C+" * sums + "1" + ")" * depth
    text = f"deep: {'neg(' * depth}C{')' * depth} -> {result}"
    CombinerOptions((RuleFile("mine.rules", text),)).check()


def test_too_many_rules_are_refused(monkeypatch):
    monkeypatch.setattr(parser, "MAX_RULES", 2)
    with pytest.raises(combench.InputError, match=r"f:2: .* at most 2 rules"):
        parser.parse_rules("a: {add, sub}(x, 0) -> x\nb: mul(x, 1) -> x", "f")


def test_the_list_is_in_priority_order(cli, rule_file):
    path = rule_file("mine: mul(x, 8) -> shl(x, 3)")
    lines = cli("rules", "list", path).stdout.splitlines()
    assert lines[0] == f"{path}:1: mine: mul(x, 8) -> shl(x, 3)"
    assert any("sub_self: sub(x, x) -> 0" in line for line in lines)


@pytest.mark.parametrize("command", ["list", "prove", "check"])
def test_a_missing_file_is_bad_input(cli, tmp_path, command):
    result = cli("rules", command, tmp_path / "absent.rules")
    assert result.returncode == 2
    assert "absent.rules" in result.stderr


@pytest.mark.parametrize("name", PAGES)
def test_the_manuals_tables_are_current(request, name):
    page = (request.config.rootpath / "docs" / name).read_text()
    assert "<!-- generated:" in page
    assert page.splitlines() == renewed(page).splitlines(), "run `make rule-tables`"
