"""Values, instructions, blocks and functions.

There are only two classes of value, because compiled code checks a type fastest when it has few
subclasses. `opcode` tells the kinds apart.
"""

from __future__ import annotations

from collections import deque
from typing import Final

from mypy_extensions import i64

from combench.ir import opcodes as op
from combench.ir.attributes import ANY_BEHAVIOUR, NO_PROMISES
from combench.ir.metadata import NO_ATTACHMENTS
from combench.ir.symbols import CallSite, Symbol
from combench.ir.types import Type

_NO_USERS: Final[dict[Instruction, int]] = {}
_NO_OPERANDS: Final[list[Value]] = []
_NO_BLOCKS: Final[list[Block]] = []

_ORDER_STEP: Final = 1 << 20
_MOST_OPERANDS_TO_SEARCH: Final = 32
NOT_QUEUED: Final = -1


class Value:
    """An argument or a constant, and the base of `Instruction`."""

    # Interpreted, an object with 30 attributes would otherwise take five times the memory.
    __slots__ = (
        "conditions", "flags", "number", "opcode", "operands", "predicate", "promises",
        "recent_user", "replacement", "source_type", "symbol", "text", "type", "users", "uses",
    )  # fmt: skip

    def __init__(self, opcode: int, type: Type, text: str) -> None:
        self.opcode: i64 = opcode
        self.type = type
        self.text = text  # a local's name with its `%`, or a constant as printed
        self.operands = _NO_OPERANDS
        self.flags: i64 = 0
        self.predicate: i64 = 0
        self.number = 0  # an integer constant's signed value
        self.source_type = type  # what a GEP indexes or an alloca allocates
        self.symbol: Symbol | None = None
        self.promises = NO_PROMISES
        # Each user with its number of uses, oldest first. Constants keep no users.
        self.users = _NO_USERS if opcode >= op.FIRST_CONSTANT else {}
        self.uses: i64 = 0
        self.recent_user: Instruction | None = None  # spares most looks into `users`
        # The branches and assumes that are known to say something about this value.
        self.conditions: list[Instruction] | None = None
        self.replacement: Value | None = None

    def __repr__(self) -> str:
        return f"{self.type.text} {self.text}"

    def is_constant(self) -> bool:
        return self.opcode >= op.FIRST_CONSTANT

    def is_integer(self, number: int) -> bool:
        return self.opcode == op.INT and self.number == number

    def is_undefined(self) -> bool:
        return self.opcode in (op.UNDEF, op.POISON)

    def newest_users(self) -> list[Instruction]:
        """The users in LLVM's order, which decides the order of visits."""
        users = list(self.users)
        users.reverse()
        return users

    def first_user(self) -> Instruction:
        if self.uses == 1 and self.recent_user is not None:
            return self.recent_user
        for user in self.users:
            return user
        raise LookupError("the value has no user")

    def add_use(self, user: Instruction) -> None:
        if self.opcode < op.FIRST_CONSTANT:
            users = self.users
            users[user] = users.pop(user) + 1 if self.uses and user in users else 1
            self.recent_user = user
            self.uses += 1

    def drop_use(self, user: Instruction) -> None:
        if self.opcode < op.FIRST_CONSTANT:
            if self.uses == len(self.users) or self.users[user] == 1:
                del self.users[user]
            else:
                self.users[user] -= 1
            self.uses -= 1
            if self.recent_user is user:
                self.recent_user = None

    def replace_uses_with(self, other: Value) -> None:
        for user in self.newest_users():
            for index in user.positions_of(self):
                user.put_operand(index, other)
        self.users.clear()
        self.uses = 0
        self.recent_user = None
        self.replacement = other


class DebugRecord:
    """A `#dbg_` line. Its operands are no uses: they follow `replacement` when printed."""

    def __init__(self, pieces: list[str], operands: list[Value]) -> None:
        self.pieces = pieces
        self.operands = operands


