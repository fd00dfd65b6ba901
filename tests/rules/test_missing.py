import json

import pytest

import combench

# LLVM rewrites each multiplication, and the addition of zero, which it also removes.
MODULE = """
define i32 @"odd name"(i32 %0) {
  %2 = mul i32 %0, 8
  ret i32 %2
}
define i32 @0(i32 %x) {
  %a = add i32 %x, 0
  %b = mul i32 %a, 4
  ret i32 %b
}
define i32 @done(i32 %x) {
  ret i32 %x
}
"""
COUNTS = ["rewrites_on_input", "rewrites_on_output", "removed_by_llvm", "removed_by_us"]


@pytest.fixture
def module(tmp_path, empty_cache):
    (tmp_path / "input.ll").write_text(MODULE)
    return tmp_path / "input.ll"


def test_what_a_disabled_rule_leaves_ranks_first(module):
    found = combench.missing_rules(module, disable_rules=["mul_by_pow2"])
    assert found.totals[COUNTS].values.tolist() == [[3, 2, 1, 1]]
    assert found.ranking[["shape", "count"]].values.tolist() == [["mul(x, C) -> shl(x, C)", 2]]
    assert found.ranking["function"][0] == "odd name"
    assert json.loads(found.format("json"))["failures"] == []
    assert found.format("text") == found.format()


def test_a_users_rule_closes_the_gap(cli, module, rule_file):
    path = rule_file("mine: mul(x, C) -> shl(x, log2(C)) if is_power_of_two(C)")
    options = ["--disable-rule", "mul_by_pow2", "--rules", path, "--format", "json"]
    found = json.loads(cli("rules", "missing", module, *options).stdout)
    assert [found["totals"][0][name] for name in COUNTS] == [3, 0, 1, 1]
    assert found["ranking"] == []


def test_a_share_of_nothing_is_not_measured(module):
    module.write_text("define void @f() {\n  ret void\n}\n")
    assert combench.missing_rules(module).totals["rewrites_left"].isna().all()
