"""Proving, checking and using rules, through each interface."""

import subprocess
from functools import partial

import pytest
import sized_modules
from timing import command, warm

import combench


@pytest.fixture(params=[1, 100])
def rules(request, tmp_path):
    lines = [f"r{n}: sub(add(x, {n + 2}), x) -> {n + 2}" for n in range(request.param)]
    (tmp_path / "mine.rules").write_text("\n".join(lines))
    return tmp_path / "mine.rules"


@pytest.mark.parametrize("verb", ["list", "prove", "check"])
def test_command(benchmark, rules, verb):
    warm(benchmark, command("rules", verb, rules))


@pytest.mark.parametrize("name", ["prove", "check_rules"])
def test_call(benchmark, rules, name):
    warm(benchmark, partial(getattr(combench, name), rules))


def test_combine_with_rules(benchmark, rules, tmp_path):
    (tmp_path / "tiny.ll").write_text(sized_modules.instructions(8))
    warm(benchmark, command("combine", tmp_path / "tiny.ll", "--rules", rules))


def test_make_prove(benchmark, request):
    root = request.config.rootpath
    benchmark.pedantic(partial(subprocess.run, ["make", "prove"], cwd=root, check=True))


@pytest.mark.parametrize("options", [["--totals"], []], ids=["totals", "ranking"])
def test_missing(benchmark, options):
    benchmark.pedantic(command("rules", "missing", "sqlite", *options))
