"""`worklist=thorough`: also queues what LLVM leaves for the next iteration to find.

LLVM queues a change's users and operands. `combench explain` shows that a late change has its
cause further off: in an operand's operand, a condition, a use count or the code before a load.
All of those wait here until the worklist runs dry, and whatever was visited meanwhile is spared.
"""

from typing import Final

from combench.combiner.folds.loads import LOOKBACK
from combench.combiner.listener import Listener
from combench.combiner.worklist import Worklist
from combench.facts.dominators import block_dominates
from combench.ir import opcodes as op
from combench.ir.values import NOT_QUEUED, Function, Instruction, Value

# Past this many users, one that changes leaves the others alone, or time would be quadratic.
_MAX_SIBLINGS: Final = 64
_HEEDS_USERS: Final = (op.ICMP, op.PHI, op.ALLOCA, op.TRUNC, op.ZEXT, op.SEXT)
_HEEDS_NEIGHBOURS: Final = (op.LOAD, op.STORE)
# Nothing is known of their results from their operands.
_OPAQUE: Final = (op.LOAD, op.CALL)


class Staleness(Listener):
    """Finds the instructions whose last visit came before a change that bears on them."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self._clock = 0  # counts visits
        self._visited_at: dict[Instruction, int] = {}
        # Both oldest first:
        self._changed_at: dict[Instruction, int] = {}
        self._stale: dict[Instruction, None] = {}

    def prepared(self, function: Function) -> None:
        self._visited_at, self._changed_at, self._stale = {}, {}, {}

    def visiting(self, instruction: Instruction) -> None:
        self._clock += 1
        self._visited_at[instruction] = self._clock
        above = instruction.block.dominator
        # A condition is known only once its branch has had its visit.
        if above is not None and above.terminator().queued_at != NOT_QUEUED:
            self._stale[instruction] = None
        else:
            self._stale.pop(instruction, None)

    def created(self, instruction: Instruction) -> None:
        self._note_change(instruction)

    def changing(self, instruction: Instruction) -> None:
        self._note_change(instruction)

    def replacing(self, instruction: Instruction, value: Value) -> None:
        for user in instruction.users:
            self._note_change(user)

    def moving(self, instruction: Instruction, before: Instruction) -> None:
        self._doubt_accesses_after(instruction, self._clock)

    def erasing(self, instruction: Instruction) -> None:
        self._doubt_accesses_after(instruction, self._clock)

    def lost_use(self, value: Value) -> None:
        if value.uses == 1:
            self._note_change(value.first_user())
        self._doubt_for_its_users(value, self._clock)

    def take_stale(self) -> list[Instruction]:
        """In program order, so that conditions and operands settle before what depends on them."""
        reach: dict[Instruction, int] = {}
        # Newest first, so that an older change need not go where a newer one has been.
        for instruction, time in reversed(list(self._changed_at.items())):
            if not instruction.erased:
                self._spread(instruction, time, reach)
                for operand in instruction.operands:
                    self._doubt_for_its_users(operand, time)
        stale = [instruction for instruction in self._stale if not instruction.erased]
        self._changed_at, self._stale = {}, {}
        return sorted(stale, key=_position)

    def _note_change(self, instruction: Instruction) -> None:
        self._changed_at.pop(instruction, None)
        self._changed_at[instruction] = self._clock

    def _spread(self, origin: Instruction, time: int, reach: dict[Instruction, int]) -> None:
        """`reach` is how much further a change has been followed from each instruction."""
        pending = [(origin, self._depth + 1)]
        while pending:
            instruction, left = pending.pop()
            if reach.get(instruction, -1) >= left:
                continue
            reach[instruction] = left
            self._doubt(instruction, time)
            if instruction.opcode in _HEEDS_NEIGHBOURS:
                self._doubt_accesses_after(instruction, time)
            if left and (instruction is origin or instruction.opcode not in _OPAQUE):
                pending += [(user, left - 1) for user in instruction.users]
            if instruction.opcode == op.ICMP and _is_condition(instruction):
                self._doubt_subject(instruction, time)

    def _doubt_subject(self, condition: Instruction, time: int) -> None:
        """What a condition says of a value bears on the users below it."""
        subject, block = condition.operands[0], condition.block
        if subject.uses > _MAX_SIBLINGS:
            return
        for user in subject.users:
            if user.block is not block and block_dominates(block, user.block):
                self._doubt(user, time)

    def _doubt_for_its_users(self, value: Value, time: int) -> None:
        if isinstance(value, Instruction) and value.opcode in _HEEDS_USERS:
            self._doubt(value, time)
        # A truth can be inverted or settled only with all its users in mind.
        if value.type.width == 1 and 1 < value.uses <= _MAX_SIBLINGS:
            for user in value.users:
                self._doubt(user, time)

    def _doubt_accesses_after(self, instruction: Instruction, time: int) -> None:
        step = instruction.next
        for _ in range(LOOKBACK):
            if step is None:
                return
            if step.opcode in _HEEDS_NEIGHBOURS:
                self._doubt(step, time)
            step = step.next

    def _doubt(self, instruction: Instruction, time: int) -> None:
        if self._visited_at.get(instruction, time + 1) <= time:
            self._stale[instruction] = None


def _is_condition(compare: Instruction) -> bool:
    return any(user.opcode == op.BR or user.intrinsic() == "assume" for user in compare.users)


def _position(instruction: Instruction) -> tuple[int, int]:
    if not instruction.block.ordered:
        instruction.block.renumber()
    return instruction.block.rank, instruction.order


class ThoroughWorklist(Worklist):
    def __init__(self, staleness: Staleness) -> None:
        super().__init__()
        self._staleness = staleness

    def lost_use(self, value: Value) -> None:
        super().lost_use(value)
        self._staleness.lost_use(value)

    def is_empty(self) -> bool:
        if super().is_empty():
            for instruction in reversed(self._staleness.take_stale()):
                self.push(instruction)
        return super().is_empty()
