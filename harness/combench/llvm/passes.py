"""Runs LLVM's passes on a module. Call these through `call_llvm`."""

from collections.abc import Sequence

import llvmlite.binding as llvm

from combench.llvm.modules import parse_module

# For hand-written files, which name no target.
_DEFAULT_TRIPLE = "x86_64-linux-gnu"


def target_machine(module: llvm.ModuleRef) -> llvm.TargetMachine:
    try:
        target = llvm.Target.from_triple(module.triple)
    except RuntimeError:
        target = llvm.Target.from_triple(_DEFAULT_TRIPLE)
    return target.create_target_machine()


def _pass_builder(machine: llvm.TargetMachine) -> llvm.PassBuilder:
    return llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))


def run_passes(module: llvm.ModuleRef, passes: Sequence[str] | None) -> None:
    """Run `passes`, named as in llvmlite's `add_NAME_pass`, or all of `-O3` for None."""
    builder = _pass_builder(target_machine(module))
    if passes is None:
        manager = builder.getModulePassManager()
    else:
        manager = llvm.create_new_module_pass_manager()
        for name in passes:
            getattr(manager, f"add_{name}_pass")()
    manager.run(module, builder)


def combine_function(function: llvm.ValueRef, machine: llvm.TargetMachine) -> None:
    manager = llvm.create_new_function_pass_manager()
    manager.add_instruction_combine_pass()
    # A builder serves one run only: the run leaves callbacks in it that point into its stack.
    manager.run(function, _pass_builder(machine))


def text_after_iterations(content: bytes, iterations: int) -> str:
    """llvmlite's InstCombine makes one iteration each time that it is run."""
    with parse_module(content) as module:
        for _ in range(iterations):
            run_passes(module, ["instruction_combine"])
        return str(module)


def text_at_fixpoint(content: bytes, most_iterations: int) -> str:
    with parse_module(content) as module:
        text = str(module)
        for _ in range(most_iterations):
            run_passes(module, ["instruction_combine"])
            if text == (text := str(module)):
                break
        return text
