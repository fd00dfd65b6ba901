"""Small runs whose every count is written out in the test."""

import hashlib
import itertools

import pytest

from combench.records.manifest import FORMAT_VERSION
from combench.records.measures import Execution, Iteration, Measurement, StopReason
from combench.records.rows import Source, tabulate
from combench.runs.stored import load
from combench.runs.writer import Part, write_run


def execution_of(name, iterations=2, *, visits=10, after=8, seconds=0.001, stop="fixpoint", **more):
    """Each sweep makes `visits` visits in `seconds`; each but the last makes 3 rewrites."""
    changes = [True] * (iterations - 1) + [stop != "fixpoint"]
    sweeps = [
        Iteration(changed, visits, visits and 3 * changed, 9, 9)._replace(
            seconds=seconds,
            prepare_seconds=seconds and seconds / 4,
            const_fold_seconds=seconds and seconds / 10,
        )
        for changed in changes[:iterations]
    ]
    return Execution(name, sweeps, StopReason(stop), 10, after, **more)


@pytest.fixture
def execution():
    return execution_of


@pytest.fixture
def make_run(tmp_path):
    """Store a run. `drivers` maps `driver[:variant]` to executions or to a Measurement."""
    numbers = itertools.count()

    def make(drivers, *, corpus="demo", content="", scenario="as-is", times=None, **changes):
        if not isinstance(drivers, dict):
            drivers = {"python": drivers}
        notes = changes.pop("notes", [])
        entries, parts = [], []
        for label, work in drivers.items():
            driver, _, variant = label.partition(":")
            entries.append({"driver": driver, "variant": variant, "details": {"notes": notes}})
            source = Source(corpus, "demo.bc", "", driver, variant)
            measurement = work if isinstance(work, Measurement) else Measurement(work)
            if times is None:
                parts.append(Part(source, tabulate(measurement)))
            for repeat, seconds in enumerate((times or {}).get(label, [])):
                timed = Measurement([execution_of("f", 1, seconds=seconds)])
                parts.append(Part(source, tabulate(timed), repeat))
        digest = hashlib.sha256(content.encode()).hexdigest()
        manifest = {
            "format_version": FORMAT_VERSION,
            "complete": True,
            "created": "2027-01-01T00:00:00+00:00",
            "settings": {"scenario": scenario},
            "inputs": [
                {"corpus": corpus, "module": "demo.bc", "sha256": digest, "bitcode_bytes": 2500000}
            ],
            "drivers": entries,
            "tools": {"combench": "0.1.0"},
            "commit": None,
            "machine": {"cores": 2},
        }
        folder = changes.pop("folder", tmp_path / f"run{next(numbers)}")
        write_run(folder, manifest | changes, parts)
        return load(folder)

    return make
