"""Folds that apply whatever the operation."""

from combench.combiner.evaluation import with_undef
from combench.combiner.rewriter import Rewriter
from combench.facts.matching import is_negation, is_not
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value


def constant_operands(rewriter: Rewriter, instruction: Instruction) -> bool:
    first, last = instruction.operands[0], instruction.operands[-1]
    folded: Value | None = None
    if first.is_constant() and last.is_constant():
        folded = rewriter.folder.instruction(instruction, rewriter.folder.at_visit)
    if folded is None and (first.is_undefined() or last.is_undefined()):
        folded = _with_undefined(instruction, first, last)
    return folded is not None and rewriter.replace(instruction, folded)


def _with_undefined(instruction: Instruction, first: Value, last: Value) -> Value | None:
    opcode, type = instruction.opcode, instruction.type
    if opcode > op.FCMP:
        return None
    if op.POISON in (first.opcode, last.opcode):
        return constants.poison(type)
    return with_undef(opcode, first, last) if op.is_integer_binary(opcode) else None


def order_operands(rewriter: Rewriter, instruction: Instruction) -> bool:
    """The simpler operand goes to the right, so that rules look for a constant only there."""
    left, right = instruction.operands[0], instruction.operands[1]
    if _complexity(left) >= _complexity(right):
        return False
    if op.is_pure_intrinsic(instruction.opcode):
        return left.is_constant() and rewriter.rebuild(
            instruction, instruction.opcode, [right, left]
        )
    return rewriter.swap_operands(instruction)


def _complexity(value: Value) -> int:
    if value.is_constant():
        return 0 if value.is_undefined() else 1
    is_unary = op.FNEG <= value.opcode <= op.ADDRSPACECAST or is_negation(value) or is_not(value)
    return 2 if is_unary else 3
