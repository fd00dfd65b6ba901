"""Runs LLVM's passes on a module. Call these through `call_llvm`."""

from collections.abc import Sequence

import llvmlite.binding as llvm

# For hand-written files, which name no target.
_DEFAULT_TRIPLE = "x86_64-linux-gnu"


def target_machine(module: llvm.ModuleRef) -> llvm.TargetMachine:
    try:
        target = llvm.Target.from_triple(module.triple)
    except RuntimeError:
        target = llvm.Target.from_triple(_DEFAULT_TRIPLE)
    return target.create_target_machine()


def run_passes(module: llvm.ModuleRef, passes: Sequence[str] | None) -> None:
    """Run `passes`, named as in llvmlite's `add_NAME_pass`, or all of `-O3` for None."""
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    builder = llvm.create_pass_builder(target_machine(module), tuning)
    if passes is None:
        manager = builder.getModulePassManager()
    else:
        manager = llvm.create_new_module_pass_manager()
        for name in passes:
            getattr(manager, f"add_{name}_pass")()
    manager.run(module, builder)
