"""Branches, switches and the code before `unreachable`. No fold here adds or removes an edge."""

from combench.combiner import dead_code
from combench.combiner.rewriter import Rewriter
from combench.facts import bits
from combench.facts.dominators import edge_dominates, edge_dominates_edge
from combench.facts.known_bits import known_bits
from combench.facts.matching import has_constant, is_extension_of, is_logical_and, is_not
from combench.facts.retyping import is_worth_resizing
from combench.ir import constants, effects
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import leading_zeros
from combench.ir.values import Block, Instruction, Value


def branch(rewriter: Rewriter, branch: Instruction) -> bool:
    condition = branch.operands[0]
    if condition.is_constant():
        return _clear_dead_ways(rewriter, branch)
    if branch.blocks[0] is branch.blocks[1]:
        return rewriter.set_operand(branch, 0, constants.boolean(condition.type, False))
    if condition.opcode != op.ICMP and _invert(rewriter, branch, condition):
        rewriter.swap_ways(branch)
        return True
    if condition.uses > 1 and _settle_dominated_uses(rewriter, branch, condition):
        return True
    rewriter.conditions.register(branch)
    return False


def _clear_dead_ways(rewriter: Rewriter, terminator: Instruction) -> bool:
    """As in LLVM, this is no rewrite of the terminator."""
    if dead_code.is_decided(terminator):
        live = dead_code.only_live_successor(terminator)
        dead_code.clear_dead_successors(rewriter, terminator.block, live)
    return False


def _invert(rewriter: Rewriter, branch: Instruction, condition: Value) -> bool:
    """Give the branch its opposite condition, if that is the simpler one."""
    if is_not(condition):
        return rewriter.set_operand(branch, 0, condition.operands[0])
    if condition.uses != 1 or not isinstance(condition, Instruction):
        return False
    if condition.opcode == op.FCMP and condition.predicate in (pr.NE, pr.ULE, pr.UGE):
        rewriter.requalify(condition, condition.flags, pr.float_inverse(condition.predicate))
        rewriter.revisit(condition)
        return True
    if condition.opcode != op.SELECT or not is_logical_and(condition):
        return False
    first, second = condition.operands[0], condition.operands[1]
    if not is_not(second) or second.uses != 1:
        return False
    parts = [
        rewriter.with_constant(op.XOR, first, -1),
        constants.boolean(first.type, True),
        second.operands[0],
    ]
    return rewriter.set_operand(branch, 0, rewriter.build(op.SELECT, first.type, parts))


def _settle_dominated_uses(rewriter: Rewriter, branch: Instruction, condition: Value) -> bool:
    changed = False
    for user in condition.newest_users():
        for index in user.positions_of(condition):
            for way in range(2):
                if _is_behind_edge(user, index, branch.block, branch.blocks[way]):
                    truth = constants.boolean(condition.type, way == 0)
                    changed = rewriter.set_operand(user, index, truth)
                    rewriter.worklist.defer(user)
                    break
    return changed


def _is_behind_edge(user: Instruction, index: int, source: Block, target: Block) -> bool:
    if user.opcode != op.PHI:
        return edge_dominates(source, target, user.block)
    return edge_dominates_edge(source, target, user.blocks[index], user.block)


def switch(rewriter: Rewriter, switch: Instruction) -> bool:
    """Switches on the plainest and narrowest value that tells the cases apart."""
    condition = switch.operands[0]
    if condition.is_constant():
        return _clear_dead_ways(rewriter, switch)
    width = condition.type.width
    if not width:
        return False
    cases = [case.number for case in switch.operands[1:]]
    if has_constant(condition, op.ADD):
        offset = condition.operands[1].number
        return _switch_on(rewriter, switch, condition.operands[0], [n - offset for n in cases])
    if condition.opcode == op.SUB and condition.operands[0].opcode == op.INT:
        total = condition.operands[0].number
        return _switch_on(rewriter, switch, condition.operands[1], [total - n for n in cases])
    if condition.opcode in (op.ZEXT, op.SEXT):
        narrow = condition.operands[0].type.width
        if all(is_extension_of(case, condition.opcode, narrow) for case in switch.operands[1:]):
            return _switch_on(rewriter, switch, condition.operands[0], cases)
    known = known_bits(condition, switch, rewriter.depth)
    for number in cases:
        known = bits.either(known, bits.exactly(number))
    needed = width - max(leading_zeros(~known[0], width), leading_zeros(~known[1], width))
    if not 0 < needed < width or not is_worth_resizing(condition.type, needed):
        return False
    truncated = rewriter.build(op.TRUNC, condition.type.with_width(needed), [condition])
    return _switch_on(rewriter, switch, truncated, cases)


def _switch_on(rewriter: Rewriter, switch: Instruction, value: Value, cases: list[int]) -> bool:
    rewriter.set_operand(switch, 0, value)
    for index, number in enumerate(cases):
        switch.set_operand(index + 1, constants.integer(value.type, number))
    return True


def before_unreachable(rewriter: Rewriter, unreachable: Instruction) -> bool:
    """What must lead on to `unreachable` cannot run either."""
    stops = effects.THROWS | effects.DIVERGES | effects.STRUCTURAL
    while (last := unreachable.previous) is not None and not last.effects & stops:
        if last.uses:
            if last.type.text == "token":
                break
            rewriter.replace(last, constants.poison(last.type))
        rewriter.erase(last)
    return False
