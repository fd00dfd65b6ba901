"""A Python process that runs what it is sent.

multiprocessing would import the user's script again in each child, and its pools lose every
task when one worker is killed.
"""

import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Self, TypeVar

from combench.processes.tether import describe_exit, signal_group, tethered

T = TypeVar("T")

_SERVE = "import sys; from combench.processes.child import serve; serve(int(sys.argv[1]))"
_LAST_WORDS_BYTES = 2000


class ChildDiedError(Exception):
    """The process ended in the middle of a task. The message has its last words."""


class ChildTimeoutError(Exception):
    """The task took too long, and its process was killed."""


class Child:
    def __init__(self) -> None:
        with ExitStack() as resources:
            self._log = resources.enter_context(tempfile.TemporaryFile("a+b", buffering=0))
            self._connection, theirs = Pipe()
            resources.enter_context(self._connection)
            with theirs:
                started = tethered(
                    [sys.executable, "-P", "-c", _SERVE, str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    stdout=self._log,
                    stderr=self._log,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )
                self.process = resources.enter_context(started)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def call(self, task: Callable[[], T], timeout: float | None = None) -> T:
        """Run `task`, which must pickle. Returns what it returns, and raises what it raises."""
        self._log.truncate(0)
        try:
            self._connection.send(task)
            if not self._connection.poll(timeout):
                self.signal(signal.SIGKILL)
                self.process.wait()
                raise ChildTimeoutError(f"no result within {timeout:g} s")
            error, result = self._connection.recv()
        except (EOFError, OSError):
            ending = f"the process ended with {describe_exit(self.process.wait())}"
            last_words = self.output()[-_LAST_WORDS_BYTES:].strip()
            raise ChildDiedError(f"{ending}: {last_words}" if last_words else ending) from None
        if error is not None:
            raise error
        return result  # type: ignore[no-any-return]

    def output(self) -> str:
        """What the latest task wrote to stdout and stderr."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def signal(self, number: int) -> None:
        signal_group(self.process, number)

    def close(self) -> None:
        self._resources.close()


def serve(descriptor: int) -> None:
    """The child's whole life."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.set_inheritable(descriptor, False)
    with Connection(descriptor) as connection, suppress(EOFError, KeyboardInterrupt):
        while True:
            connection.send(_attempt(connection.recv()))


def _attempt(task: Callable[[], T]) -> tuple[Exception | None, T | None]:
    try:
        return None, task()
    except Exception as error:
        error.add_note("In the child process:\n" + traceback.format_exc())
        return error, None
