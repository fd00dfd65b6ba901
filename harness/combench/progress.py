"""What a long job tells the user on stderr."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any, NoReturn, TypeVar

from tqdm import tqdm

T = TypeVar("T")

_QUIET_SECONDS = 0.5
_TICK_SECONDS = 1.0
_LOG_INTERVAL_SECONDS = 10.0


def progress(items: Iterable[T], doing: str, total: int, **style: Any) -> Iterator[T]:
    with progress_bar(doing, total, **style) as bar:
        for item in items:
            bar.update()
            yield item


@contextmanager
def progress_bar(doing: str, total: int, **style: Any) -> Iterator["tqdm[NoReturn]"]:
    """A bar that stays away from quick jobs, and seldom writes to a log file."""
    if not sys.stderr.isatty():
        style["mininterval"] = _LOG_INTERVAL_SECONDS
    finished = Event()
    with tqdm(
        desc=doing, total=total, delay=_QUIET_SECONDS, miniters=0, smoothing=0, **style
    ) as bar:
        clock = Thread(target=_keep_time, args=(bar, finished), daemon=True)
        clock.start()
        try:
            yield bar
        finally:
            finished.set()
            clock.join()


def _keep_time(bar: "tqdm[NoReturn]", finished: Event) -> None:
    """One step can take half an hour, and tqdm draws only when it is told of one."""
    while not finished.wait(_TICK_SECONDS):
        bar.update(0)


def note(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
