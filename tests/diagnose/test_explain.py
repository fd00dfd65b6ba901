import json
import re
import shutil

import pytest

import combench
from combench.diagnose.relations import Relation
from combench.diagnose.steps import Action

BOTH = pytest.mark.parametrize("driver", ["python", "llvm"])


def causes(explanation):
    return [(late.change.instruction.split()[0], late.relation) for late in explanation.late]


@BOTH
def test_the_late_flag_is_traced_to_its_compare(cases, driver):
    explanation = combench.explain(cases / "late_flag.ll", "late_flag", driver=driver)
    (late,) = explanation.late
    assert explanation.count == 3
    assert late.change.result == "%wide = zext nneg i16 %x to i32"
    assert late.enabler.result == late.branch[0] == "%small = icmp sgt i16 %x, -1"
    assert bool(late.change.rule) == (driver == "python")
    assert "Nothing queued the instruction again" in str(explanation)


@BOTH
def test_each_rung_waits_for_the_one_below(cases, driver):
    explanation = combench.explain(cases / "ladder_3.ll", "ladder", driver=driver)
    assert causes(explanation) == [
        ("%l2", Relation.MEMORY),
        ("%m2", Relation.FOLLOWS),
        ("%l3", Relation.MEMORY),
        ("%m3", Relation.FOLLOWS),
    ]
    enablers = [late.enabler.instruction.split()[0] for late in explanation.late]
    assert enablers == ["%m1", "%l2", "%m2", "%l3"]
    assert not explanation.loops


# The store keeps the load from sinking, and dies only after the load has been visited.
LATE_SINK = """
declare void @use(i32)
define void @f(ptr %p, ptr %q, i1 %c) {
entry:
  %x = load i32, ptr %p
  %same = load i32, ptr %q
  store i32 %same, ptr %q
  br i1 %c, label %then, label %done
then:
  call void @use(i32 %x)
  br label %done
done:
  ret void
}"""


@BOTH
def test_a_late_sink_has_its_cause(write, driver):
    explanation = combench.explain(write("sink.ll", LATE_SINK), "f", driver=driver)
    (sink,) = [late for late in explanation.late if late.change.action is Action.SINK]
    assert (sink.change.instruction.split()[0], sink.change.result) == ("%x", "%then")
    assert any(line.startswith("- store i32 %same") for line in sink.effect)


def test_a_change_that_llvm_does_not_trace_is_found(write):
    """A branch puts its condition's value into the phi, once another fold has put it there."""
    text = """
    declare void @use(i1)
    define void @f(i32 %x) {
    entry:
      %zero = icmp eq i32 %x, 0
      %flag = select i1 %zero, i32 1, i32 0
      %clear = icmp eq i32 %flag, 0
      br i1 %clear, label %then, label %done
    then:
      br label %done
    done:
      %merged = phi i32 [ %flag, %entry ], [ 0, %then ]
      %unset = icmp eq i32 %merged, 0
      call void @use(i1 %unset)
      ret void
    }"""
    path = write("silent.ll", text)
    explanation = combench.explain(path, "f")
    assert explanation.count == combench.run(path, drivers=["llvm"]).executions["iterations"][0]
    late = explanation.late[0]
    assert late.change.action is Action.TOUCH
    assert "+ %merged = phi i1 [ false, %entry ], [ true, %then ]" in late.diff
    assert late.enabler.moment.iteration == 1


def test_llvm_sinks_the_freeze_and_moves_it_back(cases, cli):
    result = cli("explain", cases / "never_ends.ll", "--function", "never_ends")
    assert result.returncode == 1
    assert result.stdout.splitlines()[-2:] == [
        "  1. Sunk into %exit: %held = freeze i32 %first",
        "  2. Moved back to %loop: %held = freeze i32 %first",
    ]


def test_rules_that_undo_each_other_are_named(undoing_rules):
    path, rules = undoing_rules
    explanation = combench.explain(path, "f", rules=[rules])
    assert [change.rule for change in explanation.cycle] == ["to_sub", "to_xor"]


def test_a_count_that_keeps_rising_is_no_loop(write):
    rules = write("grow.rules", "grow: udiv(C, x) -> udiv(C + 1, x)\n")
    path = write("f.ll", "define i64 @f(i64 %x) {\n %y = udiv i64 900, %x\n ret i64 %y\n}")
    explanation = combench.explain(path, "f", rules=[rules])
    assert (explanation.stop_reason, explanation.loops) == ("visit_budget", False)
    assert {change.rule for change in explanation.last_changes} == {"grow"}


