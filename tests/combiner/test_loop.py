"""The loop, its limits, and the cases whose behaviour in real LLVM is known."""

import pytest

from behaviour.oracle.machine import Module
from behaviour.real_llvm import instcombine, without_names
from behaviour.translation import printed
from combench.combiner.loop import BASE_VISITS, VISITS_PER_INSTRUCTION
from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions, RuleFile
from combench.records.limits import Limits


@pytest.fixture
def case(cases):
    return lambda name: printed((cases / f"{name}.ll").read_text())


def combine(text, rules="", **limits):
    options = CombinerOptions((RuleFile("test.rules", rules),) if rules else ())
    return combine_module(text, options, Limits(**limits))


def bodies(text):
    return [without_names(body) for body in Module(printed(text)).bodies.values()]


@pytest.mark.parametrize(("name", "iterations"), [("ladder_3", 4), ("late_flag", 3)])
def test_all_iterations_but_the_last_change_something(case, name, iterations):
    [execution] = combine(case(name)).executions
    assert [each.changed for each in execution.iterations] == [True] * (iterations - 1) + [False]
    assert execution.stop_reason == "fixpoint"


@pytest.mark.parametrize(
    "name", ["ladder_3", "late_flag", "keeps_assume", "shared_mask", "lost_bundle"]
)
def test_the_result_is_llvms(case, name):
    assert bodies(combine(case(name)).text) == bodies(instcombine(case(name)))


def test_what_never_ends_in_llvm_ends_here(case):
    executions = combine(case("never_ends")).executions
    assert [each.stop_reason for each in executions] == ["fixpoint"] * 3


@pytest.mark.parametrize(
    ("limits", "iterations", "reason"),
    [
        ({"max_iterations": 0}, 0, "cap"),
        ({"max_iterations": 3}, 3, "cap"),
        ({"max_iterations": 4}, 4, "fixpoint"),
        ({"fail_after": 3}, 3, "no_fixpoint"),
        ({"fail_after": 4}, 4, "fixpoint"),
        ({"max_iterations": 2, "fail_after": 2}, 2, "cap"),
        ({"timeout": 1e-9}, 1, "timeout"),
    ],
)
def test_limits_on_a_function_that_needs_four_iterations(case, limits, iterations, reason):
    [execution] = combine(case("ladder_3"), **limits).executions
    assert (len(execution.iterations), execution.stop_reason) == (iterations, reason)


def test_no_iteration_changes_nothing(case):
    assert bodies(combine(case("late_flag"), max_iterations=0).text) == bodies(case("late_flag"))


def test_a_cycle_of_rules_spends_the_visit_budget_of_its_function_alone():
    text = printed("""
        define i8 @spins(i8 %x, i8 %y) {
          %r = xor i8 %x, %y
          ret i8 %r
        }
        define i8 @settles(i8 %x) {
          %r = mul i8 %x, 1
          ret i8 %r
        }""")
    combined = combine(text, "spin: xor(x, y) -> xor(y, x)")
    spins, settles = combined.executions
    assert (spins.stop_reason, settles.stop_reason) == ("visit_budget", "fixpoint")
    [iteration] = spins.iterations
    assert iteration.visits == pytest.approx(BASE_VISITS + 2 * VISITS_PER_INSTRUCTION, abs=256)
    assert "xor" in bodies(combined.text)[0]


def test_optnone_is_passed_over():
    text = printed("define i8 @f(i8 %x) noinline optnone {\n%r = add i8 %x, 0\nret i8 %r\n}")
    combined = combine(text)
    assert (combined.text, combined.executions) == (text, [])


def test_code_that_cannot_run_is_cleared_as_in_llvm():
    text = printed("""
        declare void @use(i8)
        define i8 @f(i8 %x) {
        entry:
          %never = icmp ult i8 %x, 0
          br i1 %never, label %dead, label %join
        dead:
          %y = add i8 %x, 1
          call void @use(i8 %y)
          br label %join
        orphan:
          %itself = add i8 %itself, 1
          call void @use(i8 %itself)
          br label %orphan
        join:
          %r = phi i8 [ %x, %entry ], [ %y, %dead ]
          ret i8 %r
        }""")
    assert bodies(combine(text).text) == bodies(instcombine(text)) != bodies(text)
