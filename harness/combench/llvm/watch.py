"""Feeds a module to an LLVM process, and follows its progress until it ends, dies or hangs."""

import fcntl
import os
import re
import select
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from combench.processes.tether import Command, describe_exit, tethered
from combench.records.measures import Execution, StopReason

_PATIENCE_SECONDS = 30.0
_PATIENCE_SECONDS_PER_MB = 10.0

_POLL_SECONDS = 0.04
_PIPE_BYTES = 1 << 20
_KEPT_STDERR_BYTES = 1 << 15
_MESSAGE_LINES = 8
_PROGRAM_NAME = re.compile(r"^/[^:\n]*/opt[^/:\s]*: ", re.MULTILINE)
_NOISE = re.compile(
    r"\s*(Running |Invalidating |Skipping |Clearing |#?\d+ +(0x|\S+ +0x)|\S+\[0x\w+\]$"
    r"|PLEASE submit|Stack dump|\d+\.\tProgram arguments|$)"
)


class Transcript(Protocol):
    """The executions that a process has told of so far."""

    @property
    def executions(self) -> list[Execution]: ...

    @property
    def is_combining(self) -> bool: ...

    def feed(self, data: bytes) -> None: ...

    def cut_short(self, reason: StopReason) -> Execution:
        """The execution under way, with the iterations that it finished."""
        ...


class Fault(NamedTuple):
    """Why a process did not finish its module. `execution` is None outside InstCombine."""

    kind: str
    message: str
    execution: Execution | None = None


class Attempt(NamedTuple):
    executions: list[Execution]
    fault: Fault | None


@dataclass
class LlvmProcess:
    """Takes modules on stdin. It ends when stdin does, and answers on stdout until then."""

    popen: subprocess.Popen[bytes]
    stdin: int
    stdout: int
    stderr: int
    # Our end of the pipe that the probe reports to, and the process's end.
    log: int
    their_log: int
    _last_words: bytes = b""
    _input_ended: bool = False

    def send(self, data: bytes) -> None:
        # If the process has gone, `follow` will say why.
        with suppress(BrokenPipeError), open(self.stdin, "wb", closefd=False) as pipe:
            pipe.write(data)

    def end_input(self) -> None:
        assert self.popen.stdin
        self.popen.stdin.close()
        self._input_ended = True

    def wait_until_read(self) -> bool:
        """Wait for the process to take what was sent, by which time LLVM is loaded in it."""
        deadline = time.monotonic() + patience(0)
        while int.from_bytes(fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4)), sys.byteorder):
            if self.popen.poll() is not None or time.monotonic() > deadline:
                return False
            time.sleep(0.001)
        return True

    def follow(self, transcript: Transcript, source: int, timeout: float, size: int) -> Attempt:
        """Read the pipe `source` into `transcript` until a module of `size` bytes is done."""
        seen, since = (0, False), time.monotonic()
        while True:
            done = self._await_answer()
            self._drain(transcript, source)
            if done:
                return Attempt(transcript.executions, self._cause_of_death(transcript))
            if (progress := (len(transcript.executions), transcript.is_combining)) != seen:
                seen, since = progress, time.monotonic()
            limit = timeout if transcript.is_combining else max(timeout, patience(size))
            if time.monotonic() - since > limit:
                return Attempt(transcript.executions, _timeout(transcript, limit))

    def _await_answer(self) -> bool:
        # Waiting on the other pipes too would wake us for each of their tiny writes.
        if not select.select([self.stdout], [], [], _POLL_SECONDS)[0]:
            return False
        if os.read(self.stdout, _PIPE_BYTES):
            return not self._input_ended
        self.popen.wait()
        return True

    def _drain(self, transcript: Transcript, source: int) -> None:
        for pipe in (self.log, self.stderr):
            with suppress(BlockingIOError):
                data = os.read(pipe, _PIPE_BYTES)
                if pipe == source:
                    transcript.feed(data)
                if pipe == self.stderr:
                    self._last_words = (self._last_words + data)[-_KEPT_STDERR_BYTES:]

    def _cause_of_death(self, transcript: Transcript) -> Fault | None:
        status = self.popen.returncode
        if not status and not transcript.is_combining:
            return None
        words = self._last_words
        if len(words) == _KEPT_STDERR_BYTES:
            words = words.partition(b"\n")[2]
        if transcript.is_combining:
            message = describe_death(status, words)
            return Fault(StopReason.CRASH, message, transcript.cut_short(StopReason.CRASH))
        return fault_outside_combiner(status, words)


@contextmanager
def start_process(command: Command) -> Iterator[LlvmProcess]:
    with ExitStack() as resources:
        log, their_log = os.pipe()
        resources.callback(os.close, log)
        resources.callback(os.close, their_log)
        pipe = subprocess.PIPE
        # Symbolising the stack of a crash takes seconds, and we keep none of it.
        environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
        started = tethered(
            command, pass_fds=[their_log], stdin=pipe, stdout=pipe, stderr=pipe, env=environment
        )
        popen = resources.enter_context(started)
        assert popen.stdin
        assert popen.stdout
        assert popen.stderr
        stderr = popen.stderr.fileno()
        for each in (log, stderr):
            os.set_blocking(each, False)
            with suppress(PermissionError):  # A small pipe is only slower.
                fcntl.fcntl(each, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        yield LlvmProcess(
            popen, popen.stdin.fileno(), popen.stdout.fileno(), stderr, log, their_log
        )


def patience(size: int) -> float:
    """How long to wait for LLVM to read a module of `size` bytes, or to run other passes on it."""
    return _PATIENCE_SECONDS + _PATIENCE_SECONDS_PER_MB * size / 1e6


def fault_outside_combiner(status: int, stderr: bytes) -> Fault:
    """LLVM's tools refuse a module with status 1. So do old ones on a fatal error."""
    if status == 1 and b"LLVM ERROR" not in stderr:
        return Fault("input", gist(stderr))
    return Fault(StopReason.CRASH, describe_death(status, stderr))


def describe_death(status: int, stderr: bytes) -> str:
    ending = f"LLVM ended with {describe_exit(status)}"
    words = gist(stderr)
    return f"{ending}: {words}" if words else ending


def gist(stderr: bytes) -> str:
    """What LLVM said, without its stack frames and the pass manager's log."""
    lines = _PROGRAM_NAME.sub("", stderr.decode(errors="replace")).splitlines()
    return "\n".join([line for line in lines if not _NOISE.match(line)][-_MESSAGE_LINES:])


def _timeout(transcript: Transcript, limit: float) -> Fault:
    if not transcript.is_combining:
        return Fault(StopReason.TIMEOUT, f"LLVM spent over {limit:.0f} s outside InstCombine")
    execution = transcript.cut_short(StopReason.TIMEOUT)
    message = f"still in iteration {len(execution.iterations)} after {limit:g} s"
    return Fault(StopReason.TIMEOUT, message, execution)
