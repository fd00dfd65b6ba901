"""Chooses the drivers of a run, and refuses settings that none of them can honour."""

from combench.drivers.protocol import Driver
from combench.drivers.real_selection import (
    llvm_driver,
    llvm_obstacle,
    opt_drivers,
    refuse_misplaced_options,
)
from combench.drivers.settings import NATIVE, Settings
from combench.errors import InputError
from combench.progress import note
from combench.records.scenario import Scenario


def select_drivers(settings: Settings) -> list[Driver]:
    names = settings.drivers or _default_names(settings)
    if settings.has_combiner_options and "python" not in names:
        raise InputError(
            "--set, --rules and --disable-rule change only the Python combiner, which is not in "
            "this run. Add --driver python, or leave them out."
        )
    refuse_misplaced_options(names, settings)
    opts = opt_drivers(names, settings)
    drivers: list[Driver] = []
    for name in names:
        drivers += [opts[name]] if name in opts else _drivers_named(name, settings)
    return drivers


def _default_names(settings: Settings) -> list[str]:
    if settings.scenario == Scenario.PIPELINE or settings.max_iterations == NATIVE:
        return ["llvm"]
    if obstacle := llvm_obstacle():
        note(f"Going on without the llvm driver: {obstacle}.")
        return ["python"]
    return ["python", "llvm"]


def _drivers_named(name: str, settings: Settings) -> list[Driver]:
    if name == "python":
        return _python_drivers(settings)
    if name == "llvm":
        return [llvm_driver(settings)]
    raise InputError(f"unknown driver {name!r}. Choose python, llvm, opt or opt=PATH.")


def _python_drivers(settings: Settings) -> list[Driver]:
    if settings.scenario == Scenario.PIPELINE:
        raise InputError(
            "the python driver cannot run inside LLVM's pipeline. "
            "Use --scenario staged, or --driver llvm."
        )
    if settings.max_iterations == NATIVE:
        raise InputError(
            "--max-iterations native is real LLVM's own cap, and the python driver has none. "
            "Give a number, or use --driver llvm."
        )
    from combench.drivers.combiner_variants import combiner_variants
    from combench.drivers.python import PythonDriver

    variants = combiner_variants(settings)
    return [PythonDriver(options, settings.limits, name) for name, options in variants.items()]
