"""Fixtures that the tests of several packages share."""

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
