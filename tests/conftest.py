"""Fixtures that the tests of several packages share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def cases():
    return Path(__file__).with_name("cases")


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("COMBENCH_CACHE", str(folder))
    return folder


@pytest.fixture
def cli():
    def call(*arguments, **options):
        command = [sys.executable, "-m", "combench", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return call


@pytest.fixture
def counts():
    """All that must repeat exactly: a run's tables without their times."""

    def of(run):
        tables = {name: run.read(name) for name in ("executions", "iterations", "rules", "errors")}
        return {
            name: rows.drop(columns=list(rows.filter(like="seconds"))).to_csv()
            for name, rows in tables.items()
        }

    return of


@pytest.fixture(scope="session")
def real_driver():
    """The `--driver` for "llvm", for a conda-forge build such as "16", or for "stripped-19"."""

    def named(build):
        if build == "llvm":
            return build
        major = build.removeprefix("stripped-")
        if major != build:
            opt, remedy = f"opt-{major}", f"install Debian's llvm-{major}"
        else:
            builds = os.environ.get("COMBENCH_LLVM_BUILDS", Path(__file__).parents[1] / ".llvm")
            opt, remedy = f"{builds}/{major}/bin/opt", "run make llvm-builds"
        if shutil.which(opt) is None:
            give_up = pytest.fail if "COMBENCH_REQUIRE_LLVM" in os.environ else pytest.skip
            give_up(f"no opt {build}: {remedy}")
        return f"opt={opt}"

    return named
