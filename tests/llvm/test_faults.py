"""Hangs and crashes of real LLVM are results."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import combench
from combench.drivers.opt import opt_driver
from combench.drivers.real import measure_once
from combench.llvm import recovery
from combench.llvm.opt import find_opt
from combench.llvm.plan import Plan
from combench.llvm.stages import make_stages

HUNG = [("before", "fixpoint"), ("never_ends", "timeout"), ("after", "fixpoint")]


def endings(measurement):
    return [(each.function, each.stop_reason) for each in measurement.executions]


def descendants(pid):
    found = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                found += [int(child), *descendants(child)]
    return found


def status(pid):
    """The fields of /proc/PID/stat from the state on, or none once it has gone."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return []


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("build", ["llvm", "16", "22", "stripped-19", "stripped-22"])
def test_a_hang_costs_only_its_own_function(measure, cases, build):
    measurement = measure(build, cases / "never_ends.ll", timeout=0.5)
    assert endings(measurement) == HUNG
    assert [(each.kind, each.function) for each in measurement.failures] == [
        ("timeout", "never_ends")
    ]
    hung = measurement.executions[1]
    assert [iteration.changed for iteration in hung.iterations] == [None]
    assert (hung.instructions_before, hung.instructions_after) == (10, None)
    assert [each.assumes_after for each in measurement.executions] == [0, None, 0]


@pytest.mark.parametrize("build", ["llvm", "stripped-22"])
def test_a_hang_in_the_pipeline(measure, cases, build):
    measurement = measure(build, cases / "never_ends.ll", timeout=0.5, scenario="pipeline")
    assert set(endings(measurement)) >= set(HUNG)
    (failure,) = measurement.failures
    assert (failure.kind, failure.function, failure.stage) == ("timeout", "never_ends", "1")


def test_a_hang_while_making_stages(cli, cases, tmp_path):
    module = tmp_path / "hang.ll"
    # A name of its own keeps its stages out of any other run's cache entry.
    module.write_text(f'source_filename = "{tmp_path}"\n{(cases / "never_ends.ll").read_text()}')
    options = ["--scenario", "staged", "--driver", "llvm", "--timeout", 0.5, "--no-visits"]
    assert cli("run", module, *options, "--out", tmp_path / "run").returncode == 1
    run = combench.load(tmp_path / "run")
    stages = run.executions.groupby("stage", observed=True)
    assert stages.function.agg(tuple).tolist() == [("before", "never_ends", "after")] * 3
    assert list(stages.get_group("early").stop_reason) == [reason for _, reason in HUNG]
    assert set(run.errors.function) == {"never_ends"}
    assert run.errors.message.str.contains("making this stage").sum() == 1


@pytest.mark.parametrize(("spelling", "name"), [("0", "0"), ('"\\FF"', "\\xff")])
def test_stages_blame_a_function_whatever_its_name(cases, tmp_path, spelling, name):
    module = tmp_path / "hang.ll"
    module.write_text((cases / "never_ends.ll").read_text().replace("@never_ends", f"@{spelling}"))
    (failure,) = make_stages(module, tmp_path, timeout=0.5)
    assert (failure.kind, failure.function, failure.stage) == ("timeout", name, "scalar")
    assert (tmp_path / "inlined.bc").exists()


def test_a_fatal_error_is_a_row_with_its_message(measure, cases):
    module = (cases / "ladder_3.ll").read_text() + "define void @after() { ret void }"
    # On its own, this pass insists on a fixpoint after one iteration.
    measurement = measure("22", module, passes="instcombine", max_iterations="native")
    assert endings(measurement) == [("ladder", "crash"), ("after", "fixpoint")]
    assert "did not reach a fixpoint" in measurement.failures[0].message


@pytest.mark.parametrize("build", ["22", "stripped-22"])
def test_a_signal_is_a_row_with_its_name(script, opt_path, cases, build):
    limited = script("opt", f'ulimit -c 0; ulimit -S -t 2; exec {opt_path(build)} "$@"')
    driver = opt_driver(find_opt(str(limited)), Plan())
    module = (cases / "never_ends.ll").read_bytes()
    measurement = measure_once(driver, module)
    assert endings(measurement) == [HUNG[0], ("never_ends", "crash"), HUNG[2]]
    assert "signal" in measurement.failures[0].message


def test_a_crash_in_another_pass_keeps_what_was_measured(measure, cases):
    passes = "function(instcombine,trigger-crash-function)"
    measurement = measure("22", cases / "late_flag.ll", passes=passes)
    assert endings(measurement) == [("late_flag", "fixpoint")]
    assert [(each.kind, each.function) for each in measurement.failures] == [("crash", None)]


def test_a_module_of_crashes_is_given_up(measure, cases, monkeypatch):
    monkeypatch.setattr(recovery, "MOST_FAULTS_IN_A_MODULE", 2)
    text = (cases / "late_flag.ll").read_text()
    head, define, body = text.partition("define void @late_flag")
    module = head + "".join(f"{define}{number}{body}" for number in range(3))
    measurement = measure("22", module, passes="instcombine", max_iterations="native")
    assert endings(measurement) == [("late_flag0", "crash"), ("late_flag1", "crash")]
    assert "the rest of the module is unmeasured" in measurement.failures[-1].message


@pytest.mark.parametrize("build", ["llvm", "stripped-22"])
def test_no_child_outlives_a_killed_harness(real_driver, cases, tmp_path, build):
    options = ["--driver", real_driver(build), "--out", tmp_path / "run"]
    command = [sys.executable, "-m", "combench", "run", cases / "never_ends.ll", *options]

    def is_spinning(pid):
        fields = status(pid)
        return fields and int(fields[1]) != harness.pid and int(fields[11]) > 100

    with subprocess.Popen(command) as harness:
        try:
            eventually(lambda: any(map(is_spinning, descendants(harness.pid))))
            children = descendants(harness.pid)
        finally:
            harness.send_signal(signal.SIGKILL)
    eventually(lambda: all(status(child)[:1] in ([], ["Z"]) for child in children))
