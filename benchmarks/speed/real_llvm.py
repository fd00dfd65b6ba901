"""What measuring a real -O3 on SQLite costs."""

import sys
import time
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import psutil
from benchmarks.speed.race import COMBENCH, Contender, command, race, seconds_of
from benchmarks.speed.results import Result, at_most, faster_by
from benchmarks.speed.setting import Setting

from combench.drivers.opt import opt_driver
from combench.drivers.real import measure_once
from combench.errors import InputError
from combench.llvm.opt import find_opt
from combench.llvm.plan import Plan
from combench.processes.tether import describe_exit, tethered

WHOLE_RUN = "Probed `-O3` on SQLite, the whole `combench run`"
TRACE_TARGET = 20
# LLVM writes its trace to stderr.
TRACE = """
import os, pathlib, sys
from combench.llvm import calls, modules, passes
os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
calls.configure_llvm(["-debug-only=instcombine"])
passes.run_passes(modules.read_module(pathlib.Path(sys.argv[1])), None)
"""


class ProbeTimes(NamedTuple):
    alone: float
    process: float
    whole_run: float


def probe(setting: Setting) -> Iterator[Result]:
    times, against = probe_times(setting), "the same `opt` alone"
    yield Result(WHOLE_RUN, against, times.whole_run, times.alone, at_most(1.15))
    what = "Probed `-O3` on SQLite, the `opt` process"
    yield Result(what, against, times.process, times.alone, at_most(1.05), "attaching included")


def stripped(setting: Setting) -> Iterator[Result]:
    opt = setting.stripped_opt
    if not opt_driver(find_opt(opt), Plan()).obstacle:
        raise InputError(f"{opt} has its symbols. Name one without: --stripped-opt.")
    times = race([_whole_run(setting, opt), _alone(setting, opt)], setting.rounds or 1)
    what = "Stripped `-O3` on SQLite, the whole `combench run`"
    yield Result(what, "the same `opt` alone", *times, at_most(2.5), "ours runs to a fixpoint")


def trace(setting: Setting) -> Iterator[Result]:
    """The trace is stopped at the target. Its CPU time counts, since other rows run beside it."""
    ours = probe_times(setting).whole_run
    with tethered([sys.executable, "-c", TRACE, setting.sqlite]) as process:
        traced, theirs = psutil.Process(process.pid), 0.0
        while (ending := process.poll()) is None and theirs <= TRACE_TARGET * ours:
            time.sleep(0.2)
            theirs = sum(traced.cpu_times()[:2])
    if ending:
        raise InputError(f"the traced LLVM ended with {describe_exit(ending)}.")
    is_stopped = ending is None
    yield Result(
        WHOLE_RUN,
        "llvmlite's `-debug-only=instcombine`",
        ours,
        theirs,
        faster_by(TRACE_TARGET),
        "the trace was stopped there" if is_stopped else "",
        is_bound=is_stopped,
    )


@cache
def probe_times(setting: Setting) -> ProbeTimes:
    probed = partial(measure_once, setting.probed_o3, setting.sqlite.read_bytes())
    contenders = [
        _alone(setting, setting.opt),
        partial(seconds_of, probed),
        _whole_run(setting, setting.opt, "--max-iterations", "native"),
    ]
    # Its targets leave less room than one round varies by.
    return ProbeTimes(*race(contenders, setting.rounds or 5))


def _alone(setting: Setting, opt: str) -> Contender:
    return command(opt, "-O3", "-disable-output", setting.sqlite)


def _whole_run(setting: Setting, opt: str, *more: str) -> Contender:
    options = ["--scenario", "pipeline", "--driver", f"opt={opt}", *more]
    return command(*COMBENCH, "run", "sqlite", *options, "--out", setting.scratch / "pipeline")
