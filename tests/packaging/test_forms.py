"""The installed package, against the source that it was built from."""

import os
import subprocess
import sys

import pytest

import combench
from combench.runs.tools import core_form


@pytest.mark.skipif(
    core_form() != "compiled" and not os.environ.get("COMBENCH_REQUIRE_COMPILED"),
    reason="this installation is interpreted",
)
def test_the_compiled_and_the_interpreted_core_give_the_same_counts(tmp_path, request, counts):
    compiled = combench.run("sqlite", drivers=["python"])
    subprocess.run(
        [sys.executable, "-m", "combench", "run", "sqlite", "--driver=python", "--out", tmp_path],
        env=os.environ | {"PYTHONPATH": str(request.config.rootpath / "harness")},
        check=True,
    )
    interpreted = combench.load(tmp_path)
    forms = [run.manifest["tools"]["core"] for run in (compiled, interpreted)]
    assert forms == ["compiled", "interpreted"]
    assert compiled.executions.rewrites.sum() > 0
    assert counts(compiled) == counts(interpreted)
