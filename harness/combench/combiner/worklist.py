"""The instructions that wait for a visit."""

from combench.ir.values import NOT_QUEUED, Instruction, Value


class Worklist:
    """A stack without duplicates, and beside it a set of deferred instructions."""

    def __init__(self) -> None:
        # Removing an instruction leaves a gap, so that the others keep their positions.
        self._stack: list[Instruction | None] = []
        self._deferred: list[Instruction | None] = []
        self.has_deferred = False
        self.pushes = 0
        self.peak = 0

    def size(self) -> int:
        """The stack's length with its gaps, which is what LLVM's has."""
        return len(self._stack)

    def is_empty(self) -> bool:
        return not self._stack and not self._deferred

    def push(self, instruction: Instruction) -> None:
        if instruction.queued_at == NOT_QUEUED:
            instruction.queued_at = position = len(self._stack)
            self._stack.append(instruction)
            self.pushes += 1
            if position >= self.peak:
                self.peak = max(self.peak, self.size())

    def fill(self, instructions: list[Instruction]) -> None:
        """Push many onto an empty worklist."""
        for position, instruction in enumerate(instructions):
            instruction.queued_at = position
        self._stack.extend(instructions)
        self.peak = len(instructions)

    def defer(self, instruction: Instruction) -> None:
        if instruction.deferred_at == NOT_QUEUED:
            instruction.deferred_at = len(self._deferred)
            self._deferred.append(instruction)
            self.has_deferred = True

    def lost_use(self, value: Value) -> None:
        """It may be dead now, or its last user may be free to change it."""
        if isinstance(value, Instruction):
            self.defer(value)
            if value.uses == 1:
                self.defer(value.first_user())

    def remove(self, instruction: Instruction) -> None:
        if instruction.queued_at != NOT_QUEUED:
            self._stack[instruction.queued_at] = None
            instruction.queued_at = NOT_QUEUED
        if instruction.deferred_at != NOT_QUEUED:
            self._deferred[instruction.deferred_at] = None
            instruction.deferred_at = NOT_QUEUED

    def pop(self) -> Instruction | None:
        """The top of the stack, or None if that is a gap or there is none."""
        instruction = self._stack.pop() if self._stack else None
        if instruction is not None:
            instruction.queued_at = NOT_QUEUED
        return instruction

    def pop_deferred(self) -> Instruction | None:
        """Newest first, so that the stack hands them back in the order they were made."""
        while self._deferred:
            instruction = self._deferred.pop()
            if instruction is not None:
                instruction.deferred_at = NOT_QUEUED
                return instruction
        self.has_deferred = False
        return None

    def clear(self) -> None:
        if self._stack or self._deferred:
            for instruction in [*self._stack, *self._deferred]:
                if instruction is not None:
                    self.remove(instruction)
            self._stack, self._deferred = [], []
        self.peak = 0
