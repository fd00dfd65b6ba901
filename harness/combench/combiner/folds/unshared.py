"""For `multi_use=keep`: the folds that reach past an operand, held back if others use it too."""

from typing import Final

from combench.combiner.folds import addresses, casts, compare_constants, compare_pointers, logic
from combench.combiner.rewriter import Rewriter
from combench.ir import opcodes as op
from combench.ir.values import Instruction

_ADDRESSES: Final = [op.GETELEMENTPTR, op.PTRTOINT, op.INTTOPTR]
_ARITHMETIC: Final = [op.ADD, op.MUL, op.UDIV, op.SDIV]
_COMPARES: Final = [op.ICMP]


def _owns(user: Instruction, opcodes: list[int]) -> bool:
    return not any(each.opcode in opcodes and each.uses > 1 for each in user.operands)


def merge_geps(rewriter: Rewriter, gep: Instruction) -> bool:
    return gep.operands[0].uses <= 1 and addresses.merge_geps(rewriter, gep)


def pointer_difference(rewriter: Rewriter, sub: Instruction) -> bool:
    return _owns(sub, _ADDRESSES) and addresses.pointer_difference(rewriter, sub)


def compare_addresses(rewriter: Rewriter, compare: Instruction) -> bool:
    return _owns(compare, _ADDRESSES) and compare_pointers.compare_addresses(rewriter, compare)


def compare_offset(rewriter: Rewriter, compare: Instruction) -> bool:
    return _owns(compare, _ARITHMETIC) and compare_constants.compare_offset(rewriter, compare)


def compare_scaled(rewriter: Rewriter, compare: Instruction) -> bool:
    return _owns(compare, _ARITHMETIC) and compare_constants.compare_scaled(rewriter, compare)


def extend_bit_test(rewriter: Rewriter, zext: Instruction) -> bool:
    return _owns(zext, _COMPARES) and casts.extend_bit_test(rewriter, zext)


def join_compares(rewriter: Rewriter, logical: Instruction) -> bool:
    return _owns(logical, _COMPARES) and logic.join_compares(rewriter, logical)


def join_guarded_compares(rewriter: Rewriter, select: Instruction) -> bool:
    return join_compares(rewriter, select)
