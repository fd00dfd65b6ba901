"""Comparisons that their context decides or narrows, and the choice of predicate."""

from combench.combiner import inversion
from combench.combiner.rewriter import Rewriter
from combench.facts import ranges
from combench.facts.comparison import compare_outcome
from combench.facts.conditions import HOLDS, UNDECIDED, outcome_at
from combench.facts.implication import within
from combench.facts.matching import feeds_min_max, is_sign_test
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction


def decide_compare(rewriter: Rewriter, compare: Instruction) -> bool:
    left, right = compare.operands[0], compare.operands[1]
    outcome = compare_outcome(compare.predicate, left, right, compare, rewriter.depth)
    return outcome != UNDECIDED and _settle(rewriter, compare, outcome)


def _settle(rewriter: Rewriter, compare: Instruction, outcome: int) -> bool:
    return rewriter.replace(compare, constants.boolean(compare.type, outcome == HOLDS))


def invert_predicate(rewriter: Rewriter, compare: Instruction) -> bool:
    """Prefers `eq` and the strict orders, if every user can be turned round."""
    predicate = compare.predicate
    if not inversion.users_absorb_inversion(compare):
        return False
    rewriter.requalify(compare, compare.flags, pr.inverse(predicate))
    inversion.invert_users(rewriter, compare)
    return True


def narrow_by_branch(rewriter: Rewriter, compare: Instruction) -> bool:
    """Under a branch on the same value, an order may be decided or leave just one value."""
    value, bound = compare.operands[0], compare.operands[1]
    for source in value.conditions or []:
        test = source.operands[0]
        if source.opcode != op.BR or test.opcode != op.ICMP or test.operands[0] is not value:
            continue
        taken = outcome_at(source, compare)
        if taken == UNDECIDED or test.operands[1].opcode != op.INT:
            continue
        given = test.predicate if taken == HOLDS else pr.inverse(test.predicate)
        possible = ranges.satisfying(given, test.operands[1].number, value.type)
        outcome = within(possible, compare.predicate, bound)
        if outcome != UNDECIDED:
            return _settle(rewriter, compare, outcome)
        if _as_equality(rewriter, compare, possible):
            return True
    return False


def _as_equality(rewriter: Rewriter, compare: Instruction, possible: ranges.Range) -> bool:
    value, bound, predicate = compare.operands[0], compare.operands[1], compare.predicate
    if pr.is_equality(predicate) or feeds_min_max(compare):
        return False
    if is_sign_test(predicate, bound) and any(user.opcode == op.BR for user in compare.users):
        return False  # a branch on the sign bit is the cheapest kind
    wanted = ranges.satisfying(predicate, bound.number, value.type)
    for side, equality in ((wanted, pr.EQ), (wanted.complement(), pr.NE)):
        rest = possible.intersection(side)
        if rest is not None and rest.size == 1:
            only = constants.integer(value.type, rest.first)
            return rewriter.recompare(compare, equality, value, only)
    return False
