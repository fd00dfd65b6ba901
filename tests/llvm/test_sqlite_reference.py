"""Real LLVM on SQLite, against figures that were measured in LLVM itself."""

import shlex
from collections import Counter

import pytest

import combench

KEY = ["stage", "function", "execution"]


def histogram(executions):
    return dict(Counter(executions.iterations))


@pytest.fixture(scope="module")
def staged():
    return combench.run("sqlite", drivers="llvm")


@pytest.mark.parametrize(
    ("stage", "counts", "instructions", "worklist", "rewrites"),
    [
        ("early", {1: 193, 2: 2_341, 3: 15}, [166_045, 148_123], 324_814, 99_204),
        ("scalar", {1: 1_701, 2: 845, 3: 2, 4: 1}, [135_073, 134_504], 235_552, 3_211),
        ("inlined", {1: 636, 2: 905, 3: 9}, [265_979, 262_269], 517_306, 15_265),
    ],
)
def test_each_stage(staged, stage, counts, instructions, worklist, rewrites):
    executions = staged.executions[staged.executions.stage == stage]
    iterations = staged.iterations[staged.iterations.stage == stage]
    assert histogram(executions) == counts
    assert executions[["instructions_before", "instructions_after"]].sum().tolist() == instructions
    assert iterations.worklist_initial.sum() == worklist
    assert iterations[iterations.iteration == 1].rewrites.sum() == rewrites


def test_visits_in_the_early_stage(staged):
    assert staged.executions[staged.executions.stage == "early"].visits.sum() == 461_355


def test_stripped_and_unstripped_agree_on_every_function(staged, real_driver):
    drivers = [real_driver("22"), real_driver("stripped-22")]
    run = combench.run("sqlite", drivers=drivers, visits=False)
    columns = [*KEY, "iterations", "stop_reason", "instructions_before", "instructions_after"]
    probed, stripped = (
        rows[columns].to_numpy().tolist()
        for _, rows in run.executions.groupby("variant", observed=True)
    )
    assert len(probed) == 6_648
    assert probed == stripped == staged.executions[columns].to_numpy().tolist()


def test_the_pipeline():
    run = combench.run("sqlite", drivers="llvm", scenario="pipeline")
    assert histogram(run.executions) == {1: 6_577, 2: 6_437, 3: 40, 4: 1}
    assert run.iterations.worklist_initial.sum() == 3_867_809


def test_the_published_row_with_llvm_10(real_driver):
    driver = real_driver("10")
    clang = driver.removeprefix("opt=").removesuffix("opt") + "clang"
    cc = shlex.join(
        [clang, "-isystem", "/usr/include", "-isystem", "/usr/include/x86_64-linux-gnu"]
    )
    run = combench.run("sqlite-2019", drivers=driver, scenario="pipeline", cc=cc)
    assert histogram(run.executions) == {1: 8_424, 2: 4_794, 3: 293, 4: 27, 5: 1}
