"""`sink` and `assume`."""

import pytest

import combench
from combench import studies

CHAIN = """
declare void @use(i32)
define void @f(i32 %x, ptr %p, i1 %c, i1 %d) {{
entry:
  %once = mul i32 %x, %x
  %twice = sdiv i32 %x, 3
  %loaded = load i32, ptr %p
  br i1 %c, label %middle, label %done
middle:
  {middle}
  br i1 %d, label %inner, label %done
inner:
  call void @use(i32 %once)
  call void @use(i32 %twice)
  call void @use(i32 %twice)
  call void @use(i32 %loaded)
  br label %done
done:
  ret void
}}
"""
ADJACENT = CHAIN.format(middle="").replace("br i1 %d, label %inner, label %done\ninner:", "")
LOOP = """
declare void @use(i32)
declare i1 @more(i32)
define void @f(i8 %byte) {
entry:
  %wide = zext i8 %byte to i32
  br label %loop
loop:
  %masked = and i32 %wide, 12
  %again = call i1 @more(i32 %masked)
  br i1 %again, label %loop, label %done
done:
  ret void
}
"""


def defined_in(block):
    return {line.split()[0] for line in block.splitlines() if " = " in line}


@pytest.mark.parametrize(
    ("sink", "sunk"),
    [
        ("same-block", {"%once", "%twice", "%loaded"}),
        ("single-use", {"%once", "%loaded"}),
        ("off", set()),
        ("after", {"%once", "%twice", "%loaded"}),
    ],
)
def test_what_sinks(combine, blocks, sink, sunk):
    assert defined_in(blocks(combine(ADJACENT, sink=sink).text)["middle"]) == sunk


def test_sinking_afterwards_costs_no_iteration(combine):
    assert len(combine(ADJACENT).executions[0].iterations) == 2
    assert len(combine(ADJACENT, sink="after").executions[0].iterations) == 1


@pytest.mark.parametrize(("middle", "stays"), [("", set()), ("store i32 0, ptr %p", {"%loaded"})])
def test_sinking_afterwards_goes_all_the_way_but_past_no_write(combine, blocks, middle, stays):
    after = blocks(combine(CHAIN.format(middle=middle), sink="after").text)
    assert defined_in(after["entry"]) == stays
    assert defined_in(after["inner"]) == {"%once", "%twice", "%loaded"} - stays


def test_a_rewrite_can_put_work_into_a_loop_and_sinking_cannot(tmp_path):
    (tmp_path / "loop.ll").write_text(LOOP)
    (tmp_path / "sunk.ll").write_text(ADJACENT)
    rows = studies.motion(tmp_path).groupby("rule")[["placed", "deeper"]].sum()
    assert rows.to_dict("index") == {
        "(sinking)": {"placed": 3, "deeper": 0},
        "logic_narrows_constant": {"placed": 1, "deeper": 1},
    }


@pytest.mark.parametrize("sink", ["same-block", "after"])
def test_preserve_keeps_the_bundle_that_sinking_drops(combine, cases, sink):
    assert '"align"' not in combine(cases / "lost_bundle.ll", sink=sink).text
    preserved = combine(cases / "lost_bundle.ll", sink=sink, assume="preserve")
    assert '"align"(ptr %q, i64 16)' in preserved.text


def test_consume_lets_a_condition_prove_itself(combine, cases):
    def assumes(value):
        executions = combine(cases / "keeps_assume.ll", assume=value).executions
        return [(each.assumes_before, each.assumes_after) for each in executions]

    assert assumes("llvm22") == assumes("preserve") == [(1, 1), (1, 1)]
    assert assumes("consume") == [(1, 0), (1, 0)]


def test_consume_waits_for_a_call_that_may_not_return(combine):
    text = """declare void @llvm.assume(i1)
    declare void @leave_unless(i1)
    define void @f(i32 %x) {
      %small = icmp ult i32 %x, 9
      call void @leave_unless(i1 %small)
      call void @llvm.assume(i1 %small)
      ret void
    }"""
    assert "@leave_unless(i1 %small)" in combine(text, assume="consume").text


def test_real_llvm_loses_the_same_facts(cases, tmp_path):
    folder = studies.with_assumes(cases / "lost_bundle.ll", "bundles", tmp_path)
    rows = combench.run(folder).executions
    assert list(rows["driver"]) == ["python", "llvm"]
    assert list(rows["assumes_before"]) == [2, 2]
    assert list(rows["assumes_after"]) == [0, 0]
