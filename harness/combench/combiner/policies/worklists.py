"""`worklist`: other orders of visits."""

from random import Random

from combench.combiner.prepare import Filling, admit, is_unneeded
from combench.combiner.rewriter import Rewriter
from combench.combiner.worklist import Worklist
from combench.facts.scopes import ScopeUses
from combench.ir.values import Block, Instruction, Value


class Llvm10Worklist(Worklist):
    """No deferred set, and no thought for a value's last user."""

    def defer(self, instruction: Instruction) -> None:
        self.push(instruction)

    def lost_use(self, value: Value) -> None:
        if isinstance(value, Instruction):
            self.push(value)


class DepthFirstFilling(Filling):
    """As in LLVM 10. Going forwards, it finds only the last link of a dead chain."""

    def fill(self, rewriter: Rewriter, found: list[Instruction]) -> None:
        if not found:
            return
        scopes = ScopeUses(rewriter.module.nodes, found)
        ranks = _depth_first_ranks(found[0].block)
        kept: list[Instruction] = []
        for instruction in sorted(found, key=lambda each: ranks[each.block]):
            if is_unneeded(instruction, scopes):
                rewriter.discard(instruction)
            else:
                kept.append(instruction)
        admit(rewriter, kept[::-1])


def _depth_first_ranks(entry: Block) -> dict[Block, int]:
    ranks: dict[Block, int] = {}
    pending = [entry]
    while pending:
        block = pending.pop()
        if block not in ranks:
            ranks[block] = len(ranks)
            pending += block.terminator().blocks
    return ranks


class FifoWorklist(Worklist):
    """What is queued waits behind all that was queued before."""

    def __init__(self) -> None:
        super().__init__()
        self._head = 0
        self._oldest_last: list[Instruction] = []

    def size(self) -> int:
        return super().size() - self._head

    def is_empty(self) -> bool:
        return not self.size() and not self._deferred

    def pop(self) -> Instruction | None:
        if not self.size():
            return None
        instruction = self._stack[self._head]
        self._head += 1
        if instruction is not None:
            self.remove(instruction)
        return instruction

    def pop_deferred(self) -> Instruction | None:
        """Oldest first, since a queue does not turn them round."""
        while True:
            if not self._oldest_last:
                while (newest := super().pop_deferred()) is not None:
                    self._oldest_last.append(newest)
                if not self._oldest_last:
                    return None
            instruction = self._oldest_last.pop()
            if not instruction.erased:
                return instruction

    def clear(self) -> None:
        super().clear()
        self._head = 0


class ForwardFilling(Filling):
    """Fills a queue, so that it too starts in program order."""

    def fill(self, rewriter: Rewriter, found: list[Instruction]) -> None:
        super().fill(rewriter, found)
        rewriter.worklist.clear()
        for instruction in found:
            if not instruction.erased:
                rewriter.worklist.push(instruction)


class RandomWorklist(Worklist):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self._seed = seed
        self._random = Random(seed)

    def pop(self) -> Instruction | None:
        stack = self._stack
        if stack:
            # Python promises the same sequence in every version for `random()` alone.
            position = int(self._random.random() * len(stack))
            displaced = stack[-1]
            stack[-1], stack[position] = stack[position], displaced
            if displaced is not None:
                displaced.queued_at = position
        return super().pop()

    def clear(self) -> None:
        """Each sweep starts afresh, so that no function's counts depend on those before it."""
        super().clear()
        self._random.seed(self._seed)
