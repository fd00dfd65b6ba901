"""Moves an operation into the select or phi that feeds it, when some of the choices then fold."""

from combench.combiner.rewriter import Rewriter
from combench.combiner.speculation import result_with
from combench.facts.conditions import HOLDS, UNDECIDED
from combench.facts.dominators import edge_dominates_edge, is_available, is_available_at_entry
from combench.facts.implication import implied_compare
from combench.facts.matching import is_fork, is_min_max_select, tests_extended_truth
from combench.facts.poison import is_speculatable
from combench.facts.retyping import is_worth_retyping
from combench.ir import constants, types
from combench.ir import opcodes as op
from combench.ir.metadata import CONDITION_KINDS
from combench.ir.values import Block, Instruction, Value


def operation_into_choice(rewriter: Rewriter, instruction: Instruction) -> bool:
    left, right = instruction.operands[0], instruction.operands[1]
    if right.is_constant():
        return _into_choice(rewriter, instruction, left)
    return left.is_constant() and _into_choice(rewriter, instruction, right)


def cast_into_choice(rewriter: Rewriter, cast: Instruction) -> bool:
    choice = cast.operands[0]
    if choice.opcode == op.SELECT:
        # A select is best left in the type of the values that its condition compares.
        condition = choice.operands[0]
        matches = op.is_compare(condition.opcode) and condition.operands[0].type is choice.type
        narrows = cast.opcode == op.TRUNC and is_worth_retyping(choice.type, cast.type)
        if (matches and not narrows) or types.VECTOR in (cast.type.kind, choice.type.kind):
            return False
    elif cast.opcode <= op.SEXT and not is_worth_retyping(choice.type, cast.type):
        return False
    return _into_choice(rewriter, cast, choice)


def compare_into_choice(rewriter: Rewriter, compare: Instruction) -> bool:
    left, right = compare.operands[0], compare.operands[1]
    if left.opcode == op.PHI:
        return right.is_constant() and _into_choice(rewriter, compare, left)
    return (left.opcode == op.SELECT and _into_choice(rewriter, compare, left)) or (
        right.opcode == op.SELECT and _into_choice(rewriter, compare, right)
    )


def select_into_phi(rewriter: Rewriter, select: Instruction) -> bool:
    return _into_choice(rewriter, select, select.operands[0])


def select_by_path(rewriter: Rewriter, select: Instruction) -> bool:
    """If a branch above has already decided the condition on each way in, a phi can choose."""
    condition, blocks = select.operands[0], [select.block]
    for operand in select.operands:
        if isinstance(operand, Instruction) and operand.block not in blocks:
            blocks.append(operand.block)
    for block in blocks:
        above, first = block.dominator, block.first
        branch = select if above is None else above.terminator()
        if first is None or branch.opcode != op.BR or condition not in branch.operands:
            continue
        arms = [_arm_on_edge(select, branch, source, block) for source in block.predecessors]
        chosen = [arm for arm in arms if arm is not None]
        if len(chosen) == len(arms):
            rewriter.place = first
            phi = rewriter.insert(op.PHI, select.type, chosen)
            phi.blocks = block.predecessors.copy()
            return rewriter.replace(select, phi)
    return False


def _arm_on_edge(
    select: Instruction, branch: Instruction, source: Block, block: Block
) -> Value | None:
    for way, target in enumerate(branch.blocks):
        if (
            edge_dominates_edge(branch.block, target, source, block)
            and branch.blocks[1 - way] is not target
        ):
            arm = _translated(select, source, block)[1 + way]
            return arm if is_available(arm, source.terminator()) else None
    return None


def _into_choice(rewriter: Rewriter, instruction: Instruction, choice: Value) -> bool:
    if choice.opcode not in (op.SELECT, op.PHI) or not is_speculatable(instruction):
        return False
    assert isinstance(choice, Instruction)
    if choice.opcode == op.PHI:
        return _into_phi(rewriter, instruction, choice)
    return _into_select(rewriter, instruction, choice)


