"""Getting input to the drivers, through each interface, and how that grows."""

import json
import subprocess
from functools import partial

import pytest
import sized_modules
from timing import command, warm

import combench
from combench.corpus.cache import clear_cache

TINY = sized_modules.instructions(8)


def cold(benchmark, call):
    return benchmark.pedantic(call, setup=clear_cache, rounds=2)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COMBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def run_text(tmp_path, own_cache):
    def prepare(text, *options):
        (tmp_path / "input.ll").write_text(text)
        return command("run", tmp_path / "input.ll", "--out", tmp_path / "out", *options)

    return prepare


@pytest.mark.parametrize("words", ["--help", "corpus list"])
def test_start(benchmark, words):
    warm(benchmark, command(*words.split()), rounds=10)


def test_combine_command(benchmark, tmp_path):
    (tmp_path / "tiny.ll").write_text(TINY)
    warm(benchmark, command("combine", tmp_path / "tiny.ll"), rounds=10)


@pytest.mark.parametrize("count", [1, 1_000])
def test_combine_call(benchmark, count):
    warm(benchmark, partial(combench.combine, sized_modules.functions(count)))


def test_run_tiny_file(benchmark, run_text):
    warm(benchmark, run_text(TINY))


def test_run_sqlite_call(benchmark):
    warm(benchmark, partial(combench.run, "sqlite", drivers=["python"]))


def test_make_bench(benchmark, tmp_path, request):
    words = ["make", "bench", "CORPUS=sqlite", f"OUT={tmp_path}"]
    root = request.config.rootpath
    warm(benchmark, partial(subprocess.run, words, cwd=root, check=True, capture_output=True))


@pytest.mark.parametrize(
    ("dimension", "size"),
    [
        *(("functions", size) for size in (2_000, 20_000)),
        *(("instructions", size) for size in (20_000, 200_000)),
        *(("blocks", size) for size in (2_000, 20_000)),
        *(("branches", size) for size in (2_000, 20_000)),
        *(("cases", size) for size in (2_000, 20_000)),
    ],
)
def test_growth(benchmark, run_text, dimension, size):
    text = getattr(sized_modules, dimension)(size)
    cold(benchmark, run_text(text, "--driver", "python", "--jobs", 1))


@pytest.mark.parametrize("jobs", [1, 2])
def test_cores(benchmark, run_text, jobs):
    warm(benchmark, run_text(sized_modules.functions(40_000), "--driver", "python", "--jobs", jobs))


@pytest.mark.parametrize("link", [False, True])
@pytest.mark.parametrize("files", [20, 200])
def test_folder(benchmark, tmp_path, own_cache, files, link):
    for number in range(files):
        text = sized_modules.functions(10).replace("@f", f"@m{number}.")
        (tmp_path / f"{number}.ll").write_text(text)
    cold(benchmark, partial(combench.run, tmp_path, drivers=["python"], link=link))


@pytest.mark.parametrize("units", [10, 100])
def test_import(benchmark, tmp_path, own_cache, units):
    (tmp_path / "a.c").write_text("int NAME(int x) { return x * 8; }")
    entries = [
        {"directory": ".", "file": "a.c", "command": f"gcc -DNAME=f{number} -c a.c"}
        for number in range(units)
    ]
    (tmp_path / "compile_commands.json").write_text(json.dumps(entries))
    cold(benchmark, command("corpus", "import", tmp_path, "--name", "mine"))
