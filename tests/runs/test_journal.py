import pytest

import combench
from combench.records.measures import (
    Execution,
    Failure,
    Iteration,
    Measurement,
    RuleCount,
    StopReason,
)
from combench.records.rows import Source
from combench.runs import journal
from combench.runs.writer import Part, write_run


@pytest.mark.parametrize("slice_rows", [1, 2, 100])
def test_a_shard_is_stored_whole_however_it_is_sliced(tmp_path, cases, monkeypatch, slice_rows):
    monkeypatch.chdir(cases)
    manifest = combench.run("late_flag.ll", drivers=["python"]).manifest
    source = Source("late_flag.ll", "late_flag.ll", driver="python")
    sweeps = [Iteration(True, seconds=0.5), Iteration(False, seconds=0.25)]
    shard = Measurement(
        [Execution(name, sweeps, StopReason.FIXPOINT) for name in ("f", "two\nlines", "f")],
        [RuleCount("sub_self", 5, 1)],
        [Failure("input", f"note {number}") for number in range(4)],
    )
    monkeypatch.setattr(journal, "_SLICE_ROWS", slice_rows)
    with journal.open_journal(tmp_path) as kept:
        kept.add(journal.ShardKey(0, 0), journal.pack(shard))
        write_run(tmp_path / "run", manifest, (Part(source, rows) for _, rows in kept.in_order()))

    run = combench.load(tmp_path / "run")
    executions = run.read("executions", ["function", "execution"]).values.tolist()
    assert executions == [["f", 0], ["two\nlines", 0], ["f", 1]]
    assert run.iterations["iteration"].tolist() == [1, 2] * 3
    assert run.read("rules", ["tried", "fired"]).values.tolist() == [[5, 1]]
    assert (run.count("errors"), run.samples["seconds"].tolist()) == (4, [2.25])