class Instruction(Value):
    __slots__ = (
        "alignment", "attachments", "block", "blocks", "call", "deferred_at", "detail", "effects",
        "erased", "location", "next", "order", "positions", "previous", "queued_at", "records",
    )  # fmt: skip

    def __init__(self, opcode: int, type: Type, operands: list[Value], block: Block) -> None:
        super().__init__(opcode, type, "")
        self.operands = operands
        self.block = block
        self.previous: Instruction | None = None
        self.next: Instruction | None = None
        self.order = 0
        self.erased = False
        self.effects: i64 = 0
        self.blocks = _NO_BLOCKS  # a terminator's successors, or where a phi's operands come from
        self.alignment = 0
        self.detail = ""  # what is not modelled: an atomic ordering, or text with holes
        self.call: CallSite | None = None
        self.attachments = NO_ATTACHMENTS
        self.location = ""
        self.records: deque[DebugRecord] | None = None
        # The worklist keeps its membership here, which is faster than a set.
        self.queued_at: i64 = NOT_QUEUED
        self.deferred_at: i64 = NOT_QUEUED
        # Where each operand and block stands or once stood. Only a wide instruction keeps this.
        self.positions: dict[object, list[int]] | None = None
        for operand in operands:
            operand.add_use(self)

    def copy_details(self, model: Instruction) -> None:
        """Take all that qualifies `model`, but not its name, operands or place."""
        self.flags = model.flags
        self.predicate = model.predicate
        self.source_type = model.source_type
        self.promises = model.promises
        self.effects = model.effects
        self.alignment = model.alignment
        self.detail = model.detail
        self.call = model.call
        self.attachments = model.attachments

    def does_as(self, other: Instruction) -> bool:
        """Whether both are the same operation, whatever their operands and flags."""
        return (
            self.opcode == other.opcode
            and self.type is other.type
            and self.predicate == other.predicate
            and len(self.operands) == len(other.operands)
            and (self.opcode != op.GETELEMENTPTR or self.source_type is other.source_type)
            and self.detail == other.detail
        )

    def is_like(self, other: Instruction) -> bool:
        """Whether two pure instructions always give the same result."""
        return (
            self.does_as(other)
            and self.flags == other.flags
            and self.promises is other.promises
            and self.operands == other.operands
        )

    def positions_of(self, value: Value) -> list[int]:
        operands = self.operands
        if len(operands) <= _MOST_OPERANDS_TO_SEARCH:
            return [index for index in range(len(operands)) if operands[index] is value]
        return sorted({index for index in self._noted(value) if operands[index] is value})

    def edges_with(self, block: Block) -> list[int]:
        """Where a phi or a terminator names `block`: once for each edge."""
        blocks = self.blocks
        if len(blocks) <= _MOST_OPERANDS_TO_SEARCH:
            return [index for index in range(len(blocks)) if blocks[index] is block]
        return self._noted(block)

    def _noted(self, part: object) -> list[int]:
        if self.positions is None:
            self.positions = {}
            for parts in (self.operands, self.blocks):
                for index, each in enumerate(parts):
                    self.positions.setdefault(each, []).append(index)
        return self.positions.get(part, [])

    def set_operand(self, index: int, value: Value) -> None:
        self.operands[index].drop_use(self)
        self.put_operand(index, value)

    def put_operand(self, index: int, value: Value) -> None:
        """The caller sees to the use list of what stood there."""
        self.operands[index] = value
        value.add_use(self)
        if self.positions is not None:
            self.positions.setdefault(value, []).append(index)

    def set_operands(self, operands: list[Value]) -> None:
        for operand in self.operands:
            operand.drop_use(self)
        self.operands, self.positions = operands, None
        for operand in operands:
            operand.add_use(self)

    def intrinsic(self) -> str:
        """The family of the intrinsic that this calls, such as `memcpy`, or an empty string."""
        call = self.call
        return "" if call is None else call.intrinsic

    def comes_before(self, other: Instruction) -> bool:
        """Whether this precedes `other`, which is in the same block."""
        if not self.block.ordered:
            self.block.renumber()
        return self.order < other.order

    def insert_before(self, successor: Instruction) -> None:
        self.block = block = successor.block
        self.previous = previous = successor.previous
        self.next = successor
        successor.previous = self
        if previous is None:
            block.first = self
            self.order = successor.order - _ORDER_STEP
        else:
            previous.next = self
            self.order = previous.order + 1
            if self.order >= successor.order:
                block.ordered = False

    def unlink(self) -> None:
        """Leave the block. Debug records stay where they were. Not for a terminator."""
        previous, successor = self.previous, self.next
        assert successor is not None
        successor.previous = previous
        if previous is None:
            self.block.first = successor
        else:
            previous.next = successor
        if self.records is not None:
            successor.records = _joined(self.records, successor.records)
            self.records = None

    def erase(self) -> None:
        self.unlink()
        self.erased = True
        for operand in self.operands:
            operand.drop_use(self)


