"""What each policy and each study costs, on a short function and on one 16 times as long."""

from functools import partial

import pytest
import sized_modules
from timing import command, warm

import combench
from combench import studies
from combench.combiner.policies.choices import CHOICES

VALUES = [(key, value) for key, values in CHOICES.items() for value in values[1:]]
SIZES = [1_000, 16_000]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("key", "value"), [("depth", "6"), ("depth", "12"), *VALUES])
def test_policy(benchmark, key, value, size):
    text = sized_modules.instructions(size)
    warm(benchmark, partial(combench.combine, text, policies={key: value}), rounds=3)


@pytest.mark.parametrize("loads", [500, 8_000])
@pytest.mark.parametrize("sink", ["same-block", "after"])
def test_sinking_loads(benchmark, sink, loads):
    text = combench.generate("sinkable-loads", loads)
    warm(benchmark, partial(combench.combine, text, policies={"sink": sink}), rounds=3)


def test_variants_command(benchmark, tmp_path):
    every_worklist = "worklist=" + ",".join(CHOICES["worklist"])
    run = command(
        "run", "simdjson", "--driver", "python", "--set", every_worklist, "--out", tmp_path
    )
    warm(benchmark, run, rounds=2)


@pytest.mark.parametrize("study", ["chains", "code_quality", "motion", "saturation"])
@pytest.mark.parametrize("corpus", ["simdjson", "zstd"])
def test_study(benchmark, study, corpus):
    warm(benchmark, partial(getattr(studies, study), corpus, stages=["early"]), rounds=1)
