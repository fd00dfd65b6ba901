"""Calls of intrinsics with effects, and what is known of any call's arguments."""

from typing import Final

from combench.combiner.dead_code import LIFETIME_MARKERS
from combench.combiner.folds.block_copies import block_copy
from combench.combiner.rewriter import Rewriter
from combench.facts.aliasing import MEMORY_INTRINSICS
from combench.facts.known_bits import known_bits
from combench.facts.library import freed_pointer
from combench.facts.matching import is_logical_and, second_truth
from combench.facts.non_zero import is_non_zero
from combench.ir import constants, effects, types
from combench.ir import opcodes as op
from combench.ir.values import Instruction

# LLVM has no such limit, and is quadratic in a run of markers.
_MAX_MARKERS_BETWEEN: Final = 256


def intrinsic_call(rewriter: Rewriter, call: Instruction) -> bool:
    intrinsic = call.intrinsic()
    if intrinsic == "lifetime.end":
        return _empty_lifetime(rewriter, call)
    if intrinsic in MEMORY_INTRINSICS:
        return block_copy(rewriter, call)
    if intrinsic == "assume":
        return _assume(rewriter, call)
    if intrinsic == "is.constant" and call.operands[0].opcode in (op.INT, op.FLOAT, op.NULL):
        must_stay = call.effects & effects.STRUCTURAL != 0
        return not must_stay and rewriter.replace(call, constants.boolean(call.type, True))
    return False


def _empty_lifetime(rewriter: Rewriter, end: Instruction) -> bool:
    """A lifetime in which nothing happens but other markers."""
    if any(name.startswith("sanitize_") for name in end.block.function.behaviour.names):
        return False
    step = end.previous
    for _ in range(_MAX_MARKERS_BETWEEN):
        if step is None or step.intrinsic() not in LIFETIME_MARKERS:
            break
        if step.intrinsic() == "lifetime.start" and step.operands[0] is end.operands[0]:
            rewriter.erase(step)
            return rewriter.erase(end)
        step = step.previous
    return False


def _assume(rewriter: Rewriter, assume: Instruction) -> bool:
    condition, call = assume.operands[0], assume.call
    if call is None or call.bundles:
        return False
    if is_logical_and(condition):
        for part in (condition.operands[0], second_truth(condition)):
            rewriter.conditions.register(rewriter.copy(assume, [part, assume.operands[-1]]))
        return rewriter.erase(assume)
    if known_bits(condition, assume, rewriter.depth)[1]:
        return rewriter.erase(assume)
    # Its condition may have changed since it was noted.
    rewriter.conditions.register(assume)
    return False


def call_without_unwinding(rewriter: Rewriter, instruction: Instruction) -> bool:
    """In a function that cannot unwind, no call can."""
    call = instruction.call
    if call is None or instruction.block.function.behaviour.effects & effects.THROWS:
        return False
    return not call.has("nounwind") and rewriter.set_call(
        instruction, call.with_attribute("nounwind")
    )


def returned_argument(rewriter: Rewriter, instruction: Instruction) -> bool:
    call = instruction.call
    if call is None or instruction.effects & effects.STRUCTURAL:
        return False
    for index in range(len(call.arguments)):
        argument = instruction.operands[index]
        if argument.type is instruction.type and call.argument_has(index, "returned"):
            return rewriter.replace(instruction, argument)
    return False


def non_null_arguments(rewriter: Rewriter, instruction: Instruction) -> bool:
    call = instruction.call
    assert call is not None
    if call.intrinsic == "va_end" or (call.may_manage_memory and freed_pointer(instruction)):
        return False  # LLVM never gets this far with them
    for index in range(len(call.arguments)):
        argument = instruction.operands[index]
        if argument.type.kind != types.POINTER or argument.opcode == op.NULL:
            continue
        stated = call.arguments[index]
        if stated.nonnull or call.declared(index).nonnull or stated.text == "metadata":
            continue
        if stated.dereferenceable and not argument.type.address_space:
            continue
        if is_non_zero(argument, instruction, rewriter.depth):
            call = call.with_argument(index, stated.adding("nonnull"))
    return call is not instruction.call and rewriter.set_call(instruction, call)
