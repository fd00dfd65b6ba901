"""Combines a module and holds each function to its original, under the oracle."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from behaviour.oracle.machine import Module
from behaviour.oracle.refinement import check_refinement, inputs_for
from behaviour.oracle.syntax import UnsupportedError
from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions
from combench.llvm.modules import printed_text
from combench.records.limits import Limits

# Enough for every input of two 4-bit parameters, poison among them.
INPUTS = 17 * 17


@dataclass
class Coverage:
    """How much a check has seen."""

    functions: int = 0
    inputs: int = 0
    fired: Counter = field(default_factory=Counter)


def printed(text):
    """`text` as LLVM prints it once it has verified it."""
    return printed_text(text.encode())


def combined(before, options, coverage):
    # A split schedule sweeps for each family of rules in turn.
    sweeps = 200 if "schedule" in dict(options.policies) else 20
    result = combine_module(before, options, Limits(fail_after=sweeps))
    unsettled = [each.function for each in result.executions if each.stop_reason != "fixpoint"]
    assert not unsettled, f"no fixpoint in {unsettled}"
    coverage.fired.update({count.rule: count.fired for count in result.rules if count.fired})
    return printed(result.text)


def check_modules(before, after, coverage, limit=INPUTS):
    """Each function of `after` that the oracle can run must refine that of `before`."""
    old, new = Module(before), Module(after)
    for name, body in old.bodies.items():
        if body == new.bodies[name]:
            continue
        try:
            judged = check_refinement(old, new, name, inputs_for(old, name, Random(body), limit))
        except UnsupportedError:
            continue
        coverage.functions += judged > 0
        coverage.inputs += judged


def check_translation(text, options=None, coverage=None, limit=INPUTS):
    coverage = coverage or Coverage()
    before = printed(text)
    check_modules(before, combined(before, options or CombinerOptions(), coverage), coverage, limit)
    return coverage
