"""What the rows share."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from combench.corpus.inputs import gather
from combench.corpus.stages import stages_of
from combench.drivers.opt import OptDriver, opt_driver
from combench.errors import InputError
from combench.llvm.opt import find_opt
from combench.llvm.plan import O3, Plan
from combench.processes.pool import LocalPool
from combench.records.limits import Limits


@dataclass(frozen=True)
class Setting:
    opt: str
    stripped_opt: str
    # Overrides each row's own number.
    rounds: int | None
    scratch: Path

    @cached_property
    def sqlite(self) -> Path:
        (module,) = modules_of("sqlite")
        return module

    @cached_property
    def probed_o3(self) -> OptDriver:
        """Unprobed, -O3 cannot have its cap lifted, so both sides keep LLVM's own."""
        driver = opt_driver(find_opt(self.opt), Plan(passes=O3, native_cap=True))
        if driver.obstacle or driver.opt.is_slow_build:
            cause = driver.obstacle or "it is no release build"
            raise InputError(f"{self.opt} cannot be the yardstick: {cause}. Name another: --opt.")
        return driver


def modules_of(corpus: str) -> list[Path]:
    with LocalPool() as pool:
        return [module.path for module in gather([corpus], pool)[0].modules]


def stage_paths(module: Path) -> dict[str, Path]:
    return stages_of(module, Limits.timeout).paths