def _into_select(rewriter: Rewriter, instruction: Instruction, select: Instruction) -> bool:
    is_compare = instruction.opcode == op.ICMP
    if select.type.width == 1 or is_min_max_select(select) or (select.uses > 1 and not is_compare):
        return False
    condition = select.operands[0]
    inputs = [
        [arm if operand is select else operand for operand in instruction.operands]
        for arm in select.operands[1:]
    ]
    results = [
        result_with(rewriter, instruction, operands, instruction)
        or _implied(rewriter, instruction, operands, condition, index == 0)
        for index, operands in enumerate(inputs)
    ]
    if results.count(None) > (1 if select.uses == 1 else 0):
        return False
    arms = [result or rewriter.copy(instruction, inputs[at]) for at, result in enumerate(results)]
    rewriter.rebuild(instruction, op.SELECT, [condition, *arms])
    instruction.attachments = select.attachments.only(CONDITION_KINDS)
    return True


def _implied(
    rewriter: Rewriter, compare: Instruction, operands: list[Value], condition: Value, holds: bool
) -> Value | None:
    if compare.opcode != op.ICMP or condition.type is not compare.type:
        return None
    left, right = operands[0], operands[1]
    outcome = implied_compare(condition, holds, compare.predicate, left, right, rewriter.depth)
    return None if outcome == UNDECIDED else constants.boolean(compare.type, outcome == HOLDS)


def _into_phi(rewriter: Rewriter, instruction: Instruction, phi: Instruction) -> bool:
    is_last_use = all(user.is_like(instruction) for user in reversed(phi.users))
    if not is_last_use and not (
        instruction.opcode == op.ICMP and all(incoming.is_constant() for incoming in phi.operands)
    ):
        return False
    block = phi.block
    for operand in instruction.operands:
        if not _is_phi_of(operand, block) and not is_available_at_entry(operand, block):
            return False
    results: list[Value] = []
    copies: list[int] = []
    may_copy = is_last_use
    for index, source in enumerate(phi.blocks):
        result = _on_edge(rewriter, instruction, source, block)
        if result is None or result is phi:
            if not _will_fold(instruction, phi.operands[index], source):
                if not may_copy or not _leads_only_to(source, block):
                    return False
                may_copy = False
            copies.append(index)
        results.append(result or phi)
    for index in copies:
        source = phi.blocks[index]
        rewriter.place = source.terminator()
        results[index] = rewriter.copy(instruction, _translated(instruction, source, block))
    merged = rewriter.phi(phi, instruction.type, results)
    for user in phi.newest_users():
        if user is not instruction and user.is_like(instruction):
            rewriter.replace(user, merged)
            rewriter.erase(user)
    return rewriter.replace(instruction, merged)


def _will_fold(instruction: Instruction, incoming: Value, source: Block) -> bool:
    return (
        tests_extended_truth(instruction, incoming)
        and incoming.uses == 1
        and source.terminator().opcode in (op.BR, op.SWITCH)
    )


def _leads_only_to(source: Block, block: Block) -> bool:
    """Whether a copy in `source` runs only on the way into `block`, and not round a loop."""
    branch = source.terminator()
    return branch.opcode == op.BR and not branch.operands and 0 <= source.rank < block.rank


def _is_phi_of(value: Value, block: Block) -> bool:
    return value.opcode == op.PHI and isinstance(value, Instruction) and value.block is block


def _translated(instruction: Instruction, source: Block, block: Block) -> list[Value]:
    """The operands of `instruction`, when `block` is entered from `source`."""
    operands = instruction.operands.copy()
    for index, operand in enumerate(operands):
        if isinstance(operand, Instruction) and _is_phi_of(operand, block):
            operands[index] = operand.operands[operand.edges_with(source)[0]]
    return operands


def _on_edge(
    rewriter: Rewriter, instruction: Instruction, source: Block, block: Block
) -> Value | None:
    operands, branch = _translated(instruction, source, block), source.terminator()
    result = result_with(rewriter, instruction, operands, branch)
    if result is not None or not is_fork(branch):
        return result
    return _implied(rewriter, instruction, operands, branch.operands[0], branch.blocks[0] is block)
