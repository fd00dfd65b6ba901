"""Runs tasks on many workers, and tries a task again when its worker dies."""

import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from threading import Lock
from typing import Protocol, Self, TypeVar

from combench.errors import InputError
from combench.processes.child import Child, ChildDiedError
from combench.progress import progress

K = TypeVar("K")
T = TypeVar("T")

ATTEMPTS = 3
_GRACE_SECONDS = 1.0


class Workers(Protocol):
    """The local pool, or a cluster."""

    @property
    def size(self) -> int: ...

    def submit(self, task: Callable[[], T]) -> Future[T]:
        """The future fails with `ChildDiedError` if the task's worker dies."""
        ...


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class LocalPool:
    """Up to `size` child processes, started as they are needed. Each has a pipe of its own."""

    def __init__(self, size: int | None = None) -> None:
        if size is not None and size < 1:
            raise InputError(f"--jobs must be 1 or more, not {size}.")
        self.size = size or available_cores()
        self._threads = ThreadPoolExecutor(self.size)
        self._children: list[Child] = []
        self._idle: deque[Child] = deque()
        self._lock = Lock()
        self._closing = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        with self._lock:
            self._closing = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        busy = [child for child in self._children if child not in self._idle and child.is_alive]
        try:
            # A moment to remove half-written files.
            for child in busy:
                child.signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                for child in busy:
                    child.process.wait(_GRACE_SECONDS)
        finally:
            for child in busy:
                child.signal(signal.SIGKILL)
            self._threads.shutdown()
            for child in self._children:
                child.close()

    def submit(self, task: Callable[[], T]) -> Future[T]:
        return self._threads.submit(self._call, task)

    def _call(self, task: Callable[[], T]) -> T:
        child = self._take_child()
        try:
            return child.call(task)
        finally:
            self._idle.append(child)

    def _take_child(self) -> Child:
        with self._lock:
            if self._closing:
                raise ChildDiedError("the pool has closed")
            while self._idle:
                if (child := self._idle.pop()).is_alive:
                    return child
                self._children.remove(child)
                child.close()
            self._children.append(Child())
            return self._children[-1]


def completed(
    workers: Workers, tasks: Iterable[tuple[K, Callable[[], T]]]
) -> Iterator[tuple[K, Future[T]]]:
    """Yield each task's key and finished future. Few tasks are drawn ahead, so they can be big."""
    waiting = iter(tasks)
    running: dict[Future[T], tuple[K, Callable[[], T], int]] = {}
    while True:
        for key, task in islice(waiting, max(0, 2 * workers.size - len(running))):
            running[workers.submit(task)] = (key, task, 1)
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            key, task, attempts = running.pop(future)
            if isinstance(future.exception(), ChildDiedError) and attempts < ATTEMPTS:
                running[workers.submit(task)] = (key, task, attempts + 1)
            else:
                yield key, future


def run_all(workers: Workers, tasks: Sequence[Callable[[], T]], doing: str) -> list[Future[T]]:
    """The finished future of each task, in order, with a progress bar meanwhile."""
    outcomes = {}
    for number, outcome in progress(completed(workers, enumerate(tasks)), doing, len(tasks)):
        # The other tasks would only meet the same full disk.
        if isinstance(error := outcome.exception(), OSError):
            raise error
        outcomes[number] = outcome
    return [outcomes[number] for number in range(len(tasks))]
