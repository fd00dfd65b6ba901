"""The first phase of a sweep: fold constants, drop dead code and fill the worklist."""

from combench.combiner import dead_code
from combench.combiner.rewriter import Rewriter
from combench.facts.scopes import ScopeUses
from combench.ir import opcodes as op
from combench.ir.values import Block, Function, Instruction


class Folding:
    """What prepare folds in each instruction. The `const_fold` policy replaces it."""

    def fold(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        """Says whether the whole instruction became a constant."""
        if fold_instruction(rewriter, instruction):
            return True
        fold_operands(rewriter, instruction)
        return False


class Filling:
    """How prepare drops dead code and queues the rest. The `worklist` policy replaces it."""

    def fill(self, rewriter: Rewriter, found: list[Instruction]) -> None:
        """Backwards, so that a dead chain goes in one pass and the rest pop in program order."""
        scopes = ScopeUses(rewriter.module.nodes, found)
        kept, is_thinned = found[::-1], False
        for instruction in kept:
            if (
                not instruction.uses
                and instruction.opcode < op.BR
                and is_unneeded(instruction, scopes)
            ):
                rewriter.discard(instruction)
                is_thinned = True
        admit(rewriter, [each for each in kept if not each.erased] if is_thinned else kept)


def prepare(
    rewriter: Rewriter, function: Function, order: list[Block], folding: Folding, filling: Filling
) -> None:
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
        _fold_block(rewriter, block, found, folding)
        terminator = block.terminator()
        if dead_code.is_decided(terminator):
            dead_code.kill_edges(rewriter, block, dead_code.only_live_successor(terminator))
    for block in unreachable:
        assert block.first is not None
        dead_code.clear_from(rewriter, block.first)
    # The changes above queued instructions out of order.
    rewriter.worklist.clear()
    filling.fill(rewriter, found)


def _fold_block(
    rewriter: Rewriter, block: Block, found: list[Instruction], folding: Folding
) -> None:
    step = block.first
    while step is not None:
        instruction, step = step, step.next
        operands = instruction.operands
        may_fold = len(operands) > 0 and operands[0].opcode >= op.FIRST_CONSTANT
        for operand in operands:
            if operand.opcode >= op.CONSTANT_GEP:
                may_fold = True
        if not may_fold or not folding.fold(rewriter, instruction):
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


def is_unneeded(instruction: Instruction, scopes: ScopeUses) -> bool:
    call = instruction.call
    if call is not None and call.intrinsic == "experimental.noalias.scope.decl":
        return scopes.is_idle(instruction)
    return dead_code.is_dead(instruction)


def admit(rewriter: Rewriter, instructions: list[Instruction]) -> None:
    """The last of them is visited first."""
    rewriter.worklist.fill(instructions)
    if rewriter.module.has_assumes:
        for instruction in instructions:
            if instruction.opcode == op.CALL and instruction.intrinsic() == "assume":
                rewriter.conditions.register(instruction)
