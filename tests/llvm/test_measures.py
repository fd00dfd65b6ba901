"""What the drivers of real LLVM count, on small inputs whose answers LLVM or the case gives."""

import json
import re
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest

from combench.drivers.real import cached_symbols, measure_once
from combench.llvm.plan import O3, Plan
from combench.llvm.probe.meter import ProbeMeter, Program
from combench.llvm.probe.server import library_folder, server_command

PROBED = ["llvm", "16", "22"]
STRIPPED = ["stripped-19", "stripped-22"]
EACH_METHOD = ["llvm", "22", "stripped-22"]

C_SOURCE = """
struct pair { int first, second; };
__attribute__((nothrow)) void fill(long);
static inline int scale(int x) { return x * 8; }
void only_declares(int x) { fill((long) &x); }
int sum(const short *values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += scale(values[i]) - 1;
  return total;
}
int pick(struct pair pair, int which) { return which >= 1 ? pair.first % 4u : pair.second; }
"""


def ladder(rungs):
    """ladder_3.ll with any number of rungs."""
    lines = ["define void @ladder(ptr %p, i32 %x) {"]
    factor = "%x"
    for rung in range(rungs, 0, -1):
        lines.append("store i32 0, ptr %p")
        argument = "%x"
        for call in range(8 if rung > 1 else 0):
            lines.append(f"%f{rung}.{call} = call i32 @pure(i32 {argument})")
            argument = f"%f{rung}.{call}"
        lines += [
            f"%l{rung} = load i32, ptr %p",
            f"%m{rung} = mul i32 {factor}, %l{rung}",
            f"call void @keep(i32 %m{rung})",
        ]
        factor = argument
    pure = "declare i32 @pure(i32) memory(none) nounwind willreturn"
    return "\n".join([*lines, "ret void }", pure, "declare void @keep(i32)"])


def outline(measurement):
    assert measurement.failures == []
    return [
        (
            each.function,
            each.stage,
            [iteration.changed for iteration in each.iterations],
            each.stop_reason,
            each.instructions_before,
            each.instructions_after,
        )
        for each in measurement.executions
    ]


def total(measurement, name):
    return sum(getattr(each, name) for one in measurement.executions for each in one.iterations)


@pytest.fixture(scope="module")
def debug_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debug")
    (folder / "unit.c").write_text(C_SOURCE)
    flags = ["-target", "x86_64-linux-gnu", "-g", "-O3", "-Xclang", "-disable-llvm-passes"]
    command = [sys.executable, "-m", "ziglang", "clang", *flags, "-emit-llvm", "-S", "unit.c"]
    subprocess.run(command, cwd=folder, check=True)
    assert "#dbg_declare" in (folder / "unit.ll").read_text()
    return folder / "unit.ll"


@pytest.mark.parametrize("build", PROBED + STRIPPED)
def test_each_rung_costs_one_iteration(driver, cases, build):
    with closing(driver(build, visits=False).meter()) as meter:
        (three,) = meter.measure((cases / "ladder_3.ll").read_bytes()).executions
        (thirty,) = meter.measure(ladder(30).encode()).executions
    assert [iteration.changed for iteration in three.iterations] == [True, True, True, False]
    assert (len(thirty.iterations), thirty.stop_reason) == (31, "fixpoint")


@pytest.mark.parametrize("build", ["llvm", "16", "stripped-22"])
@pytest.mark.parametrize(
    ("limits", "iterations", "reason"),
    [
        ({"max_iterations": 0}, 0, "cap"),
        ({"max_iterations": 3}, 3, "cap"),
        ({"max_iterations": 4}, 4, "fixpoint"),
        ({"fail_after": 3}, 3, "no_fixpoint"),
    ],
)
def test_both_limits(measure, cases, build, limits, iterations, reason):
    (execution,) = measure(build, cases / "ladder_3.ll", visits=False, **limits).executions
    assert (len(execution.iterations), execution.stop_reason) == (iterations, reason)


@pytest.mark.parametrize(
    ("build", "iterations", "reason"),
    [("llvm", 1, "cap"), ("16", 4, "fixpoint"), ("stripped-19", 1, "cap")],
)
def test_native_keeps_the_cap_of_each_release(measure, cases, build, iterations, reason):
    (execution,) = measure(build, cases / "ladder_3.ll", max_iterations="native").executions
    assert (len(execution.iterations), execution.stop_reason) == (iterations, reason)


