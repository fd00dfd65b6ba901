"""Loads agent.js into an LLVM process that we started."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from combench.llvm.watch import LlvmProcess
from combench.processes.tether import tethered

_PTRACE_SEIZE = 0x4206


class ProbeError(Exception):
    """The probe cannot measure this LLVM, or not here. The message is a clause that says why."""


def read_source(name: str) -> str:
    return (files(__package__) / name).read_text()


def require_permission() -> None:
    """Ask the kernel, which takes a millisecond. Refused, frida would look for a way to be root."""
    if sys.platform != "linux":
        raise ProbeError("the probe needs Linux")
    ptrace = ctypes.CDLL(None, use_errno=True).ptrace
    with tethered(["cat"], stdin=subprocess.PIPE) as child:
        if ptrace(_PTRACE_SEIZE, child.pid, None, None) != 0:
            reason = os.strerror(ctypes.get_errno())
            raise ProbeError(f"this system forbids attaching to a child (ptrace: {reason})")


@contextmanager
def frida_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Frida's exceptions share no base class.
        if not type(error).__module__.lstrip("_").startswith("frida"):
            raise
        raise ProbeError(f"frida failed: {error}") from error


def attach(process: LlvmProcess, first_byte: bytes) -> Any:
    """Return the agent's functions. LLVM is loaded by then, and waits for the rest of its input."""
    process.send(first_byte)
    if not process.wait_until_read():
        raise ProbeError("it did not read its input")
    import frida  # slow to import, and a check from the cache does without it

    with frida_errors():
        # These services hook the process's signals and exit, and triple the time to attach.
        session = frida.attach(
            process.popen.pid,
            exceptor="off",
            exit_monitor=False,
            unwind_broker=False,
            thread_suspend_monitor=False,
        )
        script = session.create_script(read_source("agent.js"))
        script.load()
    return script.exports_sync
