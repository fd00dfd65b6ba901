"""Calls of floating-point intrinsics."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.matching import is_float
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.values import Instruction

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
        rewriter.set_operand(call, 0, right)
        return rewriter.set_operand(call, 1, left)
    if left.opcode == op.FNEG and right.opcode == op.FNEG:
        rewriter.set_operand(call, 0, left.operands[0])
        return rewriter.set_operand(call, 1, right.operands[0])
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
        return rewriter.set_operand(call, 0, value.operands[0])
    is_magnitude = isinstance(value, Instruction) and value.intrinsic() == "fabs"
    return is_magnitude and rewriter.replace(call, value)