def _joined(first: deque[DebugRecord], second: deque[DebugRecord] | None) -> deque[DebugRecord]:
    # Moving the shorter one keeps a long run of deletions linear.
    if second is None:
        return first
    if len(second) < len(first):
        first.extend(second)
        return first
    second.extendleft(reversed(first))
    return second


class Block:
    def __init__(self, function: Function, name: str) -> None:
        self.function = function
        self.name = name  # with its `%`
        self.first: Instruction | None = None
        self.last: Instruction | None = None
        self.ordered = True
        self.predecessors: list[Block] = []  # one for each edge
        # Set by `facts.dominators`:
        self.rank: i64 = -1  # in reverse post-order, or -1 if the block is unreachable
        self.dominator: Block | None = None
        self.tree_start: i64 = 0
        self.tree_end: i64 = 0
        self.sole_predecessor: Block | None = None
        self.sole_entry: Block | None = None  # the source of its only edge that is no back edge

    def __repr__(self) -> str:
        return self.name

    def terminator(self) -> Instruction:
        assert self.last is not None
        return self.last

    def append(self, instruction: Instruction) -> None:
        last = self.last
        if last is None:
            self.first = instruction
        else:
            last.next = instruction
            instruction.previous = last
            instruction.order = last.order + _ORDER_STEP
        self.last = instruction

    def instructions(self) -> list[Instruction]:
        found: list[Instruction] = []
        instruction = self.first
        while instruction is not None:
            found.append(instruction)
            instruction = instruction.next
        return found

    def phis(self) -> list[Instruction]:
        found: list[Instruction] = []
        instruction = self.first
        while instruction is not None and instruction.opcode == op.PHI:
            found.append(instruction)
            instruction = instruction.next
        return found

    def insertion_point(self) -> Instruction | None:
        """The first place for ordinary code: after phis and a pad. A `catchswitch` has none."""
        instruction = self.first
        while instruction is not None and instruction.opcode in (op.PHI, op.PAD):
            instruction = instruction.next
        if instruction is not None and instruction.detail.startswith("catchswitch"):
            return None
        return instruction

    def renumber(self) -> None:
        for position, instruction in enumerate(self.instructions()):
            instruction.order = position * _ORDER_STEP
        self.ordered = True


class Function:
    def __init__(self, name: str, header: str) -> None:
        self.name = name  # as the linker sees it
        self.header = header  # the `define` line
        self.behaviour = ANY_BEHAVIOUR
        self.result = NO_PROMISES
        self.arguments: list[Value] = []
        self.blocks: list[Block] = []
        self.names_given = 0
        # Cleared for the few queries in which LLVM ignores what branches say.
        self.heeds_branches = True

    def dismantle(self) -> None:
        """Break every cycle, which frees the function far faster than the collector would."""
        for block in self.blocks:
            step = block.first
            while step is not None:
                instruction, step = step, step.next
                instruction.previous = instruction.next = instruction.conditions = None
                instruction.operands = _NO_OPERANDS
                instruction.users = _NO_USERS
                instruction.recent_user = instruction.positions = None
            block.first = block.last = block.dominator = None
            block.sole_predecessor = block.sole_entry = None
            block.predecessors = _NO_BLOCKS
        self.blocks, self.arguments = [], []

    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks for instruction in block.instructions()]
