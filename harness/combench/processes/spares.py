"""Keeps processes from one quick task to the next, since starting one would dwarf the task."""

import atexit
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Generic, Protocol, TypeVar

# After a slower task the process is ended, which gives its memory back.
_QUICK_SECONDS = 1.0


class Reusable(Protocol):
    @property
    def is_alive(self) -> bool: ...

    def close(self) -> None: ...


K = TypeVar("K", bound=Hashable)
R = TypeVar("R", bound=Reusable)


class Spares(Generic[K, R]):
    """`start` makes a process of the kind that its key names. Threads may share this."""

    def __init__(self, start: Callable[[K], R]) -> None:
        self._start = start
        self._idle: dict[K, deque[R]] = {}
        atexit.register(self._close)

    @contextmanager
    def borrow(self, key: K) -> Iterator[R]:
        """A process to oneself. Others may have used it before."""
        process = self._take(key) or self._start(key)
        started = time.monotonic()
        try:
            yield process
        except BaseException:
            process.close()
            raise
        if time.monotonic() - started < _QUICK_SECONDS:
            self._idle.setdefault(key, deque()).append(process)
        else:
            process.close()

    def _take(self, key: K) -> R | None:
        with suppress(KeyError, IndexError):
            while not (process := self._idle[key].pop()).is_alive:
                process.close()
            return process
        return None

    def _close(self) -> None:
        for key in self._idle:
            while process := self._take(key):
                process.close()
