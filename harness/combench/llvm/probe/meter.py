"""Measures modules in a probed LLVM."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from combench.llvm.plan import Plan
from combench.llvm.probe.attach import ProbeError, attach, frida_errors, read_source
from combench.llvm.probe.log import ProbeLog
from combench.llvm.probe.symbols import FOLDS, PATTERNS, VISITS, Symbols
from combench.llvm.recovery import Exclusion, recover
from combench.llvm.watch import Attempt, LlvmProcess, start_process
from combench.records.measures import Execution, Failure, Iteration, Measurement

_LARGEST_CAP = 2**31 - 1
# Counting is slower, and must not time out on a function that timing got through.
_COUNTING_SLOWDOWN = 3
# On a busy machine frida's handshake can time out, which must not pass for a finding.
_ATTACH_RETRIES = 2


@dataclass(frozen=True)
class Program:
    """A command that runs InstCombine on the module on its stdin."""

    command: tuple[str, ...]
    llvm_major: int
    # It takes one module after another, each behind a line with its length.
    is_server: bool = False


class ProbeMeter:
    """Keeps a server's process from one module to the next, until `close`."""

    def __init__(self, program: Program, symbols: Symbols, plan: Plan) -> None:
        self._program = program
        self._symbols = symbols
        self._plan = plan
        self._resources = ExitStack()
        self._running: tuple[LlvmProcess, Any] | None = None

    @property
    def is_alive(self) -> bool:
        return self._running is not None and self._running[0].popen.poll() is None

    def measure(self, module: bytes) -> Measurement:
        recovery = recover(partial(self._attempt, module))
        shortfall = []
        if self._plan.visits and recovery.executions:
            counted, fault = self._attempt(module, recovery.exclusions, counting=True)
            if _add_counts(recovery.executions, counted) < len(recovery.executions):
                cause = fault.message if fault else "LLVM did not repeat its first pass"
                shortfall = [Failure(fault.kind if fault else "input", f"visits missing: {cause}")]
        measurement = recovery.measurement()
        measurement.failures += shortfall
        return measurement

    def close(self) -> None:
        self._running = None
        self._resources.close()

    def _attempt(
        self, module: bytes, exclusions: Sequence[Exclusion], *, counting: bool = False
    ) -> Attempt:
        is_server = self._program.is_server
        request = b"%d\n%b" % (len(module), module) if is_server else module or b"\n"
        if self._running is None:
            self._running = self._start(first_byte=request[:1])
            request = request[1:]
        process, agent = self._running
        excluded = [
            (list(each.function.encode(errors="surrogateescape")), each.after)
            for each in exclusions
        ]
        with frida_errors():
            agent.start_module(self._settings(process, counting), excluded)
        process.send(request)
        if not is_server:
            process.end_input()
        timeout = self._plan.limits.timeout * (_COUNTING_SLOWDOWN if counting else 1)
        attempt = process.follow(self._new_log(counting), process.log, timeout, len(module))
        if attempt.fault or not is_server:
            self.close()
        return attempt

    def _start(self, first_byte: bytes) -> tuple[LlvmProcess, Any]:
        for _ in range(_ATTACH_RETRIES):
            try:
                return self._start_once(first_byte)
            except ProbeError:
                self.close()
        return self._start_once(first_byte)

    def _start_once(self, first_byte: bytes) -> tuple[LlvmProcess, Any]:
        process = self._resources.enter_context(start_process(self._program.command))
        agent = attach(process, first_byte)
        with frida_errors():
            agent.install(read_source("hooks.c"), list(PATTERNS), self._symbols.found)
        return process, agent

    def _settings(self, process: LlvmProcess, counting: bool) -> dict[str, int]:
        location = self._symbols.cap_location()
        assert location
        return {
            "log": process.their_log,
            "cap_argument": location.argument,
            "verify_offset": location.verify_offset,
            "cap": min(self._plan.cap, _LARGEST_CAP),
            "keep_own_cap": self._plan.native_cap,
            "counting": counting,
        }

    def _new_log(self, counting: bool) -> ProbeLog:
        return ProbeLog(
            self._plan,
            prepare_restarts=self._program.llvm_major >= 18,
            visits=counting and self._symbols.has(VISITS),
            folds=not counting and self._symbols.has(FOLDS),
        )


def _add_counts(timed: list[Execution], counted: list[Execution]) -> int:
    """Complete `timed` for as long as the two passes agree, and return how far that is."""
    for index, (execution, counts) in enumerate(zip(timed, counted, strict=False)):
        if (execution.function, len(execution.iterations)) != (
            counts.function,
            len(counts.iterations),
        ):
            return index
        execution.iterations[:] = map(_with_counts, execution.iterations, counts.iterations)
    return len(counted)


def _with_counts(timed: Iteration, counted: Iteration) -> Iteration:
    return timed._replace(
        visits=counted.visits, rewrites=counted.rewrites, worklist_peak=counted.worklist_peak
    )
