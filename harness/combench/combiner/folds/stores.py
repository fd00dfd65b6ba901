"""Stores that change nothing, that nothing sees, or that two paths share."""

from typing import Final

from combench.combiner.folds.loads import LOOKBACK
from combench.combiner.rewriter import Rewriter
from combench.facts.aliasing import ALIASING_KINDS, address, is_plain, is_same_address
from combench.ir import effects, types
from combench.ir import opcodes as op
from combench.ir.values import Block, Instruction

_OBSERVING: Final = effects.READS | effects.WRITES | effects.THROWS


def idle_store(rewriter: Rewriter, store: Instruction) -> bool:
    if not is_plain(store):
        return False
    value, pointer = store.operands[0], store.operands[1]
    if pointer.opcode == op.GETELEMENTPTR and pointer.uses == 1:
        pointer = pointer.operands[0]
    is_unseen = pointer.opcode == op.ALLOCA and pointer.uses == 1
    return (is_unseen or value.is_undefined()) and rewriter.erase(store)


def overwritten_store(rewriter: Rewriter, store: Instruction) -> bool:
    """Drops a store just before to the same place, or this one if it puts back what was there."""
    if not is_plain(store):
        return False
    value, pointer, earlier = store.operands[0], store.operands[1], store.previous
    for _ in range(LOOKBACK):
        if earlier is None:
            return False
        if earlier.opcode == op.STORE and is_plain(earlier):
            if earlier.operands[0].type is value.type and is_same_address(
                address(earlier), pointer
            ):
                return rewriter.erase(earlier)
            return False
        if earlier.effects & _OBSERVING:
            puts_back = earlier is value and earlier.opcode == op.LOAD
            return (
                puts_back and is_same_address(address(earlier), pointer) and rewriter.erase(store)
            )
        earlier = earlier.previous
    return False


def store_as_given(rewriter: Rewriter, store: Instruction) -> bool:
    """A bitcast before a store changes no bit."""
    value = store.operands[0]
    if not is_plain(store):
        return False
    source = value.operands[0]
    return types.OTHER not in (source.type.kind, value.type.kind) and rewriter.set_operand(
        store, 0, source
    )


def merge_stores(rewriter: Rewriter, branch: Instruction) -> bool:
    """Two paths that each end by storing to one place store once, where they meet."""
    store = branch.previous
    if branch.operands or store is None or not is_plain(store):
        return False
    block, join = branch.block, branch.blocks[0]
    if len(join.predecessors) != 2:
        return False
    other_block = join.predecessors[1 if join.predecessors[0] is block else 0]
    place = join.insertion_point()
    if join is block or join is other_block or place is None:
        return False
    other = _twin(store, other_block)
    if other is None or not _stores_alike(store, other):
        return False
    value = store.operands[0]
    if value is not other.operands[0]:
        assert join.first is not None
        rewriter.place = join.first
        value = phi = rewriter.insert(op.PHI, value.type, [value, other.operands[0]])
        phi.blocks = [block, other_block]
    rewriter.place = place
    merged = rewriter.store(value, store.operands[1], store.alignment)
    merged.attachments = store.attachments.shared_with(other.attachments).only(ALIASING_KINDS)
    rewriter.erase(store)
    return rewriter.erase(other)


def _twin(store: Instruction, other_block: Block) -> Instruction | None:
    """The last access to memory on the other path, if `store` can stand in for it."""
    branch = other_block.terminator()
    if branch.opcode != op.BR:
        return None
    if not branch.operands:
        return branch.previous
    if store.block not in branch.blocks or _last_access(store) is not None:
        return None
    return _last_access(branch)


def _last_access(before: Instruction) -> Instruction | None:
    step = before.previous
    while step is not None and not step.effects & (_OBSERVING | effects.DIVERGES):
        step = step.previous
    return step


def _stores_alike(store: Instruction, other: Instruction) -> bool:
    return (
        other.opcode == op.STORE
        and is_plain(other)
        and other.operands[1] is store.operands[1]
        and other.operands[0].type is store.operands[0].type
        and other.alignment == store.alignment
    )
