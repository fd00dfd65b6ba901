"""Calls of floating-point intrinsics."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.matching import is_float
from combench.ir import constants, effects
from combench.ir import opcodes as op
from combench.ir.attributes import NO_PROMISES
from combench.ir.values import Instruction, Value

# NVPTX's own names for operations that every target has.
_GENERIC_NAMES: Final = {
    "nvvm.fma.rn": "fma",
    "nvvm.ceil": "ceil",
    "nvvm.floor": "floor",
    "nvvm.trunc": "trunc",
    "nvvm.fmax": "maxnum",
    "nvvm.fmin": "minnum",
}
_PURE: Final = "nounwind willreturn memory(none)"


def float_intrinsic(rewriter: Rewriter, call: Instruction) -> bool:
    if call.effects & effects.STRUCTURAL:
        return False
    intrinsic = call.intrinsic()
    if intrinsic in ("fma", "fmuladd"):
        return _multiply_add(rewriter, call)
    if intrinsic == "fabs":
        return _magnitude(rewriter, call)
    family, _, suffix = intrinsic.rpartition(".")
    generic = _GENERIC_NAMES.get(family)
    if (
        generic is None
        or suffix not in ("d", "f")
        or not rewriter.module.triple.startswith("nvptx")
    ):
        return False
    if not call.block.function.behaviour.keeps_subnormals:
        return False
    name = f"llvm.{generic}.f{call.type.size_in_bits}"
    portable = rewriter.call(name, call.type, call.operands[:-1], _PURE)
    return portable is not None and rewriter.supersede(call, portable)


def _multiply_add(rewriter: Rewriter, call: Instruction) -> bool:
    left, right, addend = call.operands[0], call.operands[1], call.operands[2]
    if left.is_constant() and not right.is_constant():
        return _pass_instead(rewriter, call, [right, left])
    if left.opcode == op.FNEG and right.opcode == op.FNEG:
        return _pass_instead(rewriter, call, [left.operands[0], right.operands[0]])
    if is_float(right, 1.0):
        return rewriter.replace(call, rewriter.binary(op.FADD, left, addend))
    if is_float(right, -1.0):
        return rewriter.replace(call, rewriter.binary(op.FSUB, addend, left))
    return is_float(addend, -0.0) and rewriter.replace(call, rewriter.binary(op.FMUL, left, right))


def _magnitude(rewriter: Rewriter, call: Instruction) -> bool:
    value = call.operands[0]
    if value.opcode == op.FLOAT:
        return rewriter.replace(call, constants.floating_bits(call.type, value.number % (1 << 63)))
    if value.opcode == op.FNEG:
        return _pass_instead(rewriter, call, [value.operands[0]])
    is_magnitude = isinstance(value, Instruction) and value.intrinsic() == "fabs"
    return is_magnitude and rewriter.replace(call, value)


def _pass_instead(rewriter: Rewriter, instruction: Instruction, arguments: list[Value]) -> bool:
    """Replaces the first arguments. What was promised of the old ones need not hold of them."""
    call = instruction.call
    assert call is not None
    for index, argument in enumerate(arguments):
        rewriter.set_operand(instruction, index, argument)
        call = call.with_argument(index, NO_PROMISES)
    return rewriter.set_call(instruction, call)
