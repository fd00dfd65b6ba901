"""A run that is killed, interrupted or robbed of a worker gives the counts of a calm one."""

import json
import signal
import subprocess

import psutil
import pytest

import combench

OPTIONS = ("--driver", "python", "--repeat", 4, "--jobs", 2)


def have_ended(processes):
    try:
        return all(not each.is_running() or each.status() == "zombie" for each in processes)
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def calm(project, counts):
    return counts(combench.run(project, drivers=["python"], jobs=1))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_killed_run_is_incomplete_until_it_is_resumed(
    project, out, calm, counts, start, cli, wait_for_shards, wait_until
):
    harness = start("combench", "run", project, "--out", out, *OPTIONS)
    wait_for_shards(out)
    children = harness.children(recursive=True)
    harness.kill()
    assert children
    wait_until(lambda: have_ended(children))
    assert json.loads((out / "manifest.json").read_text())["complete"] is False

    refused = cli("run", project, "--out", out, *OPTIONS, "--resume", "--max-iterations", 1)
    assert refused.returncode == 2
    assert "other settings (max_iterations)" in refused.stderr

    resumed = cli("run", project, "--out", out, *OPTIONS, "--resume")
    assert resumed.returncode == 0
    assert "Resuming after" in resumed.stderr
    assert counts(combench.load(out)) == calm
    assert len(combench.load(out).samples) == 40 * 4
    assert not (out / "unfinished").exists()


def test_ctrl_c_leaves_the_former_run_and_no_child(
    project, out, cases, start, wait_for_shards, empty_cache
):
    combench.run(cases / "late_flag.ll", drivers=["python"], out=out)
    harness = start("combench", "run", project, "--out", out, *OPTIONS, stderr=subprocess.PIPE)
    wait_for_shards(out)
    children = harness.children()
    harness.send_signal(signal.SIGINT)
    assert b"Traceback" not in harness.communicate()[1]
    assert harness.returncode == 130
    assert have_ended(children)
    assert combench.load(out).executions.function.tolist() == ["late_flag"]
    assert not list(empty_cache.rglob("*.partial"))


def test_a_killed_worker_loses_nothing(project, out, calm, counts, start, wait_for_shards):
    harness = start("combench", "run", project, "--out", out, *OPTIONS)
    wait_for_shards(out)
    for worker in harness.children():
        worker.kill()
    assert harness.wait() == 0
    assert counts(combench.load(out)) == calm


@pytest.fixture
def scheduler(tmp_path, start, wait_until):
    pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    places = ["--host", "127.0.0.1", "--port", 0, "--dashboard-address", "127.0.0.1:0"]
    start("distributed.cli.dask_scheduler", *places, "--no-dashboard", "--scheduler-file", file)
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"]


@pytest.fixture
def start_worker(scheduler, start, tmp_path, monkeypatch):
    def launch():
        with monkeypatch.context() as patch:
            # A file in place of the cache: any use of a shared disk would fail.
            patch.setenv("COMBENCH_CACHE", str(tmp_path / "scheduler.json"))
            places = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
            alone = ["--nthreads", 1, "--no-nanny", "--no-dashboard"]
            return start("distributed.cli.dask_worker", scheduler, *places, *alone, cwd=tmp_path)

    return launch


def test_a_cluster_that_loses_a_worker_gives_the_local_counts(
    project, out, scheduler, start_worker, counts, start, wait_for_shards, wait_until, request
):
    doomed, _ = start_worker(), start_worker()
    calm = request.getfixturevalue("calm")
    harness = start("combench", "run", project, "--out", out, *OPTIONS, "--scheduler", scheduler)
    wait_for_shards(out)
    wait_until(doomed.children)
    doomed.kill()
    assert harness.poll() is None
    assert harness.wait() == 0
    assert counts(combench.load(out)) == calm


def test_a_worker_with_other_versions_is_refused(cases, tmp_path, scheduler, start_worker):
    other = tmp_path / "llvmlite-0.1.dist-info"
    other.mkdir()
    (other / "METADATA").write_text("Name: llvmlite\nVersion: 0.1\n")
    start_worker()  # `python -m` looks in its working folder first
    with pytest.raises(combench.InputError, match=r"llvmlite is 0\.1 there and 0\.50"):
        combench.run(cases / "late_flag.ll", drivers=["python"], scheduler=scheduler)
