"""What the two drivers of real LLVM have in common."""

from contextlib import closing
from pathlib import Path
from typing import Protocol

from combench.corpus.cache import cache_root
from combench.drivers.protocol import Driver
from combench.llvm.probe.meter import Program
from combench.llvm.probe.symbols import C_API, FOLDS, VISITS, Symbols
from combench.llvm.probe.trust import trusted_symbols
from combench.records.measures import Measurement


class Meter(Protocol):
    """Measures one module after another. Use it within `contextlib.closing`."""

    def measure(self, module: bytes) -> Measurement:
        """`module` is bitcode or text. One that LLVM refuses gives a failure of kind `input`."""
        ...

    def close(self) -> None: ...


class RealDriver(Driver, Protocol):
    """A module is one shard, since what InstCombine does to one function can show in the next."""

    def meter(self) -> Meter: ...

    def ir_after(self, module: bytes, iterations: int) -> str:
        """The module's text after that many iterations of InstCombine alone, or fewer if idle.

        Raises `InputError`, `ChildDiedError` or `ChildTimeoutError`.
        """
        ...


def measure_once(driver: RealDriver, module: bytes) -> Measurement:
    with closing(driver.meter()) as meter:
        return meter.measure(module)


def cached_symbols(program: Program, origin: Path) -> Symbols:
    return trusted_symbols(program, origin, cache_root() / "probe")


def probe_notes(symbols: Symbols) -> list[str]:
    missing = {"visits and rewrites": VISITS, "constant folds": FOLDS, "assumes": C_API}
    return [
        f"This build inlines or drops the functions by which {what} are counted."
        for what, roles in missing.items()
        if not symbols.has(roles)
    ]
