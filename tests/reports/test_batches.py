"""A large run is read a row group at a time, which must give what reading it whole does."""

import pandas as pd
import pyarrow.parquet as pq
import pytest

import combench
from combench.reports.parts import parts_of
from combench.runs import writer
from combench.runs.baseline import write_baseline

COLUMNS = ["function", "iteration", "visits"]


@pytest.fixture
def run(cases, monkeypatch):
    monkeypatch.setattr(writer, "_ROW_GROUP", 5)
    inputs = [cases / name for name in ("ladder_3.ll", "late_flag.ll", "shared_mask.ll")]
    made = combench.run(*inputs, drivers=["python"], policies={"sink": ["same-block", "off"]})
    assert pq.ParquetFile(made.path / "iterations.parquet").num_row_groups > 1
    return made


def test_each_variant_gets_its_own_rows(run):
    whole = pd.read_parquet(run.path / "iterations.parquet")
    for part in parts_of(run):
        expected = whole.loc[whole["variant"] == part.variant, COLUMNS]
        assert part.read("iterations", COLUMNS).values.tolist() == expected.values.tolist()


def test_a_baseline_keeps_every_count_and_no_time(run, tmp_path):
    write_baseline(run, tmp_path / "baseline")
    whole = pd.read_parquet(run.path / "iterations.parquet")
    kept = pd.read_parquet(tmp_path / "baseline/iterations.parquet")
    times = list(whole.filter(like="seconds"))
    pd.testing.assert_frame_equal(kept.drop(columns=times), whole.drop(columns=times))
    assert kept[times].isna().all(axis=None)
