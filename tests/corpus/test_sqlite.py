"""The main job, against figures that were measured in LLVM itself. Uses the ordinary cache."""

import pytest

import combench
from combench.corpus.cache import file_digest
from combench.corpus.inputs import gather
from combench.corpus.stages import stages_of
from combench.llvm.stats import count_rewrites
from combench.processes.pool import LocalPool


@pytest.fixture(scope="module")
def sqlite():
    with LocalPool(1) as pool:
        [corpus] = gather(["sqlite"], pool)
    return corpus.modules[0].path


def test_the_bitcode_is_the_same_on_every_machine(sqlite):
    assert file_digest(sqlite) == "3051a59934dcbc339ca31d997d4f0f874b537f440a117ab576e861a8d03c61f1"


def test_instcombine_finds_the_known_work_in_each_stage(sqlite):
    stages = stages_of(sqlite, timeout=60).paths
    rewrites = {stage: count_rewrites(path.read_bytes()) for stage, path in stages.items()}
    assert rewrites == {"early": 99_204, "scalar": 3_211, "inlined": 15_265}


def test_the_python_driver_meets_every_function_and_instruction():
    run = combench.run("sqlite", drivers=["python"], max_iterations=0)
    by_stage = run.executions.groupby("stage").instructions_before.agg(["size", "sum"])
    assert by_stage.T.to_dict("list") == {
        "early": [2_549, 166_045],
        "scalar": [2_549, 135_073],
        "inlined": [1_550, 265_979],
    }
