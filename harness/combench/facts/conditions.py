"""The branches and assumes that say something about a value, and where they hold.

As in LLVM, a branch is known only once the combiner has visited it, and only for that sweep.
"""

from typing import Final

from combench.facts.dominators import block_dominates, edge_dominates
from combench.facts.matching import is_logical, is_not, is_offset, second_truth
from combench.ir import effects
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value

FAILS: Final = 0
HOLDS: Final = 1
UNDECIDED: Final = 2

_ASSUME_LOOKAHEAD: Final = 15
_CONDITION_DEPTH: Final = 6
# Each query reads them all. LLVM has no such limit, and is quadratic in a chain of tests.
_MAX_CONDITIONS_ON_A_VALUE: Final = 64


class Conditions:
    """Notes each branch or assume on the values that it concerns."""

    def __init__(self) -> None:
        self._noted: list[Value] = []

    def register(self, source: Instruction) -> None:
        is_assume = source.opcode == op.CALL
        if is_assume:
            for operand in source.operands:
                self._note(operand, source)
        self._note_parts(source.operands[0], source, is_assume, _CONDITION_DEPTH)

    def _note_parts(
        self, condition: Value, source: Instruction, is_assume: bool, depth: int
    ) -> None:
        if condition.opcode == op.ICMP:
            self._note_compare(condition, source, is_assume)
        elif condition.opcode == op.TRUNC:
            self._note(condition.operands[0], source)
        elif depth > 0 and (is_logical(condition) or is_not(condition)):
            if not is_not(condition):
                self._note_parts(second_truth(condition), source, is_assume, depth - 1)
            self._note_parts(condition.operands[0], source, is_assume, depth - 1)

    def _note_compare(self, compare: Value, source: Instruction, is_assume: bool) -> None:
        left, right = compare.operands[0], compare.operands[1]
        if is_assume:
            self._note(right, source)
        if right.opcode >= op.FIRST_CONSTANT or is_assume or pr.is_equality(compare.predicate):
            self._note(left, source)
        if right.opcode != op.INT or left.opcode > op.TRUNC:
            return
        if left.opcode == op.TRUNC or op.is_shift(left.opcode) or is_offset(left):
            self._note(left.operands[0], source)
        elif left.opcode in (op.AND, op.OR):
            self._note(left.operands[0], source)
            self._note(left.operands[1], source)

    def _note(self, value: Value, source: Instruction) -> None:
        if value.opcode >= op.FIRST_CONSTANT:
            return
        known = value.conditions
        if known is None:
            value.conditions = [source]
            self._noted.append(value)
        elif source not in known:
            known.append(source)
            if len(known) > _MAX_CONDITIONS_ON_A_VALUE:
                # The first ones hold most widely, and the latest are the nearest.
                known.pop(_MAX_CONDITIONS_ON_A_VALUE // 2)

    def clear(self) -> None:
        for value in self._noted:
            value.conditions = None
        self._noted = []


def outcome_at(source: Instruction, at: Instruction) -> int:
    """What the first operand of a registered branch or assume is known to be at `at`."""
    if source.opcode == op.CALL:
        return HOLDS if assume_applies(source, at) else UNDECIDED
    if edge_dominates(source.block, source.blocks[0], at.block):
        return HOLDS
    return FAILS if edge_dominates(source.block, source.blocks[1], at.block) else UNDECIDED


def assume_applies(assume: Instruction, at: Instruction) -> bool:
    if assume.erased or assume is at:
        return False
    if assume.block is not at.block:
        return block_dominates(assume.block, at.block)
    if assume.comes_before(at):
        return True
    return must_reach(at, assume) and not _only_feeds(at, assume)


def must_reach(start: Instruction, goal: Instruction) -> bool:
    step: Instruction | None = start
    for _ in range(_ASSUME_LOOKAHEAD + 1):
        if step is goal:
            return True
        if step is None or step.effects & (effects.THROWS | effects.DIVERGES):
            return False
        step = step.next
    return False


def _only_feeds(instruction: Instruction, assume: Instruction) -> bool:
    """Whether `instruction` is there for the assume's sake. A fact may not prove itself."""
    if instruction in assume.operands:
        return True
    feeders = {assume}
    step = assume.previous
    while step is not None:
        if step.uses and all(user in feeders for user in step.users):
            feeders.add(step)
        if step is instruction:
            break
        step = step.previous
    return instruction in feeders


def assumed_attribute(value: Value, tag: str, at: Instruction) -> list[Value] | None:
    """The operands of a bundle such as `"nonnull"(value)` on an assume that applies at `at`."""
    for source in value.conditions or []:
        call = source.call
        if call is None or not call.bundles or not assume_applies(source, at):
            continue
        start = len(call.arguments)
        for name, count in call.bundles:
            if name == tag and source.operands[start] is value:
                return source.operands[start : start + count]
            start += count
    return None
