"""The InstCombine inside llvmlite, measured by the probe."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import llvmlite.binding as llvm

from combench.drivers.protocol import Shard, Snapshot
from combench.drivers.real import cached_symbols, probe_notes
from combench.llvm.calls import LLVM_VERSION, call_llvm
from combench.llvm.passes import text_after_iterations
from combench.llvm.plan import Plan
from combench.llvm.probe.meter import ProbeMeter, Program
from combench.llvm.probe.server import library_folder, server_command
from combench.llvm.probe.symbols import Symbols
from combench.processes.spares import Spares
from combench.records.manifest import DriverEntry
from combench.records.measures import Measurement

_SLOW_BUILD = (
    "llvmlite's LLVM is built with assertions, so its times are about twice a release build's."
)


@dataclass(frozen=True)
class LlvmDriver:
    plan: Plan = field(default_factory=Plan)
    # LLVM's own flags, for the measured process.
    options: tuple[str, ...] = ()

    def check(self) -> None:
        """Raise `ProbeError` if the probe cannot measure llvmlite here."""
        _symbols()

    def describe(self) -> DriverEntry:
        notes = [_SLOW_BUILD, *probe_notes(_symbols())]
        details = {"method": "probe", "llvm": LLVM_VERSION, "notes": notes}
        return DriverEntry(driver="llvm", variant="", details=details)

    def shards(self, snapshot: Snapshot) -> Iterator[Shard]:
        yield partial(self._measure, snapshot.path.read_bytes())

    def meter(self) -> ProbeMeter:
        program = _program(pipeline=self.plan.passes is not None)
        program = replace(program, command=(*program.command, *self.options))
        return ProbeMeter(program, _symbols(), self.plan)

    def ir_after(self, module: bytes, iterations: int) -> str:
        task = partial(text_after_iterations, module, iterations)
        return call_llvm(task, timeout=self.plan.limits.timeout)

    def _measure(self, module: bytes) -> Measurement:
        with _meters.borrow(self) as meter:
            return meter.measure(module)


_meters = Spares(LlvmDriver.meter)


def _program(*, pipeline: bool) -> Program:
    return Program(server_command(pipeline=pipeline), llvm.llvm_version_info[0], is_server=True)


def _symbols() -> Symbols:
    return cached_symbols(_program(pipeline=False), library_folder())
