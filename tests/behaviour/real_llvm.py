"""What real InstCombine makes of a module, for comparison."""

import re

import llvmlite.binding as llvm


def instcombine(text):
    """Run to a fixpoint, since llvmlite's pass stops after one iteration."""
    llvm.initialize_native_target()
    machine = llvm.Target.from_default_triple().create_target_machine()
    module, previous = llvm.parse_assembly(text, llvm.create_context()), None
    while previous != (previous := str(module)):
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options())
        passes = llvm.create_new_module_pass_manager()
        passes.add_instruction_combine_pass()
        passes.run(module, builder)
    return previous


def without_names(function):
    """A function's text with its values numbered as they appear, so that two can be compared."""
    numbers = {}
    plain = re.sub(r" *; preds.*| #\d+", "", function)
    return re.sub(r"%[\w.]+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", plain)
