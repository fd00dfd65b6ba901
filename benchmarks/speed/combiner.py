"""The Python combiner against a release build's InstCombine, on the same stages."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.speed.race import COMBENCH, execute
from benchmarks.speed.results import Result, at_most
from benchmarks.speed.setting import Setting, modules_of, stage_paths

import combench
from combench.errors import InputError
from combench.llvm.stats import count_rewrites
from combench.runs.tools import core_form

CORPORA = ("sqlite", "simdjson")
SOURCE = Path(__file__).parents[2] / "harness"


def compiled(setting: Setting) -> Iterator[Result]:
    if core_form() != "compiled":
        raise InputError("this combench is not compiled. Install it where a C compiler works.")
    for corpus in CORPORA:
        yield _against_opt(corpus, setting, setting.rounds or 3, dict(os.environ))


def interpreted(setting: Setting) -> Iterator[Result]:
    environment = os.environ | {"PYTHONPATH": str(SOURCE)}
    for corpus in CORPORA:
        yield _against_opt(corpus, setting, setting.rounds or 1, environment)


def _against_opt(corpus: str, setting: Setting, rounds: int, environment: dict[str, str]) -> Result:
    """One run has both drivers take turns on each stage, and records the combiners' own times."""
    opt, out = setting.probed_o3.opt, setting.scratch / "combiner"
    drivers = ["--driver", "python", "--driver", f"opt={opt.path}"]
    options = ["--no-visits", "--jobs", "1", "--repeat", str(rounds), "--out", out]
    execute(*COMBENCH, "run", corpus, *drivers, *options, environment=environment)
    run = combench.load(out)
    quickest = run.samples.groupby(["driver", "module", "stage"], observed=True).seconds.min()
    seconds = quickest.groupby("driver", observed=True).sum()
    form = run.manifest["tools"]["core"]
    return Result(
        f"Python combiner, {form}, `{corpus}`",
        f"InstCombine in `opt` {opt.major}",
        seconds["python"],
        seconds["opt"],
        at_most(1) if form == "compiled" else None,
        _share_of_rewrites(corpus),
    )


@cache
def _share_of_rewrites(corpus: str) -> str:
    """Those that LLVM no longer makes on our output. Both forms of the core give the same."""
    stages = [path for module in modules_of(corpus) for path in stage_paths(module).values()]
    before = sum(count_rewrites(path.read_bytes()) for path in stages)
    after = sum(count_rewrites(combench.combine(path).text.encode()) for path in stages)
    return f"does {1 - after / before:.1%} of LLVM's {before:,} rewrites"
