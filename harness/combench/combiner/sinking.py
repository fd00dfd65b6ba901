"""Moves an instruction down into the one block that uses it."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.ir import constants, effects
from combench.ir import opcodes as op
from combench.ir.values import Block, Instruction

MAX_USES: Final = 32

_PINNING: Final = effects.UNREMOVABLE | effects.CONVERGENT


class Sinker:
    """Is offered each instruction before its visit. The `sink` and `assume` policies replace it."""

    def offer(self, rewriter: Rewriter, instruction: Instruction) -> None:
        user = instruction.recent_user
        if (
            user is not None
            and user.block is instruction.block
            and user.opcode not in (op.PHI, op.CALL)
        ):
            return
        target = destination(instruction)
        if target is not None and _may_move_to(instruction, target):
            move_down(rewriter, instruction, target)


def move_down(rewriter: Rewriter, instruction: Instruction, target: Block) -> bool:
    place = target.insertion_point()
    if place is None:
        return False
    pad = place.previous
    if pad is not None and pad.opcode == op.PAD and instruction in pad.operands:
        return False  # nothing may stand before a pad
    _drop_from_assumes(rewriter, instruction, target)
    rewriter.move(instruction, place)
    for operand in instruction.operands:
        rewriter.revisit(operand)
    return True


def destination(instruction: Instruction) -> Block | None:
    """The other block that holds all its uses, if it may move. Assumes can give up theirs."""
    if instruction.effects & _PINNING or instruction.opcode == op.PHI:
        return None
    target: Block | None = None
    for user in instruction.users:
        if user.opcode == op.PHI:
            for index in user.positions_of(instruction):
                if target is not None and target is not user.blocks[index]:
                    return None
                target = user.blocks[index]
        elif user.opcode != op.CALL or user.intrinsic() != "assume":
            if target is not None and target is not user.block:
                return None
            target = user.block
        if target is instruction.block or instruction.uses > MAX_USES + 1:
            return None
    return None if instruction.opcode == op.ALLOCA else target


def _may_move_to(instruction: Instruction, target: Block) -> bool:
    """The target must run no more often than the instruction's block, and see the same memory."""
    follows_directly = target.sole_predecessor is instruction.block
    if target.rank < 0 or (not follows_directly and target.terminator().blocks):
        return False
    if instruction.type.text == "token":
        return False
    if not instruction.effects & effects.READS or instruction.attachments.get("invariant.load"):
        return True
    later = instruction.next
    while later is not None and follows_directly:
        if later.effects & effects.WRITES:
            return False
        later = later.next
    return follows_directly


def _drop_from_assumes(rewriter: Rewriter, instruction: Instruction, target: Block) -> None:
    for user in instruction.newest_users():
        call = user.call
        if call is None or call.intrinsic != "assume" or user.block is target:
            continue
        if user.operands[0] is instruction:
            rewriter.set_operand(user, 0, constants.boolean(instruction.type, True))
        start = len(call.arguments)
        bundles: list[tuple[str, int]] = []
        for tag, count in call.bundles:
            is_lost = instruction in user.operands[start : start + count]
            bundles.append(('"ignore"' if is_lost else tag, count))
            start += count
        while instruction in user.operands:
            index = user.operands.index(instruction)
            rewriter.set_operand(user, index, constants.poison(instruction.type))
        rewriter.set_call(user, call.with_bundles(bundles))
        rewriter.worklist.defer(user)