def test_old_llvm_is_not_stopped_by_its_own_limit_of_1000(measure):
    (execution,) = measure("16", ladder(1001), fail_after=2000, visits=False).executions
    assert (len(execution.iterations), execution.stop_reason) == (1002, "fixpoint")


@pytest.mark.parametrize(
    ("build", "changes"), [("10", [True]), ("16", [True]), ("22", [True, False])]
)
def test_a_change_in_prepare_starts_another_iteration_only_from_llvm_18(measure, build, changes):
    measurement = measure(build, "define void @f(i32 %x) { %dead = add i32 %x, 1\n ret void }")
    assert outline(measurement) == [("f", None, changes, "fixpoint", 2, 1)]


@pytest.mark.parametrize("build", [*EACH_METHOD, "stripped-19"])
def test_assumes_are_counted(measure, cases, build):
    module = (cases / "keeps_assume.ll").read_text()
    module += "define void @idle_fact() { call void @llvm.assume(i1 true)\n ret void }"
    executions = measure(build, module).executions
    counts = [(each.assumes_before, each.assumes_after) for each in executions]
    assert counts == [(1, 1), (1, 1), (1, 0)]


@pytest.mark.parametrize(
    ("build", "settings"), [("llvm", {"visits": False}), ("22", {"passes": "instcombine"})]
)
def test_the_probe_sees_a_bundle_lost_without_a_second_pass(measure, cases, build, settings):
    (execution,) = measure(build, cases / "lost_bundle.ll", **settings).executions
    assert (execution.assumes_before, execution.assumes_after) == (1, 0)


def test_folds_are_counted_where_they_happen(measure):
    module = """
        @table = global [4 x i32] zeroinitializer
        define i32 @f(i32 %x) {
          %three = add i32 1, 2
          store i32 %three, ptr getelementptr (i8, ptr @table, i64 4)
          ret i32 %x
        }"""
    first = measure("22", module).executions[0].iterations[0]
    # Prepare tries the add, but not the store, which has no users, and then the address.
    assert (first.const_fold_instruction_calls, first.const_fold_operand_calls) == (1, 1)
    assert first.const_fold_calls == 2 + first.const_fold_visit_calls
    assert first.prepare_seconds <= first.seconds


@pytest.mark.parametrize(
    ("settings", "counted"),
    [
        ({}, True),
        ({"visits": False}, False),
        ({"scenario": "pipeline"}, False),
        ({"scenario": "pipeline", "visits": True}, True),
    ],
)
def test_visits_are_null_unless_counted(measure, cases, settings, counted):
    first = measure("22", cases / "late_flag.ll", **settings).executions[0].iterations[0]
    assert [each is not None for each in (first.visits, first.worklist_peak)] == [counted] * 2
    assert first.worklist_pushes is None


def test_visits_equal_the_debug_counter(measure, opt_path, debug_build):
    counter = ["-print-debug-counter", "-passes=instcombine<max-iterations=9>", "-disable-output"]
    printed = subprocess.run([opt_path("22"), *counter, debug_build], capture_output=True)
    visits = int(re.search(rb"instcombine-visit *: \{(\d+)", printed.stderr)[1])
    assert total(measure("22", debug_build), "visits") == visits


def test_totals_equal_llvms_own_statistics(measure, cases, debug_build, tmp_path):
    report = tmp_path / "stats.json"
    with_statistics = f"""
import sys, llvmlite.binding
from combench.llvm import calls, modules, passes
calls.configure_llvm(["-stats", "-stats-json", "-info-output-file={report}"])
passes.run_passes(modules.parse_module(sys.stdin.buffer.read()), None)
llvmlite.binding.shutdown()
"""
    module = tmp_path / "all.ll"
    module.write_text(debug_build.read_text() + (cases / "ladder_3.ll").read_text())
    symbols = cached_symbols(Program(server_command(pipeline=False), 22, True), library_folder())
    # The probe is there only to lift the cap.
    program = Program((sys.executable, "-c", with_statistics), 22)
    with closing(ProbeMeter(program, symbols, Plan(passes=O3))) as meter:
        meter.measure(module.read_bytes())
    statistics = json.loads(report.read_text())

    ours = measure("llvm", module, scenario="pipeline", visits=True)
    histogram = Counter(min(len(each.iterations), 4) for each in ours.executions)
    buckets = ["OneIteration", "TwoIterations", "ThreeIterations", "FourOrMoreIterations"]
    assert [histogram[count] for count in (1, 2, 3, 4)] == [
        statistics.get(f"instcombine.Num{bucket}", 0) for bucket in buckets
    ]
    iterations = sum(len(each.iterations) for each in ours.executions)
    assert iterations == statistics["instcombine.NumWorklistIterations"]
    assert total(ours, "rewrites") == statistics["instcombine.NumCombined"]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"passes": "function(instcombine,sroa,instcombine,instcombine)"},
        {"passes": "function(instcombine,sroa,instcombine),cgscc(inline,function(instcombine))"},
    ],
)
def test_both_methods_agree_on_a_debug_build(measure, debug_build, settings):
    probed = outline(measure("22", debug_build, **settings))
    assert probed == outline(measure("stripped-22", debug_build, **settings))
    assert probed[0][:3] == ("only_declares", "1" if settings else None, [False])


