import json

import pytest

import combench


@pytest.mark.parametrize("build", ["python", "llvm", "stripped-22", "16"])
def test_each_rung_costs_one_iteration(write, real_driver, build):
    driver = build if build == "python" else real_driver(build)
    files = [write(f"{n}.ll", combench.generate("ladder", n)) for n in (1, 5, 50)]
    assert combench.run(files, drivers=[driver]).executions["iterations"].tolist() == [2, 6, 51]


def test_llvm_sinks_every_load(write):
    path = write("loads.ll", combench.generate("sinkable-loads", 7))
    diff = "\n".join(combench.explain(path, "sinkable_loads").iterations[0].diff)
    entry, then = diff.split("@@ %then")
    assert (entry.count("- %l"), entry.count("+ "), then.count("+ %l")) == (7, 0, 7)


def test_no_constant_load_folds(write):
    path = write("loads.ll", combench.generate("constant-loads", 20))
    run = combench.run(path, drivers=["python", "llvm"])
    assert run.executions["instructions_after"].tolist() == [41, 41]
    assert (run.iterations["const_fold_calls"] >= 20).all()


def test_a_ladder_costs_quadratic_visits(cli, tmp_path):
    sizes = [word for size in (8, 16, 32) for word in ("--size", size)]
    options = ["--driver", "llvm", "--repeat", 1, "--format", "json"]
    result = cli("growth", "ladder", *sizes, *options, cwd=tmp_path)
    data = json.loads(result.stdout)
    exponents = {fit["measure"]: fit["exponent"] for fit in data["fits"]}
    assert [point["iterations"] for point in data["points"]] == [9, 17, 33]
    assert exponents["visits"] == pytest.approx(2, abs=0.15)
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["growth-ladder.png"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("generate stairs 3", "Choose ladder, sinkable-loads, constant-loads"),
        ("generate ladder 0", "from 1 to 1,000,000"),
        ("growth ladder --size 4 --size 4 --size 8", "3 different sizes"),
        ("growth ladder --plot plot.txt", "names no picture format"),
    ],
)
def test_bad_usage_is_named(cli, words, cause):
    result = cli(*words.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
