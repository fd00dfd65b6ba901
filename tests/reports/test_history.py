import json
import subprocess

import pytest

from combench.errors import InputError
from combench.reports.compare.comparison import compare
from combench.reports.history import history
from combench.runs.baseline import write_baseline
from combench.runs.stored import load


def test_steps_are_marked(make_run, execution):
    runs = [make_run([execution("f", n, visits=None)]) for n in (2, 2, 3)]
    runs.append(make_run([execution("f", 9)], content="other"))
    steps = ["", "", "iterations +1 (+50.00%), max iterations +1", "other inputs"]
    assert history(*runs)["step"].tolist() == steps


def test_a_baseline_keeps_the_counts_and_nothing_that_varies(make_run, execution, tmp_path):
    runs = [make_run([execution("f", seconds=seconds)]) for seconds in (1.0, 2.0)]
    for run, name in zip(runs, "ab", strict=True):
        write_baseline(run, tmp_path / name)
    baseline = load(tmp_path / "a")
    assert compare(baseline, runs[1], exact=True).passed
    assert baseline.manifest["machine"] == {}
    assert baseline.executions["seconds"].isna().all()
    for file in baseline.path.iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


def test_a_baseline_overwrites_neither_its_run_nor_other_files(make_run, execution, tmp_path):
    run = make_run([execution("f")])
    for folder in (run.path, tmp_path):
        with pytest.raises(InputError):
            write_baseline(run, folder)
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(InputError, match="is not a run's"):
        write_baseline(run, tmp_path)


def test_a_baseline_is_followed_through_git(make_run, execution, tmp_path, cli):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True)

    folder, plot = tmp_path / "the baseline", tmp_path / "history.png"
    git("init", "--quiet")
    for iterations in (2, 4):
        write_baseline(make_run([execution("f", iterations)]), folder)
        git("add", folder)
        git("commit", "--quiet", "--message", f"Take {iterations}")
    result = cli("history", "--git", folder, "--format", "json", "--plot", plot)
    rows = json.loads(result.stdout)
    assert [(row["run"][-6:], row["iterations"]) for row in rows] == [("Take 2", 2), ("Take 4", 4)]
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "no commit holds a run" in cli("history", "--git", tmp_path / "run0").stderr
