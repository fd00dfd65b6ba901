"""SQLite and zstd give the same output when built from what we combined.

COMBENCH_TEST_OPTIMISE=-O2 lets clang act on every flag that we added, which takes minutes more.
"""

import argparse
import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions
from combench.corpus.build import build_recipe
from combench.corpus.compiler import host_compiler
from combench.corpus.recipe import shipped_recipes
from combench.corpus.stages import stages_of
from combench.drivers.filter import read_as_printed
from combench.processes.pool import LocalPool
from combench.records.limits import Limits
from combench.records.scenario import STAGES

WORKLOADS = Path(__file__).with_name("workloads")

pytestmark = pytest.mark.skipif(
    (os.uname().sysname, os.uname().machine) != ("Linux", "x86_64"),
    reason="the corpora are built for x86-64 Linux",
)


@cache
def original(corpus):
    with LocalPool(1) as workers:
        return build_recipe(shipped_recipes()[corpus], workers).modules[0].path


def output_of(corpus, module, folder, level="-O0"):
    clang = [*host_compiler().c, level, "-w", "-c", module, "-o", "library.o"]
    subprocess.run(clang, cwd=folder, check=True)
    link = ["cc", "-no-pie", WORKLOADS / f"{corpus}.c", "library.o", "-lm", "-pthread", "-o", "run"]
    subprocess.run(link, cwd=folder, check=True)
    # Any long text will do for zstd.
    given = WORKLOADS / "sqlite.sql" if corpus == "sqlite" else Path(argparse.__file__)
    with given.open("rb") as source:
        return subprocess.check_output(["./run"], stdin=source, cwd=folder, timeout=300)


@pytest.fixture(scope="module", params=["sqlite", "zstd"])
def corpus(request):
    return request.param


@pytest.fixture(scope="module")
def expected(corpus, tmp_path_factory):
    output = output_of(corpus, original(corpus), tmp_path_factory.mktemp(corpus))
    assert output.endswith(b"\nok\n")
    return output


@pytest.mark.parametrize("stage", STAGES)
def test_same_output(corpus, stage, expected, tmp_path):
    printed = read_as_printed(stages_of(original(corpus), Limits().timeout).paths[stage])
    combined = combine_module(printed, CombinerOptions(), Limits())
    assert {each.stop_reason for each in combined.executions} == {"fixpoint"}
    (tmp_path / "combined.ll").write_text(combined.text)
    level = os.environ.get("COMBENCH_TEST_OPTIMISE", "-O0")
    assert output_of(corpus, "combined.ll", tmp_path, level) == expected
