"""Chooses the drivers of a run, and refuses settings that none of them can honour."""

from combench.drivers.protocol import Driver
from combench.drivers.settings import Settings
from combench.errors import InputError
from combench.records.scenario import Scenario


def select_drivers(settings: Settings) -> list[Driver]:
    names = settings.drivers or _default_names(settings)
    if settings.has_combiner_options and "python" not in names:
        raise InputError(
            "--set, --rules and --disable-rule change only the Python combiner, which is not in "
            "this run. Add --driver python, or leave them out."
        )
    return [driver for name in names for driver in _drivers_named(name, settings)]


def _default_names(settings: Settings) -> list[str]:
    return ["python"]


def _drivers_named(name: str, settings: Settings) -> list[Driver]:
    if name == "python":
        return _python_drivers(settings)
    raise InputError(f"unknown driver {name!r}. Choose python, llvm, opt or opt=PATH.")


def _python_drivers(settings: Settings) -> list[Driver]:
    if settings.scenario == Scenario.PIPELINE:
        raise InputError(
            "the python driver cannot run inside LLVM's pipeline. "
            "Use --scenario staged, or --driver llvm."
        )
    from combench.drivers.combiner_variants import combiner_variants
    from combench.drivers.python import PythonDriver

    variants = combiner_variants(settings)
    return [PythonDriver(options, settings.limits, name) for name, options in variants.items()]
