"""`memcpy`, `memmove` and `memset`."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.aliasing import ALIASING_KINDS
from combench.facts.pointers import known_alignment
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value

_WORD_SIZES: Final = (1, 2, 4, 8)


def block_copy(rewriter: Rewriter, instruction: Instruction) -> bool:
    call, operands = instruction.call, instruction.operands
    assert call is not None
    target, source, length = operands[0], operands[1], operands[2]
    is_volatile = not operands[3].is_integer(0)
    if length.is_integer(0) or (target is source and not is_volatile):
        return rewriter.erase(instruction)
    if is_volatile:
        return False
    is_fill = call.intrinsic == "memset"
    for index in range(1 if is_fill else 2):
        stated, known = (
            call.arguments[index],
            known_alignment(operands[index], instruction, rewriter.depth),
        )
        if known > stated.alignment or "align" not in stated.names:
            aligned = call.with_argument(index, stated.adding(f"align {known}"))
            return rewriter.set_call(instruction, aligned)
    if length.opcode != op.INT or length.number not in _WORD_SIZES:
        return False
    word = rewriter.module.types.integer(8 * length.number)
    attachments = instruction.attachments.only(ALIASING_KINDS)
    value: Value
    if not is_fill:
        value = load = rewriter.load(word, source, call.arguments[1].alignment)
        load.attachments = attachments
    elif source.opcode == op.INT:
        value = constants.integer(word, (source.number & 255) * 0x0101010101010101)
    else:
        return False
    rewriter.store(value, target, call.arguments[0].alignment).attachments = attachments
    return rewriter.erase(instruction)
