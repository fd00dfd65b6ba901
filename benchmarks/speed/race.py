"""Times contenders side by side."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from combench.errors import InputError

COMBENCH = (sys.executable, "-m", "combench")

# Does its work once, and returns the seconds that count.
Contender = Callable[[], float]


def race(contenders: Sequence[Contender], rounds: int) -> list[float]:
    """Each one's quickest round. They take turns, so that a slow spell falls on all of them."""
    samples = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(times) for times in zip(*samples, strict=True)]


def seconds_of(task: Callable[[], object]) -> float:
    """With the garbage collector off, as it is inside the combiner."""
    gc.collect()
    gc.disable()
    try:
        started = time.perf_counter()
        task()
        return time.perf_counter() - started
    finally:
        gc.enable()


def execute(*words: str | Path, environment: dict[str, str] | None = None) -> None:
    result = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        command = " ".join(map(str, words))
        raise InputError(f"{command} ended with status {result.returncode}:\n{result.stderr}")


def command(*words: str | Path) -> Contender:
    return partial(seconds_of, partial(execute, *words))
