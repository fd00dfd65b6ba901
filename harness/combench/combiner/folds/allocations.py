"""Allocations of a fixed size, and those that nothing reads."""

from typing import Final

from combench.combiner.dead_code import LIFETIME_MARKERS
from combench.combiner.rewriter import Rewriter
from combench.facts.aliasing import MEMORY_INTRINSICS, is_plain
from combench.facts.library import allocates, freed_pointer, may_have_to_fail
from combench.facts.pointers import null_is_valid
from combench.ir import constants, effects
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value

_MAX_USERS: Final = 1000


def fixed_size_alloca(rewriter: Rewriter, alloca: Instruction) -> bool:
    """A constant count goes into the type."""
    count, table = alloca.operands[0], rewriter.module.types
    if count.number <= 0:
        return False
    one = constants.integer(table.integer(32), 1)
    if count is one or alloca.source_type.size <= 0:
        return False
    rewriter.set_operand(alloca, 0, one)
    if count.number > 1:
        alloca.source_type = table.array(alloca.source_type, count.number)
    return True


def unread_allocation(rewriter: Rewriter, allocation: Instruction) -> bool:
    """Memory that is only written, freed and compared with null need not exist."""
    if allocation.flags or (allocation.opcode != op.ALLOCA and not allocates(allocation)):
        return False
    users = _idle_users(allocation)
    if users is None:
        return False
    for user in [*reversed(users), allocation]:
        if user.opcode == op.ICMP:
            rewriter.replace(user, constants.boolean(user.type, user.predicate == pr.NE))
        elif user.uses:
            rewriter.replace(user, constants.poison(user.type))
        rewriter.erase(user)
    return True


def _idle_users(allocation: Instruction) -> list[Instruction] | None:
    """All that use the memory, each after the address that it uses. None if any needs it."""
    found: dict[Instruction, None] = {}
    pending: list[Value] = [allocation]
    while pending:
        pointer = pending.pop()
        for user in pointer.users:
            if not _is_idle_use(user, pointer, allocation) or len(found) > _MAX_USERS:
                return None
            if user.opcode == op.GETELEMENTPTR:
                pending.append(user)
            found[user] = None
    return list(found)


def _is_idle_use(user: Instruction, pointer: Value, allocation: Instruction) -> bool:
    opcode, operands = user.opcode, user.operands
    if opcode == op.STORE:
        return operands[1] is pointer and is_plain(user)
    if opcode == op.ICMP:
        return (
            pointer is allocation
            and operands[1].opcode == op.NULL
            and pr.is_equality(user.predicate)
            and not null_is_valid(pointer, user.block.function)
            and not may_have_to_fail(allocation)
        )
    if opcode != op.CALL or user.effects & effects.STRUCTURAL:
        return opcode == op.GETELEMENTPTR
    intrinsic = user.intrinsic()
    if intrinsic in MEMORY_INTRINSICS:
        return operands[0] is pointer and operands[3].is_integer(0)
    return intrinsic in LIFETIME_MARKERS or freed_pointer(user) is pointer
