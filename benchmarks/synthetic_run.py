"""Writes a made-up run of any size, for timing the reports. Its figures mean nothing.

python benchmarks/synthetic_run.py FOLDER [--executions N] [--seed N] [--scenario staged]
"""

import argparse
import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from combench.records.manifest import FORMAT_VERSION
from combench.records.scenario import STAGES
from combench.records.schema import TABLES
from combench.runs.layout import table_path, write_manifest

# The published row for clang.
CLANG_EXECUTIONS = 3_505_308
ITERATION_SHARES = [0.74, 0.24, 0.017, 0.0025, 0.0004, 0.00007, 0.00002, 0.00001]
MODULE_EXECUTIONS = 96_000
SCENARIO_STAGES = {"pipeline": list("12345678"), "staged": STAGES, "as-is": [""]}
TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def write_synthetic_run(folder, executions=CLANG_EXECUTIONS, seed=0, scenario="pipeline"):
    """Runs of different seeds share their inputs and functions, and differ in most counts."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    schemas = {t: pa.schema([(c.name, TYPES[c.type]) for c in TABLES[t]]) for t in TABLES}
    files = {
        t: pq.ParquetWriter(table_path(folder, t), schemas[t], compression="zstd") for t in TABLES
    }
    modules = []
    for first in range(0, executions, MODULE_EXECUTIONS):
        modules.append(f"unit{len(modules)}.bc")
        numbers = np.arange(first, min(executions, first + MODULE_EXECUTIONS))
        labels = {"corpus": "synthetic", "module": modules[-1], "driver": "llvm", "variant": ""}
        for table, columns in _module(numbers, SCENARIO_STAGES[scenario], random).items():
            length = len(columns["seconds"])
            columns |= {name: pa.repeat(label, length) for name, label in labels.items()}
            arrays = [columns.get(f.name, pa.nulls(length, f.type)) for f in schemas[table]]
            files[table].write_table(pa.table(arrays, schema=schemas[table]))
    for file in files.values():
        file.close()
    write_manifest(folder, _manifest(modules, scenario))
    return folder


def _module(numbers, stages, random):
    functions, size = numbers // len(stages), len(numbers)
    template = (
        "_ZN5clang4Sema{}CheckOverload{}ERKN4llvm11SmallVectorIPNS_4ExprELj4EEENS_8QualTypeEb"
    )
    names = pa.array([template.format(13 + len(str(f)), f) for f in functions.tolist()])
    counts = random.choice(len(ITERATION_SHARES), size, p=ITERATION_SHARES) + 1
    lengths = random.lognormal(3, 1.2, size).astype(int) + 1
    keys = {
        "function": names,
        "stage": pa.array(stages).take(numbers % len(stages)),
        "execution": np.zeros(size, dtype=int),
    }
    owners, starts = np.repeat(np.arange(size), counts), np.cumsum(counts) - counts
    visits = lengths[owners] + random.integers(0, 9, len(owners))
    iteration = np.arange(len(owners)) - starts[owners] + 1
    changed = iteration < counts[owners]
    seconds = visits * random.lognormal(-14, 0.3, len(owners))
    work = {
        "visits": visits,
        "rewrites": changed * (visits // 5),
        "const_fold_calls": visits // 9,
        "seconds": seconds,
        "prepare_seconds": seconds / 4,
        "const_fold_seconds": seconds / 50,
    }
    executions = {name: np.add.reduceat(values, starts) for name, values in work.items()} | {
        "iterations": counts,
        "stop_reason": pa.repeat("fixpoint", size),
        "instructions_before": lengths,
        "instructions_after": lengths - lengths // 10,
        "worklist_initial": lengths,
        "worklist_peak": lengths,
    }
    iterations = {name: pa.array(values).take(owners) for name, values in keys.items()} | {
        "iteration": iteration,
        "changed": changed,
        "worklist_initial": lengths[owners],
        "worklist_peak": lengths[owners],
    }
    samples = {"repeat": [0], "seconds": [seconds.sum()]}
    return {"executions": keys | executions, "iterations": work | iterations, "samples": samples}


def _manifest(modules, scenario):
    hashes = {module: hashlib.sha256(module.encode()).hexdigest() for module in modules}
    return {
        "format_version": FORMAT_VERSION,
        "complete": True,
        "created": "2000-01-01T00:00:00+00:00",
        "settings": {"scenario": scenario},
        "inputs": [
            {"corpus": "synthetic", "module": module, "sha256": sha256, "bitcode_bytes": 10**7}
            for module, sha256 in hashes.items()
        ],
        "drivers": [{"driver": "llvm", "variant": "", "details": {"notes": ["Made-up figures."]}}],
        "tools": {},
        "commit": None,
        "machine": {},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--executions", type=int, default=CLANG_EXECUTIONS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scenario", choices=SCENARIO_STAGES, default="pipeline")
    write_synthetic_run(**vars(parser.parse_args()))
