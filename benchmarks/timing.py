"""How the benchmarks call and time things."""

import subprocess
import sys
from functools import partial


def command(*arguments):
    words = [sys.executable, "-m", "combench", *map(str, arguments)]
    return partial(subprocess.run, words, check=True, capture_output=True)


def warm(benchmark, call, rounds=3):
    return benchmark.pedantic(call, rounds=rounds, warmup_rounds=1)
