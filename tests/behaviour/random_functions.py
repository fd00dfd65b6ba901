"""Runs seeded random functions before and after combining, with any options."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from random import Random

from behaviour.jit import map_buffer, packed, run_natively
from behaviour.oracle.arithmetic import POISON, UndecidedError
from behaviour.oracle.machine import Module
from behaviour.oracle.refinement import UNDEFINED, inputs_for, outcomes
from behaviour.programs import random_module
from behaviour.translation import Coverage, check_modules, combined, printed

_INPUTS = 24


def check_random_functions(options, seeds, coverage=None):
    """Raise `AssertionError` if combining with these `CombinerOptions` changes any behaviour.

    Both versions run under the JIT, on the inputs for which the original is free of poison and
    undefined behaviour. The oracle picks those, and judges the others too.
    """
    coverage = coverage or Coverage()
    before = printed(random_module(seeds))
    after = combined(before, options, coverage)
    check_modules(before, after, Coverage(), _INPUTS)
    original = Module(before)
    expected = {f"@f{seed}": _defined_runs(original, f"@f{seed}") for seed in seeds}
    inputs = {name: [row for row, _ in runs] for name, runs in expected.items() if runs}
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), map_buffer) as child:
        old, new = child.map(run_natively, [before, after], [inputs] * 2, timeout=600)
    for name in inputs:
        for (row, wanted), was, now in zip(expected[name], old[name], new[name], strict=True):
            assert was == wanted, f"the oracle and LLVM differ on {row}:\n{original.bodies[name]}"
            assert now == was, f"{name} changed on {row}:\n{Module(after).bodies[name]}"
        coverage.functions += 1
        coverage.inputs += len(inputs[name])
    return coverage


def _defined_runs(module, name):
    """The inputs with just one outcome and no poison in it, and that outcome."""
    runs = []
    for row in inputs_for(module, name, Random(name), _INPUTS, tame=True):
        try:
            (outcome, *others), _ = outcomes(module, name, row)
        except UndecidedError:
            continue
        if others or outcome is UNDEFINED:
            continue
        shown = [values[0] for event, values, _ in outcome.events if event.startswith("@use")]
        if _is_defined((*shown, outcome.result, outcome.buffer)):
            runs.append((row, (packed([*shown, outcome.result]), bytes(outcome.buffer))))
    return runs


def _is_defined(value):
    return all(map(_is_defined, value)) if isinstance(value, tuple) else value is not POISON
