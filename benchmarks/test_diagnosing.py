"""Explaining, reducing and generating, by command line and from Python."""

import pytest
from timing import command, warm

import combench

DRIVERS = pytest.mark.parametrize("driver", ["python", "llvm"])


@pytest.fixture(scope="module", params=[2, 20], ids=["small", "large"])
def ladder(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("ladder") / "ladder.ll"
    path.write_text(combench.generate("ladder", request.param))
    return path


@DRIVERS
def test_explain_call(benchmark, ladder, driver):
    warm(benchmark, lambda: combench.explain(ladder, "ladder", driver=driver), rounds=2)


@DRIVERS
def test_explain_command(benchmark, ladder, driver):
    warm(benchmark, command("explain", ladder, "--function", "ladder", "--driver", driver), 2)


@DRIVERS
def test_explain_all_of_sqlite(benchmark, driver):
    run = combench.run("sqlite", drivers=[driver], visits=False)
    benchmark.pedantic(lambda: combench.explain(run), rounds=1)


@DRIVERS
@pytest.mark.parametrize("place", [0, -1], ids=["small", "large"])
def test_reduce_call(benchmark, place, driver):
    run = combench.run("sqlite", drivers=[driver], visits=False)
    late = run.executions.query("iterations >= 3").sort_values("instructions_before")["function"]
    name = late.iloc[place]
    benchmark.pedantic(lambda: combench.reduce(run, name), rounds=1)


def test_reduce_command(benchmark, tmp_path):
    path = tmp_path / "ladder.ll"
    path.write_text(combench.generate("ladder", 2))
    warm(benchmark, command("reduce", path, "--function", "ladder", "-o", tmp_path / "out.ll"), 1)


@pytest.mark.parametrize("size", [10, 100_000], ids=["small", "large"])
def test_generate_command(benchmark, size):
    warm(benchmark, command("generate", "sinkable-loads", size))


def test_growth_command(benchmark, tmp_path):
    growth = command("growth", "constant-loads", "--plot", tmp_path / "growth.png")
    benchmark.pedantic(growth, rounds=1)
