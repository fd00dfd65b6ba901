"""Whether the outcome of one condition decides another."""

from combench.facts import ranges
from combench.facts.conditions import FAILS, HOLDS, UNDECIDED, outcome_at
from combench.facts.matching import (
    is_logical,
    is_logical_and,
    is_not,
    is_offset,
    second_truth,
)
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value


def implied(known: Value, holds: bool, question: Value, depth: int) -> int:
    """The outcome of `question`, given that of `known`."""
    if known is question:
        return HOLDS if holds else FAILS
    if depth <= 0 or known.type is not question.type:
        return UNDECIDED
    if question.opcode == op.ICMP:
        left, right = question.operands[0], question.operands[1]
        return implied_compare(known, holds, question.predicate, left, right, depth)
    if is_not(question):
        return _negated(implied(known, holds, question.operands[0], depth - 1))
    if is_logical(question):
        deciding = FAILS if is_logical_and(question) else HOLDS
        for part in (question.operands[0], second_truth(question)):
            if implied(known, holds, part, depth - 1) == deciding:
                return deciding
    return UNDECIDED


def _negated(outcome: int) -> int:
    return outcome if outcome == UNDECIDED else HOLDS if outcome == FAILS else FAILS


def implied_compare(
    known: Value, holds: bool, predicate: int, left: Value, right: Value, depth: int
) -> int:
    """The outcome of `icmp predicate left, right`, given that of `known`."""
    if known.opcode == op.ICMP:
        return _by_compare(known, holds, predicate, left, right)
    if depth <= 0:
        return UNDECIDED
    if is_not(known):
        return implied_compare(known.operands[0], not holds, predicate, left, right, depth - 1)
    if is_logical(known) and is_logical_and(known) == holds:
        outcome = implied_compare(known.operands[0], holds, predicate, left, right, depth - 1)
        if outcome != UNDECIDED:
            return outcome
        return implied_compare(second_truth(known), holds, predicate, left, right, depth - 1)
    return UNDECIDED


def _by_compare(known: Value, holds: bool, predicate: int, left: Value, right: Value) -> int:
    given = known.predicate if holds else pr.inverse(known.predicate)
    first, second = known.operands[0], known.operands[1]
    if first.type is not left.type:
        return UNDECIDED
    if first is right and second is left:
        first, second, given = second, first, pr.swapped(given)
    if first is left and second is right:
        return _by_predicate(given, predicate, known.flags & fl.SAMESIGN != 0)
    if second.opcode != op.INT or right.opcode != op.INT:
        return UNDECIDED
    offset = 0
    if first is not left and is_offset(first):
        first, offset = first.operands[0], -first.operands[1].number
    if first is not left and is_offset(left):
        left, offset = left.operands[0], offset + left.operands[1].number
    if first is not left:
        return UNDECIDED
    possible = ranges.satisfying(given, second.number, left.type).shifted(offset)
    return within(possible, predicate, right)


def within(possible: ranges.Range, predicate: int, bound: Value) -> int:
    """The outcome of comparing any of the `possible` values with `bound`."""
    wanted = ranges.satisfying(predicate, bound.number, bound.type)
    return HOLDS if wanted.includes(possible) else FAILS if wanted.excludes(possible) else UNDECIDED


def _by_predicate(given: int, asked: int, same_sign: bool) -> int:
    one_order = (
        same_sign
        or pr.is_equality(given)
        or pr.is_equality(asked)
        or pr.is_signed(given) == pr.is_signed(asked)
    )
    if not one_order:
        return UNDECIDED
    shared = given & asked & pr.OUTCOMES
    return HOLDS if shared == given & pr.OUTCOMES else UNDECIDED if shared else FAILS


def entry_branch(at: Instruction) -> Instruction | None:
    """The two-way branch that is the only way into the block of `at`."""
    predecessors = at.block.predecessors
    if len(predecessors) != 1:
        return None
    branch = predecessors[0].terminator()
    return branch if branch.opcode == op.BR and branch.operands else None


def decided_on_entry(question: Value, at: Instruction, depth: int) -> int:
    branch = entry_branch(at)
    if branch is None:
        return UNDECIDED
    return implied(branch.operands[0], branch.blocks[0] is at.block, question, depth)


def compare_in_context(
    predicate: int, left: Value, right: Value, at: Instruction, depth: int
) -> int:
    """What the branch into this block, or an assume about `left`, says of a comparison."""
    branch = entry_branch(at)
    if branch is not None:
        holds = branch.blocks[0] is at.block
        outcome = implied_compare(branch.operands[0], holds, predicate, left, right, depth)
        if outcome != UNDECIDED:
            return outcome
    for source in left.conditions or []:
        if source.opcode == op.CALL and outcome_at(source, at) == HOLDS:
            outcome = implied_compare(source.operands[0], True, predicate, left, right, depth)
            if outcome != UNDECIDED:
                return outcome
    return UNDECIDED
