"""Which instructions can go, and the clearing of code that cannot run."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.dominators import block_dominates
from combench.facts.library import allocates, freed_pointer
from combench.ir import constants, effects
from combench.ir import opcodes as op
from combench.ir.symbols import CallSite
from combench.ir.values import Block, Instruction, Value

LIFETIME_MARKERS: Final = ("lifetime.start", "lifetime.end")


def is_dead(instruction: Instruction) -> bool:
    if instruction.uses:
        return False
    if not instruction.effects & effects.UNREMOVABLE:
        return True
    call = instruction.call
    if call is None or instruction.effects & effects.STRUCTURAL:
        return False
    return _is_idle_call(instruction, call)


def _is_idle_call(instruction: Instruction, call: CallSite) -> bool:
    """Whether a call that claims side effects has none that matter."""
    if not call.intrinsic:
        freed = freed_pointer(instruction)
        return allocates(instruction) or (freed is not None and freed.opcode == op.NULL)
    if call.intrinsic in LIFETIME_MARKERS:
        pointer = instruction.operands[0]
        if pointer.is_constant():
            return pointer.is_undefined()
        return _is_only_marked(pointer)
    if call.intrinsic == "assume":
        says_nothing = all(tag == '"ignore"' for tag, _ in call.bundles)
        return says_nothing and instruction.operands[0].is_integer(-1)
    return call.intrinsic in ("stacksave", "launder.invariant.group")


def _is_only_marked(pointer: Value) -> bool:
    known = pointer.recent_user
    if known is not None and known.intrinsic() not in LIFETIME_MARKERS:
        return False
    for user in pointer.users:
        if user.intrinsic() not in LIFETIME_MARKERS:
            pointer.recent_user = user  # spares its other markers the search
            return False
    return True


def only_live_successor(terminator: Instruction) -> Block | None:
    """Where a branch or switch on a constant goes. On undef or poison it goes nowhere."""
    condition = terminator.operands[0]
    if condition.is_undefined():
        return None
    if terminator.opcode == op.BR:
        return terminator.blocks[0 if condition.number else 1]
    cases = terminator.operands[1:]
    return terminator.blocks[cases.index(condition) + 1 if condition in cases else 0]


def is_decided(terminator: Instruction) -> bool:
    """Whether a constant condition rules out all ways but one, or all of them."""
    if terminator.opcode not in (op.BR, op.SWITCH) or not terminator.operands:
        return False
    return terminator.operands[0].opcode in (op.INT, op.UNDEF, op.POISON)


def kill_edges(rewriter: Rewriter, block: Block, live: Block | None) -> list[Block]:
    """Mark the edges out of `block` dead, but that to `live`. Returns the targets of new ones."""
    targets: list[Block] = []
    for successor in block.terminator().blocks:
        if successor is not live and (block, successor) not in rewriter.dead_edges:
            rewriter.dead_edges.add((block, successor))
            targets.append(successor)
            for phi in successor.phis():
                for index in phi.edges_with(block):
                    if phi.operands[index].opcode != op.POISON:
                        rewriter.set_operand(phi, index, constants.poison(phi.type))
                        rewriter.worklist.push(phi)
    return targets


def cannot_be_entered(rewriter: Rewriter, block: Block) -> bool:
    return block.rank != 0 and all(
        (source, block) in rewriter.dead_edges or block_dominates(block, source)
        for source in block.predecessors
    )


def clear_from(rewriter: Rewriter, first: Instruction) -> None:
    """Erase all from `first` on that the block can do without, last first."""
    step = first.block.terminator().previous if first.next is not None else None
    while step is not None:
        instruction, step = step, None if step is first else step.previous
        if instruction.type.text == "token" or _is_tail_call(instruction):
            continue
        if instruction.uses:
            rewriter.replace(instruction, constants.poison(instruction.type))
        if not instruction.effects & effects.STRUCTURAL:
            rewriter.erase(instruction)


def clear_dead_successors(rewriter: Rewriter, block: Block, live: Block | None) -> None:
    pending = kill_edges(rewriter, block, live)
    while pending:
        candidate = pending.pop()
        if candidate.first is not None and cannot_be_entered(rewriter, candidate):
            clear_from(rewriter, candidate.first)
            _poison_terminator(rewriter, candidate.terminator())
            pending += kill_edges(rewriter, candidate, None)


def _poison_terminator(rewriter: Rewriter, terminator: Instruction) -> None:
    if terminator.opcode in (op.BR, op.SWITCH, op.RET) and terminator.operands:
        operand = terminator.operands[0]
        if isinstance(operand, Instruction) and not operand.effects & effects.STRUCTURAL:
            rewriter.set_operand(terminator, 0, constants.poison(operand.type))


def _is_tail_call(instruction: Instruction) -> bool:
    """A `musttail` call's result must be what its function returns."""
    return instruction.opcode == op.CALL and instruction.effects & effects.STRUCTURAL != 0
