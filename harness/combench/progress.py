"""What a long job tells the user on stderr."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

_QUIET_SECONDS = 0.5
_LOG_INTERVAL_SECONDS = 10.0


def progress(items: Iterable[T] | None, doing: str, total: int, **style: Any) -> "tqdm[T]":
    """A bar that stays away from quick jobs, and seldom writes to a log file."""
    if not sys.stderr.isatty():
        style["mininterval"] = _LOG_INTERVAL_SECONDS
    bar: tqdm[Any] = tqdm(items, desc=doing, total=total, delay=_QUIET_SECONDS, **style)
    return bar


def note(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
