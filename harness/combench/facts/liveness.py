"""Where a value is live: from its definition to its last use on any path."""

from combench.ir import opcodes as op
from combench.ir.values import Block, Instruction, Value

# In one block, a value is live behind the instructions from the first position up to the second.
Span = tuple[int, int]


class Liveness:
    """Holds until an instruction is added, moved or erased."""

    def __init__(self, order: list[Block]) -> None:
        self._order = order
        self._positions: dict[Instruction, int] = {}
        for block in order:
            for position, instruction in enumerate(block.instructions()):
                self._positions[instruction] = position

    def spans(self, value: Value, users: list[Instruction], max_blocks: int) -> dict[Block, Span]:
        """As if just `users` used it. Stops short once it has more than `max_blocks`."""
        home, born = self._order[0], 0
        if isinstance(value, Instruction):
            home, born = value.block, self._positions[value]
        pending: list[tuple[Block, int]] = []
        for user in users:
            if user.opcode == op.PHI:
                edges = zip(user.blocks, user.operands, strict=True)
                pending += [self._end_of(block) for block, operand in edges if operand is value]
            elif user.block.rank >= 0:
                pending.append((user.block, self._positions[user]))
        spans: dict[Block, Span] = {}
        while pending and len(spans) <= max_blocks:
            block, end = pending.pop()
            if block in spans:
                end = max(end, spans[block][1])
            elif block.rank < 0:
                continue
            elif block is not home:
                pending += [self._end_of(above) for above in block.predecessors]
            spans[block] = (born if block is home else 0, end)
        return spans

    def peak(self, values: list[Value]) -> int:
        """The most of `values` that are live at any one point."""
        steps = [[0] * (self._end_of(block)[1] + 1) for block in self._order]
        for value in values:
            for block, span in self.spans(value, list(value.users), len(steps)).items():
                steps[block.rank][span[0]] += 1
                steps[block.rank][span[1]] -= 1
        peak = 0
        for changes in steps:
            live = 0
            for change in changes:
                live += change
                peak = max(peak, live)
        return peak

    def _end_of(self, block: Block) -> tuple[Block, int]:
        return block, self._positions.get(block.terminator(), 0) + 1
