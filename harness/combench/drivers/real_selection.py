"""Sets up the drivers of real LLVM from a run's settings."""

from collections.abc import Sequence
from dataclasses import replace

from combench.drivers.llvm import LlvmDriver
from combench.drivers.opt import OptDriver, opt_driver
from combench.drivers.settings import NATIVE, Settings
from combench.errors import InputError
from combench.llvm.opt import Opt, find_opt
from combench.llvm.plan import O3, Plan
from combench.llvm.probe.attach import ProbeError
from combench.records.scenario import Scenario


def is_opt(name: str) -> bool:
    return name.partition("=")[0] == "opt"


def refuse_misplaced_options(names: Sequence[str], settings: Settings) -> None:
    has_opt = any(map(is_opt, names))
    if settings.passes is not None and ("llvm" in names or not has_opt):
        raise InputError(
            "--passes needs an opt, since llvmlite cannot parse a pipeline. "
            "Use --driver opt alone, or leave --passes out for -O3."
        )
    if settings.passes is not None and settings.scenario != Scenario.PIPELINE:
        raise InputError(
            f"--passes names a pipeline, and {settings.scenario} runs InstCombine alone. "
            "Use --scenario pipeline, or leave --passes out."
        )
    if settings.opt_args and not has_opt:
        raise InputError("--opt-arg is for opt, which is not in this run. Add --driver opt.")


def llvm_obstacle() -> str | None:
    """Why the `llvm` driver cannot run here, or None if it can."""
    try:
        LlvmDriver().check()
    except ProbeError as error:
        return str(error)
    return None


def llvm_driver(settings: Settings) -> LlvmDriver:
    if obstacle := llvm_obstacle():
        raise InputError(
            f"the llvm driver cannot run: {obstacle}.\n"
            "--driver opt needs no probe with LLVM 18 or later. In a container, "
            "--cap-add SYS_PTRACE allows attaching."
        )
    return LlvmDriver(_plan(settings))


def opt_drivers(names: Sequence[str], settings: Settings) -> dict[str, OptDriver]:
    """By name, for those of `names` that are `opt` or `opt=PATH`."""
    opts = {name: _find(name, settings) for name in names if is_opt(name)}
    variants = _variants(opts)
    return {name: opt_driver(opt, _plan(settings), variants[name]) for name, opt in opts.items()}


def _find(name: str, settings: Settings) -> Opt:
    if name == "opt=":
        raise InputError("--driver opt= names no program. Write opt=PATH, or opt for the newest.")
    return replace(find_opt(name.partition("=")[2]), arguments=tuple(settings.opt_args))


def _variants(opts: dict[str, Opt]) -> dict[str, str]:
    """The shortest labels that tell the builds apart."""
    choices = [
        dict.fromkeys(opts, ""),
        {name: str(opt.major) for name, opt in opts.items()},
        {name: opt.version for name, opt in opts.items()},
        {name: name.removeprefix("opt=") for name in opts},
        {name: name for name in opts},
    ]
    return next(labels for labels in choices if len(set(labels.values())) == len(opts))


def _plan(settings: Settings) -> Plan:
    is_pipeline = settings.scenario == Scenario.PIPELINE
    return Plan(
        settings.limits,
        passes=(settings.passes or O3) if is_pipeline else None,
        native_cap=settings.max_iterations == NATIVE,
        visits=not is_pipeline if settings.visits is None else settings.visits,
    )
