import pytest

import combench
from combench.combiner.listener import Listener
from combench.combiner.module import functions_of, make_combiner
from combench.combiner.options import CombinerOptions
from combench.ir.module import Module
from combench.llvm.modules import printed_text
from combench.records.limits import Limits

DIAMOND = """
declare i32 @g()
define i32 @f(i1 %c) {
entry:
  %top = call i32 @g()
  br i1 %c, label %left, label %right
left:
  %l = call i32 @g()
  br label %join
right:
  %r = call i32 @g()
  br label %join
join:
  %bottom = call i32 @g()
  ret i32 %bottom
}
"""
REWRITTEN_FIRST = """
declare i32 @g(i32)
define i32 @f(i32 %x) {
  %a = mul i32 %x, 2
  %b = call i32 @g(i32 %a)
  %c = call i32 @g(i32 %b)
  ret i32 %c
}
"""


def first_visits(text, worklist):
    """The named instructions, as the first sweep visits them."""
    names = []

    class Recorder(Listener):
        def visiting(self, instruction):
            names.extend(instruction.text[1:].split())

    module = Module(printed_text(text.encode()))
    options = CombinerOptions(policies=(("worklist", worklist),))
    combiner = make_combiner(module, options, Limits(max_iterations=1), Recorder())
    for _, function in functions_of(module):
        combiner.combine(function)
    return names


def test_llvm10_goes_depth_first():
    assert first_visits(DIAMOND, "llvm22") == ["top", "r", "l", "bottom"]
    assert first_visits(DIAMOND, "llvm10") == ["top", "r", "bottom", "l"]


def test_llvm10_queues_all_but_the_end_of_a_dead_chain(combine):
    text = """define void @f(i32 %x) {
      %a = add i32 %x, 1
      %b = mul i32 %a, %a
      %c = xor i32 %b, 9
      ret void
    }"""
    assert combine(text).executions[0].iterations[0].worklist_initial == 1
    assert combine(text, worklist="llvm10").executions[0].iterations[0].worklist_initial == 3


def test_fifo_comes_back_to_a_rewrite_last():
    assert first_visits(REWRITTEN_FIRST, "llvm22") == ["a", "a", "b", "c"]
    assert first_visits(REWRITTEN_FIRST, "fifo") == ["a", "b", "c", "a"]


def test_random_repeats_with_its_seed():
    text = combench.generate("constant-loads", 20)
    order = first_visits(text, "random")
    assert order == first_visits(text, "random:0")
    assert order not in (first_visits(text, "random:1"), first_visits(text, "llvm22"))
    assert sorted(order) == sorted(first_visits(text, "llvm22"))


def test_random_order_does_not_depend_on_earlier_functions():
    later = REWRITTEN_FIRST.replace("declare i32 @g(i32)", "").replace("@f", "@later")
    alone = first_visits(REWRITTEN_FIRST, "random")
    assert first_visits(REWRITTEN_FIRST + later, "random") == alone * 2


@pytest.mark.parametrize(("name", "llvm_iterations"), [("ladder_3", 4), ("late_flag", 3)])
def test_thorough_needs_one_changing_iteration(combine, cases, name, llvm_iterations):
    default, thorough = (combine(cases / f"{name}.ll", worklist=w) for w in ("llvm22", "thorough"))
    assert len(default.executions[0].iterations) == llvm_iterations
    assert len(thorough.executions[0].iterations) == 2
    assert thorough.text == default.text


def test_thorough_climbs_a_ladder_in_linear_visits(combine):
    def visits(rungs):
        combined = combine(combench.generate("ladder", rungs), worklist="thorough")
        return combined.executions[0].iterations[0].visits

    assert visits(60) - visits(40) == visits(40) - visits(20)


def test_thorough_settles_sqlite_in_one_iteration():
    policies = {"worklist": "llvm22,thorough"}
    run = combench.run("sqlite", drivers=["python"], policies=policies)
    thorough = run.executions.query("variant == 'worklist=thorough'")
    assert (thorough["iterations"] <= 2).mean() >= 0.999
    first = run.iterations.query("variant == 'worklist=thorough' and iteration == 1")
    default = run.executions.query("variant == 'worklist=llvm22'")
    assert first["visits"].sum() < default["visits"].sum()


@pytest.mark.parametrize("worklist", ["llvm22", "llvm10", "fifo", "random"])
def test_a_compare_does_not_go_back_and_forth_across_a_phi(combine, worklist):
    text = """
        define i1 @f(i1 %c, i1 %truth, ptr %p) {
        entry:
          br i1 %c, label %left, label %right
        left:
          %loaded = load i32, ptr %p
          br label %join
        right:
          %wide = zext i1 %truth to i32
          br label %join
        join:
          %either = phi i32 [ %loaded, %left ], [ %wide, %right ]
          %is_zero = icmp eq i32 %either, 0
          ret i1 %is_zero
        }"""
    combined = combine(text, worklist=worklist)
    assert combined.executions[0].stop_reason == "fixpoint"
    assert "zext" not in combined.text
