"""`schedule` and `matcher`."""

import re

import pytest

import combench
from behaviour.programs import random_module
from combench import studies
from combench.combiner.catalogue import FAMILIES
from combench.combiner.options import CombinerOptions, RuleFile
from combench.combiner.policies.fusion import fused_entries
from combench.combiner.policies.generation import matcher_sources

# By the time that the idle mask has gone, the pass for arithmetic is over.
BACKWARDS = """
define i32 @f(i32 %x) {
  %masked = and i32 %x, -1
  %zero = sub i32 %masked, %x
  ret i32 %zero
}
"""
# One function for each fused rule, in which the chain would fire.
CHAINS = {
    "resize_indices_then_gep_to_bytes": "ptr|%r = getelementptr { i32, i32 }, ptr %p, i32 0, i32 1",
    "resize_indices_then_merge_geps": "ptr|%a = getelementptr i8, ptr %p, i64 8"
    "|%r = getelementptr { i32, i32 }, ptr %a, i32 0, i32 1",
    "logic_narrows_constant_then_infer_cast_flags": "i32|%a = zext i8 %b to i32|%r = and i32 %a, 6",
    "mul_by_pow2_then_infer_shift_flags": "i32|%a = zext i8 %b to i32|%r = mul i32 %a, 1024",
    "select_extends_not_then_invert_operand": "i32|%a = icmp eq ptr %p, null"
    "|%r = select i1 %a, i32 0, i32 1",
    "strict_signed_then_compare_sext_constant": "i1|%a = sext i8 %b to i32"
    "|%r = icmp sge i32 %a, 48",
    "compare_by_known_bits_then_compare_zext_constant": "i1|%a = zext i8 %b to i32"
    "|%r = icmp slt i32 %a, 48",
    "compare_zext_constant_then_truth_is_clear": "i1|%a = zext i1 %c to i32|%r = icmp eq i32 %a, 0",
    "compare_zext_constant_then_mask_of_lshr": "i1|%s = lshr i8 %b, 2|%m = and i8 %s, 3"
    "|%a = zext nneg i8 %m to i32|%r = icmp eq i32 %a, 0",
}


def function_for(chain):
    type, *lines = CHAINS[chain].split("|")
    return "\n".join([f"define {type} @f(ptr %p, i8 %b, i1 %c) {{", *lines, f"ret {type} %r", "}"])


def fired(combined):
    return {count.rule: count.fired for count in combined.rules if count.fired}


def operations(combined):
    """Without the names, which show how they were made."""
    return re.sub(r"%[\w.]+", "%", combined.text)


def test_one_round_of_passes_misses_what_a_later_family_enables(combine):
    assert "ret i32 0" in combine(BACKWARDS).text
    assert "sub i32 %x, %x" in combine(BACKWARDS, schedule="split").text
    assert "ret i32 0" in combine(BACKWARDS, schedule="split-fixpoint").text


@pytest.mark.parametrize("schedule", ["split", "split-fixpoint"])
def test_each_pass_sweeps_at_least_once(combine, schedule):
    idle = combine("define void @f() {\n  ret void\n}", schedule=schedule).executions[0]
    assert len(idle.iterations) == len(FAMILIES) - 1


def test_the_cap_counts_the_sweeps_of_all_passes(combine):
    capped = combine(BACKWARDS, schedule="split", max_iterations=2).executions[0]
    assert (len(capped.iterations), capped.stop_reason) == (2, "cap")


def test_every_pass_knows_the_branches(combine):
    text = """define i64 @f(i32 %x) {
      %positive = icmp sgt i32 %x, 0
      br i1 %positive, label %then, label %else
    then:
      %wide = sext i32 %x to i64
      ret i64 %wide
    else:
      ret i64 0
    }"""
    assert "zext nneg" in combine(text, schedule="split").text


def test_rules_in_turn_do_exactly_what_the_tree_does(combine):
    text = random_module(range(300))
    tree, linear = combine(text), combine(text, matcher="linear")
    assert (linear.text, linear.rules) == (tree.text, tree.rules)


def test_rules_in_turn_test_a_shared_operand_again_and_again():
    rules = "".join(f"r{n}: ctpop(bswap(xor(x, {n}))) -> ctpop(xor(x, {n}))\n" for n in range(9))

    def loads_in_visitor(matcher):
        options = CombinerOptions(
            (RuleFile("mine.rules", rules),), policies=(("matcher", matcher),)
        )
        visitor = matcher_sources(options)[0].partition("def visit_ctpop")[2].partition("\n\n")[0]
        return visitor.count("v0.operands[0]")

    assert (loads_in_visitor("tree"), loads_in_visitor("linear")) == (1, 9)


def test_every_fused_rule_has_an_example():
    assert {entry.name for entry in fused_entries()} == set(CHAINS)


@pytest.mark.parametrize("chain", CHAINS)
def test_a_fused_rule_gives_the_same_code_in_fewer_rewrites(combine, chain):
    tree, fused = combine(function_for(chain)), combine(function_for(chain), matcher="fused")
    assert chain in fired(fused)
    assert operations(fused) == operations(tree)
    assert sum(fired(fused).values()) < sum(fired(tree).values())


def test_disabling_a_rule_disables_its_chains():
    chain = "mul_by_pow2_then_infer_shift_flags"
    for link in chain.split("_then_"):
        options = {"policies": {"matcher": "fused"}, "disable_rules": [link]}
        assert chain not in fired(combench.combine(function_for(chain), **options))


def test_chains_are_mined_from_what_fires(tmp_path):
    (tmp_path / "f.ll").write_text(function_for("mul_by_pow2_then_infer_shift_flags"))
    rows = studies.chains(tmp_path / "f.ll")
    assert rows[["first", "second", "count"]].values.tolist() == [
        ["mul_by_pow2", "infer_shift_flags", 1]
    ]