@pytest.mark.parametrize("build", ["16", "stripped-19", "22"])
def test_any_opt_gives_the_diffs(write, real_driver, build):
    path = write("ladder.ll", combench.generate("ladder", 2))
    explanation = combench.explain(path, "ladder", driver=real_driver(build))
    assert explanation.count == 3
    gone = [
        [line.split()[1] for line in each.diff if "load" in line] for each in explanation.iterations
    ]
    assert gone == [["%l1"], ["%l2"]]


def test_a_run_is_ranked_by_cause(cases, tmp_path, cli):
    files = [cases / "ladder_3.ll", cases / "late_flag.ll", cases / "shared_mask.ll"]
    run = combench.run(files, drivers=["python", "llvm"], out=tmp_path / "run")
    data = json.loads(cli("explain", run.path, "--format", "json").stdout)
    assert [(row["driver"], row["relation"], row["changes"]) for row in data["relations"]] == [
        (driver, relation, changes)
        for driver in ("llvm", "python")
        for relation, changes in [(Relation.MEMORY, 4), (Relation.EARLY_VISIT, 1)]
    ]
    sample = combench.explain(run, driver="llvm", limit=1)
    assert (sample.explained, sample.notes) == (
        1,
        ["This is a sample of 1 for each driver, of 2 in all."],
    )


@pytest.mark.parametrize("build", ["llvm", "stripped-19"])
def test_an_execution_inside_a_pipeline_is_found_again(cases, real_driver, build):
    run = combench.run(cases / "late_flag.ll", drivers=[real_driver(build)], scenario="pipeline")
    for row in run.executions.head(2).itertuples():
        explanation = combench.explain(run, "late_flag", stage=row.stage)
        assert (explanation.stage, explanation.count) == (row.stage, row.iterations)
    assert run.executions["iterations"].max() == 3


def test_several_inputs_are_explained_together(cases):
    both = [cases / "late_flag.ll", cases / "ladder_3.ll"]
    alone = [combench.explain(each, driver="python").relations for each in both]
    together = combench.explain(both, driver="python").relations
    assert together["changes"].sum() == sum(each["changes"].sum() for each in alone) > 0


def test_a_run_needs_the_input_that_it_measured(cases, tmp_path):
    path = shutil.copy(cases / "late_flag.ll", tmp_path)
    run = combench.run(path, drivers=["llvm"])
    shutil.copy(cases / "ladder_3.ll", path)
    with pytest.raises(combench.InputError, match=r"late_flag\.ll has changed or gone"):
        combench.explain(run, "late_flag")
    assert combench.explain(run, "late_flag", inputs=[cases / "late_flag.ll"]).count == 3


OVERLOADS = """
define void @_ZN3foo3barEi(i32 %x) { ret void }
define void @_ZN3foo3barEv() { ret void }
define void @_ZN3foo3bazEv() { ret void }
define void @"<a b>"() { ret void }
define void @skipped() noinline optnone { ret void }
"""


@pytest.mark.parametrize(
    ("given", "symbol"),
    [
        ("_ZN3foo3barEi", "_ZN3foo3barEi"),
        ("foo::bar(int)", "_ZN3foo3barEi"),
        ("foo::baz", "_ZN3foo3bazEv"),
        ('@"<a b>"', "<a b>"),
    ],
)
def test_a_function_goes_by_any_of_its_names(write, given, symbol):
    explanation = combench.explain(write("names.ll", OVERLOADS), given)
    assert explanation.function == symbol
    assert "Nothing to explain" in str(explanation)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("foo::bar", "2 functions called 'foo::bar'"),
        ("foo::bazz", "The nearest are:\n  _ZN3foo3bazEv  foo::baz()"),
        ("skipped", "is optnone"),
    ],
)
def test_a_name_that_will_not_do_is_refused(write, given, cause):
    with pytest.raises(combench.InputError, match=re.escape(cause)):
        combench.explain(write("names.ll", OVERLOADS), given)


@pytest.mark.parametrize("driver", ["python", "llvm"])
@pytest.mark.parametrize(
    ("symbol", "given"), [("0", "0"), (r'"caf\E9"', r"caf\xe9"), (r'"\01-[A b]"', "-[A b]")]
)
def test_a_function_without_a_plain_name_is_explained(cases, write, driver, symbol, given):
    text = (cases / "late_flag.ll").read_text().replace("@late_flag", f"@{symbol}")
    assert combench.explain(write("odd.ll", text), given, driver=driver).count == 3


def test_the_command_for_a_failure_quotes_its_name(write):
    deep = f"{'[1 x ' * 300}i8{']' * 300}"
    path = write("deep.ll", f'define ptr @"a<$b>"() {{\n  %p = alloca {deep}\n  ret ptr %p\n}}\n')
    (note,) = combench.explain(path, driver="python").notes
    assert note.endswith("--function 'a<$b>'")
