"""What an instruction would come to with other operands, if that needs no new instruction."""

from combench.combiner.rewriter import Rewriter
from combench.facts.comparison import compare_outcome
from combench.facts.conditions import HOLDS, UNDECIDED
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value


def result_with(
    rewriter: Rewriter, instruction: Instruction, operands: list[Value], at: Instruction
) -> Value | None:
    opcode, first, last = instruction.opcode, operands[0], operands[-1]
    if all(operand.is_constant() for operand in operands):
        folded = rewriter.folder.with_operands(instruction, operands)
        if folded is not None:
            return None if folded.opcode == op.CONSTANT_CAST else folded
    if opcode == op.SELECT:
        return operands[1 if first.number else 2] if first.opcode == op.INT else None
    if opcode == op.ICMP:
        predicate = instruction.predicate
        if first.is_constant() and not last.is_constant():
            predicate, first, last = pr.swapped(predicate), last, first
        outcome = compare_outcome(predicate, first, last, at, rewriter.depth)
        if outcome != UNDECIDED:
            return constants.boolean(instruction.type, outcome == HOLDS)
        is_truth = first.opcode == op.ZEXT and first.operands[0].type is instruction.type
        return first.operands[0] if is_truth and predicate == pr.NE and last.is_integer(0) else None
    if opcode == op.TRUNC and first.opcode in (op.ZEXT, op.SEXT):
        return first.operands[0] if first.operands[0].type is instruction.type else None
    if not op.is_integer_binary(opcode):
        return None
    if first.opcode == op.INT and op.is_commutative(opcode):
        first, last = last, first
    return _with_constant(opcode, first, last) if last.opcode == op.INT else None


def identity_of(opcode: int) -> int | None:
    """The right operand that makes an integer operation give its left one."""
    if opcode in (op.UREM, op.SREM):
        return None
    return -1 if opcode == op.AND else 1 if opcode in (op.MUL, op.UDIV, op.SDIV) else 0


def _with_constant(opcode: int, value: Value, constant: Value) -> Value | None:
    if constant.number == identity_of(opcode):
        return value
    if (
        opcode == op.ADD
        and value.opcode == op.ADD
        and value.operands[1].is_integer(-constant.number)
    ):
        return value.operands[0]
    absorbs = constant.number == (-1 if opcode == op.OR else 0)
    return constant if absorbs and opcode in (op.AND, op.OR, op.MUL) else None
