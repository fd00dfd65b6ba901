import json

import pandas as pd
import pytest

from combench.errors import InputError
from combench.records.manifest import FORMAT_VERSION
from combench.records.measures import (
    Execution,
    Failure,
    Iteration,
    Measurement,
    RuleCount,
    StopReason,
)
from combench.records.rows import Source, tabulate
from combench.records.schema import TABLES
from combench.runs.stored import load
from combench.runs.writer import Part, write_run

MANIFEST = {
    "format_version": FORMAT_VERSION,
    "complete": True,
    "created": "2027-01-01T00:00:00+00:00",
    "settings": {},
    "inputs": [{"corpus": "corpus", "module": "module", "sha256": "", "bitcode_bytes": 1}],
    "drivers": [{"driver": "python", "variant": "", "details": {}}],
    "tools": {},
    "commit": None,
    "machine": {},
}
SOURCE = Source("corpus", "module", "early", "python")
BUSY = Iteration(True, visits=7, worklist_initial=5, worklist_peak=6, seconds=0.5)
IDLE = Iteration(False, visits=3, worklist_initial=3, worklist_peak=9, seconds=0.25)
TWO_SWEEPS = Execution("f", [BUSY, IDLE], StopReason.FIXPOINT)


def store(folder, *measurements, repeats=1):
    parts = [Part(SOURCE, tabulate(each), n) for n in range(repeats) for each in measurements]
    write_run(folder, MANIFEST, parts)
    return load(folder)


def test_an_execution_sums_its_iterations(tmp_path):
    run = store(tmp_path, Measurement([TWO_SWEEPS]))
    row = run.executions.iloc[0]
    assert (row.iterations, row.visits, row.worklist_initial, row.worklist_peak) == (2, 10, 5, 9)
    assert row.rewrites is pd.NA
    assert run.iterations.iteration.tolist() == [1, 2]
    assert run.iterations.changed.tolist() == [True, False]


def test_executions_are_numbered_within_function_and_stage(tmp_path):
    executions = [TWO_SWEEPS, TWO_SWEEPS._replace(stage="2"), TWO_SWEEPS]
    run = store(tmp_path, Measurement(executions))
    assert run.executions.stage.tolist() == ["early", "2", "early"]
    assert run.iterations.execution.tolist() == [0, 0, 0, 0, 1, 1]


def test_rules_and_samples_add_up_over_shards(tmp_path):
    shard = Measurement([TWO_SWEEPS], [RuleCount("sub_self", 3, 1)])
    run = store(tmp_path, shard, shard, repeats=2)
    assert run.read("rules", ["rule", "tried", "fired"]).values.tolist() == [["sub_self", 6, 2]]
    assert run.read("samples", ["repeat", "seconds"]).values.tolist() == [[0, 1.5], [1, 1.5]]
    assert len(run.executions) == 2


def test_a_lost_shard_leaves_every_repeat_without_a_time(tmp_path):
    lost = Measurement(failures=[Failure(StopReason.CRASH, "its worker died")])
    run = store(tmp_path, Measurement([TWO_SWEEPS]), lost, repeats=2)
    assert run.samples.seconds.isna().tolist() == [True, True]


def test_a_finding_is_an_error_and_its_work_is_unknown(tmp_path):
    run = store(tmp_path, Measurement([Execution("f", [], StopReason.TIMEOUT)]))
    assert run.read("errors", ["function", "kind"]).values.tolist() == [["f", "timeout"]]
    assert run.executions.visits.isna().all()


def test_a_name_that_is_not_utf8_is_escaped(tmp_path):
    run = store(tmp_path, Measurement([TWO_SWEEPS._replace(function="caf\udce9")]))
    assert run.executions.function.tolist() == ["caf\\xe9"]


@pytest.mark.parametrize("table", TABLES)
def test_plain_pandas_opens_every_table(tmp_path, table):
    run = store(tmp_path)
    names = [column.name for column in TABLES[table]]
    assert list(pd.read_parquet(tmp_path / f"{table}.parquet")) == list(run.read(table)) == names


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("manifest.json", None, "not a run"),
        ("manifest.json", "{", "damaged"),
        ("manifest.json", "[]", "not a run"),
        ("manifest.json", json.dumps(MANIFEST | {"format_version": 99}), "newer format"),
        ("manifest.json", json.dumps(MANIFEST | {"complete": False}), "--resume"),
        ("manifest.json", json.dumps(MANIFEST | {"drivers": None}), "`drivers` has the wrong type"),
        ("iterations.parquet", None, "iterations.parquet is damaged: the file is missing"),
        ("executions.parquet", "PAR1", "executions.parquet is damaged"),
    ],
)
def test_a_bad_run_is_refused_with_the_cause(tmp_path, name, content, cause):
    store(tmp_path, Measurement([TWO_SWEEPS]))
    (tmp_path / name).unlink()
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        load(tmp_path)


@pytest.mark.parametrize("label", ["corpus", "module", "driver", "variant"])
def test_a_table_from_another_run_is_named(tmp_path, label):
    store(tmp_path, Measurement([TWO_SWEEPS]))
    foreign = Part(SOURCE._replace(**{label: "other"}), tabulate(Measurement([TWO_SWEEPS])))
    write_run(tmp_path / "other", MANIFEST, [foreign])
    (tmp_path / "other/iterations.parquet").replace(tmp_path / "iterations.parquet")
    with pytest.raises(InputError, match=f"iterations.parquet is from another run.* no {label} "):
        load(tmp_path)
