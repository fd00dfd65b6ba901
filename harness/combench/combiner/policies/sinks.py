"""`sink`: fewer instructions sink, or all do so in one pass at the end."""

from collections.abc import Callable

from combench.combiner.policies.schedule import Phase
from combench.combiner.rewriter import Rewriter
from combench.combiner.sinking import Sinker, destination, move_down
from combench.ir import effects
from combench.ir.values import Block, Instruction

Veto = Callable[[Instruction], bool]


def has_several_uses(instruction: Instruction) -> bool:
    return instruction.uses > 1


class IdleSinker(Sinker):
    def offer(self, rewriter: Rewriter, instruction: Instruction) -> None:
        pass


class SelectiveSinker(Sinker):
    def __init__(self, vetoes: list[Veto]) -> None:
        super().__init__()
        self._vetoes = vetoes

    def offer(self, rewriter: Rewriter, instruction: Instruction) -> None:
        if not any(veto(instruction) for veto in self._vetoes):
            super().offer(rewriter, instruction)


class LateSinking(Phase):
    """Goes backwards, so that users have settled and each instruction moves just once."""

    def __init__(self, vetoes: list[Veto]) -> None:
        self._vetoes = vetoes

    def run(self, rewriter: Rewriter, order: list[Block]) -> None:
        paths = _Paths(order)
        for block in reversed(order):
            is_write_below = False
            for instruction in reversed(block.instructions()):
                is_write_below = is_write_below or _writes(instruction)
                target = destination(instruction)
                if target is None or target.rank < 0 or instruction.type.text == "token":
                    continue
                if _minds_writes(instruction):
                    is_clear = not is_write_below and paths.is_free_of_writes(block, target)
                else:
                    is_clear = paths.is_direct(block, target) or not target.terminator().blocks
                if is_clear and not any(veto(instruction) for veto in self._vetoes):
                    move_down(rewriter, instruction, target)


class _Paths:
    """What lies above each block, for as long as there is just one way to come."""

    def __init__(self, order: list[Block]) -> None:
        # By rank: the rank of the path's first block, and that of its last one with a write.
        self._starts: list[int] = []
        self._last_writes: list[int] = []
        writes = [any(_writes(each) for each in block.instructions()) for block in order]
        for block in order:
            above = block.sole_predecessor
            if above is None:
                self._starts.append(block.rank)
                self._last_writes.append(-1)
            else:
                rank = above.rank
                self._starts.append(self._starts[rank])
                self._last_writes.append(rank if writes[rank] else self._last_writes[rank])

    def is_direct(self, block: Block, target: Block) -> bool:
        """`block` dominates `target`."""
        return self._starts[block.rank] == self._starts[target.rank]

    def is_free_of_writes(self, block: Block, target: Block) -> bool:
        return self.is_direct(block, target) and self._last_writes[target.rank] <= block.rank


def _writes(instruction: Instruction) -> bool:
    return instruction.effects & effects.WRITES != 0


def _minds_writes(instruction: Instruction) -> bool:
    reads = instruction.effects & effects.READS != 0
    return reads and not instruction.attachments.get("invariant.load")
