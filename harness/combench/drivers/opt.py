"""The user's `opt`: by the probe where it has symbols, or else by its pass manager's log."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from combench.drivers.protocol import Shard, Snapshot
from combench.drivers.real import Meter, cached_symbols, measure_once, probe_notes
from combench.errors import InputError
from combench.llvm import known_answer, pass_manager
from combench.llvm.formats import is_bitcode, producer_major
from combench.llvm.opt import Opt
from combench.llvm.pass_manager import PassManagerMeter
from combench.llvm.plan import Plan
from combench.llvm.probe.attach import ProbeError
from combench.llvm.probe.meter import ProbeMeter, Program
from combench.llvm.probe.symbols import Symbols
from combench.llvm.watch import fault_outside_combiner, gist
from combench.processes.child import ChildDiedError, ChildTimeoutError
from combench.records.manifest import DriverEntry
from combench.records.scenario import Scenario

_STAGES_LLVM = 22


@dataclass(frozen=True)
class OptDriver:
    opt: Opt
    plan: Plan
    variant: str
    # Why the probe cannot measure this opt, or None if it can.
    obstacle: str | None

    def describe(self) -> DriverEntry:
        details = {
            "method": "pass-manager" if self.obstacle else "probe",
            "llvm": self.opt.version,
            "opt": self.opt.name,
            "arguments": [*self.opt.pass_arguments(self.plan.passes), *self.opt.arguments],
            "notes": self._notes(),
        }
        return DriverEntry(driver="opt", variant=self.variant, details=details)

    def check_input(self, corpus: str, scenario: Scenario, modules: Sequence[Path]) -> None:
        """A module that this opt cannot read is a row in `errors`, unless all are like it."""
        if scenario is Scenario.STAGED:
            if self.opt.major < _STAGES_LLVM:
                raise InputError(
                    f"the stages of {corpus} are written by LLVM {_STAGES_LLVM}, and {self._title} "
                    "cannot read them.\nUse --scenario pipeline or as-is, or name a newer one "
                    "with --driver opt=PATH."
                )
        elif self.opt.major < _STAGES_LLVM or not all(map(_holds_bitcode, modules)):
            self._read_any(corpus, sorted(modules, key=lambda path: path.stat().st_size))

    def shards(self, snapshot: Snapshot) -> Iterator[Shard]:
        yield partial(measure_once, self, snapshot.path.read_bytes())

    def meter(self) -> Meter:
        if self.obstacle:
            return PassManagerMeter(self.opt, self.plan)
        return ProbeMeter(_program(self.opt, self.plan.passes), _symbols(self.opt), self.plan)

    def ir_after(self, module: bytes, iterations: int) -> str:
        timeout = self.plan.limits.timeout
        try:
            result = self.opt.run([*self.opt.capped_arguments(iterations), "-S"], module, timeout)
        except subprocess.TimeoutExpired:
            raise ChildTimeoutError(f"no result within {timeout:g} s") from None
        if result.returncode:
            fault = fault_outside_combiner(result.returncode, result.stderr)
            raise (InputError if fault.kind == "input" else ChildDiedError)(fault.message)
        return result.stdout.decode(errors="replace")

    @property
    def _title(self) -> str:
        return f"{self.opt.name} (LLVM {self.opt.major})"

    def _read_any(self, corpus: str, modules: list[Path]) -> None:
        refusals = []
        for module in map(Path.read_bytes, modules):
            result = self.opt.run(["-disable-verify", "-disable-output"], module)
            if result.returncode == 0:
                return
            refusals.append((gist(result.stderr), producer_major(module)))
        if not refusals:
            return
        complaint, producer = refusals[0]
        written = f", which was written by LLVM {producer}" if producer else ""
        raise InputError(
            f"{self._title} cannot read {corpus}{written}: {complaint}\n"
            "Name an opt of the input's release or later with --driver opt=PATH, "
            f"or build the input with clang {self.opt.major}, as in --cc clang-{self.opt.major}."
        )

    def _notes(self) -> list[str]:
        if not self.obstacle:
            slow = ["This is no release build, so its times are longer than users would see."]
            return (slow if self.opt.is_slow_build else []) + probe_notes(_symbols(self.opt))
        notes = [f"Times, visits and worklists are not measured, because {self.obstacle}."]
        if self.plan.passes is not None:
            notes.append(
                "Approximate: it ran the pipeline as opt prints it, which differs a little."
            )
        return notes


def opt_driver(opt: Opt, plan: Plan, variant: str = "") -> OptDriver:
    """Choose the method, and refuse an `opt` that neither measures rightly."""
    opt.check_arguments(plan.passes)
    try:
        _symbols(opt)
    except ProbeError as error:
        _check_pass_manager(opt, str(error))
        return OptDriver(opt, plan, variant, str(error))
    return OptDriver(opt, plan, variant, None)


def _check_pass_manager(opt: Opt, obstacle: str) -> None:
    if opt.major < pass_manager.FIRST_LLVM:
        cause = f"without the probe it must be LLVM {pass_manager.FIRST_LLVM} or later"
    else:
        answer = PassManagerMeter(_plain(opt), Plan()).measure(known_answer.MODULE)
        if known_answer.outline(answer) == known_answer.TO_A_FIXPOINT:
            return
        cause = "its pass manager's log gives a wrong answer on a known input"
    raise InputError(
        f"{opt.name} (LLVM {opt.major}) cannot be measured: {obstacle}, and {cause}.\n"
        "Name another with --driver opt=PATH. Your own builds and conda-forge's llvm-tools "
        "keep their symbols."
    )


def _holds_bitcode(path: Path) -> bool:
    with path.open("rb") as file:
        return is_bitcode(file.read(4))


def _program(opt: Opt, passes: str | None) -> Program:
    return Program((*opt.command, *opt.pass_arguments(passes), "-disable-output"), opt.major)


def _symbols(opt: Opt) -> Symbols:
    return cached_symbols(_program(_plain(opt), None), opt.path)


def _plain(opt: Opt) -> Opt:
    """The user's flags could change the known answer."""
    return replace(opt, arguments=())
