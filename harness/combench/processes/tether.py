"""Starts programs that end when the harness does, even if it is killed."""

import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


@contextmanager
def tethered(
    command: Command, *, pass_fds: Sequence[int] = (), **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Start `command` as `Popen` does. Leaving the block kills it and all that it started."""
    options.setdefault("stdin", subprocess.DEVNULL)
    their_end, our_end = os.pipe()
    with (
        os.fdopen(their_end, "rb"),
        os.fdopen(our_end, "wb"),
        subprocess.Popen(
            command, pass_fds=(their_end, *pass_fds), process_group=0, **options
        ) as process,
    ):
        try:
            _kill_on_hangup(their_end, process.pid)
            yield process
        finally:
            signal_group(process, signal.SIGKILL)
            process.wait()


def run_tethered(
    command: Command, *, stdin: bytes = b"", timeout: float | None = None, **options: Any
) -> subprocess.CompletedProcess[bytes]:
    """Like `subprocess.run` with captured output. Raises `subprocess.TimeoutExpired`."""
    pipe = subprocess.PIPE
    with tethered(command, stdin=pipe, stdout=pipe, stderr=pipe, **options) as process:
        stdout, stderr = process.communicate(stdin, timeout)
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


def describe_exit(status: int) -> str:
    return f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"status {status}"


def _kill_on_hangup(pipe: int, group: int) -> None:
    """Have the kernel kill `group` once the pipe's other end, which only we hold, is closed.

    Unlike a parent-death signal, this reaches grandchildren and needs no code in the child.
    """
    if sys.platform == "linux":
        with suppress(ProcessLookupError):
            fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
            fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
