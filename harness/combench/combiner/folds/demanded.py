"""Drops the work on bits that an instruction's result does not depend on.

It is one fold under four names, since each family tries it at its own point.
"""

from combench.combiner.demand import Demand
from combench.combiner.rewriter import Rewriter
from combench.ir.values import Instruction


def demanded_bits(rewriter: Rewriter, instruction: Instruction) -> bool:
    simpler = Demand(rewriter, instruction).simplified(instruction, -1, rewriter.depth)
    if simpler is None:
        return False
    return simpler is instruction or rewriter.replace(instruction, simpler)


def demanded_bits_of_shift(rewriter: Rewriter, shift: Instruction) -> bool:
    return demanded_bits(rewriter, shift)


def demanded_bits_of_trunc(rewriter: Rewriter, trunc: Instruction) -> bool:
    return demanded_bits(rewriter, trunc)


def demanded_bits_of_arithmetic(rewriter: Rewriter, instruction: Instruction) -> bool:
    return demanded_bits(rewriter, instruction)