def test_both_methods_inline_alike_at_o3(measure):
    # Among callees of rising size, some lie between the thresholds of -O2 and -O3.
    module = "@cell = external global i32\n"
    for size in range(60, 100, 2):
        body = "store volatile i32 0, ptr @cell\n" * size
        module += f"define void @callee{size}() {{ {body} ret void }}\n"
        module += f"define void @caller{size}() {{ call void @callee{size}()\n ret void }}\n"
    probed = outline(measure("22", module, scenario="pipeline"))
    assert probed == outline(measure("stripped-22", module, scenario="pipeline"))


@pytest.mark.parametrize("build", ["22", "stripped-22"])
def test_a_skipped_execution_leaves_a_gap_in_the_stages(measure, build):
    module = "define i32 @f(i32 %x) { %p = alloca i32\n store i32 %x, ptr %p\n br label %b\n"
    module += "b: ret i32 %x }"
    passes = "function(instcombine,instcombine,simplifycfg,instcombine)"
    assert [each.stage for each in measure(build, module, passes=passes).executions] == ["1", "3"]
    every = measure(build, module, passes=passes, opt_args="-disable-last-run-tracking")
    assert [each.stage for each in every.executions] == ["1", "2", "3"]


@pytest.mark.parametrize("build", ["llvm", "10", *STRIPPED])
def test_o3_numbers_its_passes_in_order(measure, build):
    module = "define i32 @f(i32 %x) { %y = mul i32 %x, 8\n ret i32 %y }"
    executions = measure(build, module, scenario="pipeline").executions
    positions = [int(each.stage) for each in executions]
    assert positions == sorted(set(positions))
    assert (positions[0], len(executions[0].iterations)) == (1, 2)


@pytest.mark.parametrize("build", EACH_METHOD)
def test_odd_names_survive_and_optnone_is_passed_over(measure, build):
    names = ["a b (2 instructions)", "größe", "two\nlines", "x" * 5000, "-[Class method:]"]
    module = "define void @skipped() noinline optnone { ret void }\n" + "\n".join(
        'define void @"' + name.replace("\n", "\\0A") + '"() { ret void }' for name in names
    )
    executions = measure(build, module).executions
    assert [(each.function, each.assumes_after) for each in executions] == [(n, 0) for n in names]


@pytest.mark.parametrize("build", ["llvm", *STRIPPED])
def test_a_function_without_a_name_goes_by_its_number(measure, build):
    named_before = f"anon.{'0' * 32}.0"
    module = "@0 = global i8 0\ndeclare void @1()\n" + "\n".join(
        f"define void @{name}() {{ ret void }}" for name in (2, named_before, 3)
    )
    assert [each.function for each in measure(build, module).executions] == ["2", named_before, "3"]


@pytest.mark.parametrize("build", ["llvm", "16", "stripped-19"])
def test_the_ir_after_each_iteration(driver, cases, build):
    chosen, module = driver(build), (cases / "ladder_3.ll").read_bytes()
    loads = [chosen.ir_after(module, count).count("= load") for count in range(5)]
    assert loads == [3, 2, 1, 0, 0]


@pytest.mark.parametrize("build", EACH_METHOD)
def test_a_meter_goes_on_after_an_invalid_module(driver, cases, build):
    chosen = driver(build, visits=False)
    good = (cases / "late_flag.ll").read_bytes()
    with closing(chosen.meter()) as meter:
        (failure,) = meter.measure((cases / "invalid_ssa.ll").read_bytes()).failures
        assert outline(meter.measure(good)) == outline(measure_once(chosen, good))
    assert failure.kind == "input"
    assert "does not dominate all uses" in failure.message
