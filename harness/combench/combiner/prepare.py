"""The first phase of a sweep: fold constants, drop dead code and fill the worklist."""

from combench.combiner import dead_code
from combench.combiner.rewriter import Rewriter
from combench.facts.scopes import ScopeUses
from combench.ir import opcodes as op
from combench.ir.values import Block, Function, Instruction


def prepare(rewriter: Rewriter, function: Function, order: list[Block]) -> None:
    """`order` is the reachable blocks in reverse post-order."""
    found: list[Instruction] = []
    unreachable: list[Block] = []
    if len(order) < len(function.blocks):
        unreachable = [block for block in function.blocks if block.rank < 0]
    for block in order:
        if rewriter.dead_edges and dead_code.cannot_be_entered(rewriter, block):
            dead_code.kill_edges(rewriter, block, None)
            unreachable.append(block)
            continue
        _fold_block(rewriter, block, found)
        terminator = block.terminator()
        if dead_code.is_decided(terminator):
            dead_code.kill_edges(rewriter, block, dead_code.only_live_successor(terminator))
    for block in unreachable:
        assert block.first is not None
        dead_code.clear_from(rewriter, block.first)
    # The changes above queued instructions out of order.
    rewriter.worklist.clear()
    _fill_worklist(rewriter, found)


def _fold_block(rewriter: Rewriter, block: Block, found: list[Instruction]) -> None:
    step = block.first
    while step is not None:
        instruction, step = step, step.next
        if not fold_instruction(rewriter, instruction):
            fold_operands(rewriter, instruction)
            found.append(instruction)


def fold_instruction(rewriter: Rewriter, instruction: Instruction) -> bool:
    if not instruction.uses or (instruction.operands and not instruction.operands[0].is_constant()):
        return False
    folded = rewriter.folder.instruction(instruction, rewriter.folder.at_instruction)
    if folded is None:
        return False
    rewriter.replace(instruction, folded)
    if dead_code.is_dead(instruction):
        rewriter.discard(instruction)
    return True


def fold_operands(rewriter: Rewriter, instruction: Instruction) -> None:
    for index, operand in enumerate(instruction.operands):
        if operand.opcode >= op.CONSTANT_GEP:
            folded = rewriter.folder.operand(operand)
            if folded is not operand:
                rewriter.set_operand(instruction, index, folded)


def _fill_worklist(rewriter: Rewriter, found: list[Instruction]) -> None:
    """Backwards, so that a dead chain goes in one pass and the rest pop in program order."""
    scopes = ScopeUses(rewriter.module.nodes, found)
    for instruction in reversed(found):
        if dead_code.is_dead(instruction):
            rewriter.discard(instruction)
            continue
        if instruction.opcode == op.CALL:
            intrinsic = instruction.intrinsic()
            if intrinsic == "assume":
                rewriter.conditions.register(instruction)
            elif intrinsic == "experimental.noalias.scope.decl" and scopes.is_idle(instruction):
                rewriter.discard(instruction)
                continue
        rewriter.worklist.push(instruction)
