"""Not, and and or of truths."""

from combench.combiner import inversion
from combench.combiner.range_tests import range_test
from combench.combiner.rewriter import Rewriter
from combench.facts import ranges
from combench.facts.conditions import HOLDS, UNDECIDED
from combench.facts.implication import implied
from combench.facts.matching import (
    has_constant,
    is_logical,
    is_logical_and,
    is_not,
    second_truth,
)
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import is_power_of_two
from combench.ir.values import Instruction, Value


def invert_operand(rewriter: Rewriter, xor: Instruction) -> bool:
    value = xor.operands[0]
    if isinstance(value, Instruction) and op.is_compare(value.opcode):
        if not inversion.users_absorb_inversion(value):
            return False
        rewriter.requalify(value, value.flags, inversion.inverse_predicate(value))
        inversion.invert_users(rewriter, value, xor)
        return rewriter.replace(xor, value)
    return inversion.is_free_to_invert(value, value.uses == 1, rewriter.depth) and rewriter.replace(
        xor, inversion.inverted(rewriter, value, rewriter.depth)
    )


def invert_whole_test(rewriter: Rewriter, logical: Instruction) -> bool:
    """`not a and b` is the opposite of `a or not b`, which branches and selects take for free."""
    if not is_logical(logical):
        return False
    parts = [logical.operands[0], second_truth(logical)]
    negated, other = (parts[0], parts[1]) if is_not(parts[0]) else (parts[1], parts[0])
    if not is_not(negated) or not op.is_compare(other.opcode) or other.uses != 1:
        return False
    if not inversion.users_absorb_inversion(logical):
        return False
    opposite = inversion.inverted(rewriter, logical, rewriter.depth)
    inversion.invert_users(rewriter, logical)
    return rewriter.replace(logical, opposite)


def join_guarded_compares(rewriter: Rewriter, select: Instruction) -> bool:
    return join_compares(rewriter, select)


def join_compares(rewriter: Rewriter, logical: Instruction) -> bool:
    """Two tests of the same values become one, which is poison no more often than the first."""
    if not is_logical(logical):
        return False
    first, second = logical.operands[0], second_truth(logical)
    both = is_logical_and(logical)
    outcome = implied(first, both, second, rewriter.depth)
    if outcome != UNDECIDED:
        settled = constants.boolean(logical.type, outcome == HOLDS)
        return rewriter.replace(logical, first if (outcome == HOLDS) == both else settled)
    if first.opcode == op.ICMP and second.opcode == op.ICMP:
        joined = _joined(rewriter, first, second, both)
        return joined is not None and rewriter.replace(logical, joined)
    if logical.opcode != op.SELECT and first.opcode == op.ICMP:
        first, second = second, first
    is_chain = is_logical(first) and is_logical_and(first) == both and first.uses == 1
    return is_chain and second.opcode == op.ICMP and _join_into(rewriter, logical, first, second)


def _join_into(rewriter: Rewriter, logical: Instruction, chain: Value, test: Value) -> bool:
    """In `(a and b) and c`, the test `c` may join either of the others."""
    both, operands = is_logical_and(chain), chain.operands.copy()
    for index in (0, 2 if chain.opcode == op.SELECT and not both else 1):
        if operands[index].opcode == op.ICMP:
            joined = _joined(rewriter, operands[index], test, both)
            if joined is not None:
                operands[index] = joined
                return rewriter.replace(logical, rewriter.build(chain.opcode, chain.type, operands))
    return False


def _joined(rewriter: Rewriter, first: Value, second: Value, both: bool) -> Value | None:
    return (
        _by_predicates(rewriter, first, second, both)
        or _by_masks(rewriter, first, second, both)
        or _by_ranges(rewriter, first, second, both)
    )


def _by_predicates(rewriter: Rewriter, first: Value, second: Value, both: bool) -> Value | None:
    left, right = first.operands[0], first.operands[1]
    one, other = first.predicate, second.predicate
    if second.operands[0] is right and second.operands[1] is left:
        other = pr.swapped(other)
    elif second.operands[0] is not left or second.operands[1] is not right:
        return None
    if pr.is_signed(one | other) and (pr.is_unsigned(one) or pr.is_unsigned(other)):
        return None
    outcomes = (one & other if both else one | other) & pr.OUTCOMES
    if outcomes in (0, pr.OUTCOMES):
        return constants.boolean(first.type, outcomes != 0)
    predicate = pr.as_signed(outcomes) if pr.is_signed(one | other) else outcomes
    return rewriter.compare(predicate, left, right)


def _by_masks(rewriter: Rewriter, first: Value, second: Value, both: bool) -> Value | None:
    """Tests of some bits of one value and of some others."""
    one, other = first.operands[0], second.operands[0]
    if not has_constant(one, op.AND) or not has_constant(other, op.AND):
        return None
    if one.operands[0] is not other.operands[0]:
        return None
    mask, other_mask = one.operands[1].number, other.operands[1].number
    wanted, other_wanted = _wanted_bits(first, both), _wanted_bits(second, both)
    if wanted is None or other_wanted is None or (wanted ^ other_wanted) & mask & other_mask:
        return None
    masked = rewriter.with_constant(op.AND, one.operands[0], mask | other_mask)
    expected = constants.integer(one.type, wanted | other_wanted)
    return rewriter.compare(pr.EQ if both else pr.NE, masked, expected)


def _wanted_bits(test: Value, holds: bool) -> int | None:
    """The one value of its masked operand that gives this outcome."""
    mask, bound = test.operands[0].operands[1].number, test.operands[1]
    if bound.opcode != op.INT or not pr.is_equality(test.predicate) or bound.number & ~mask:
        return None
    if (test.predicate == pr.EQ) == holds:
        return bound.number
    return bound.number ^ mask if is_power_of_two(mask, bound.type.width) else None


def _by_ranges(rewriter: Rewriter, first: Value, second: Value, both: bool) -> Value | None:
    if first.operands[1].opcode != op.INT or second.operands[1].opcode != op.INT:
        return None
    value = first.operands[0]
    if value is not second.operands[0]:
        value = _without_offset(value)
        if value is not _without_offset(second.operands[0]):
            return None
    # An `and` fails on the union of the ranges where its parts fail.
    one, other = _range_of(first, value, not both), _range_of(second, value, not both)
    union = one.union(other)
    if union is None:
        bit = one.first ^ other.first
        if first.uses > 1 or second.uses > 1 or not _differ_by_one_bit(one, other, bit):
            return None
        union = other if one.first & bit else one
        value = rewriter.with_constant(op.AND, value, ~bit)
    return range_test(rewriter, value, union.complement() if both else union)


def _without_offset(value: Value) -> Value:
    return value.operands[0] if has_constant(value, op.ADD) else value


def _range_of(test: Value, value: Value, holds: bool) -> ranges.Range:
    predicate = test.predicate if holds else pr.inverse(test.predicate)
    tested = test.operands[0]
    allowed = ranges.satisfying(predicate, test.operands[1].number, value.type)
    return allowed if tested is value else allowed.shifted(-tested.operands[1].number)


def _differ_by_one_bit(one: ranges.Range, other: ranges.Range, bit: int) -> bool:
    return (
        one.size == other.size
        and is_power_of_two(bit, one.width)
        and one.last() ^ other.last() == bit
        and pr.holds(pr.ULE, one.first, one.last())
        and pr.holds(pr.ULE, other.first, other.last())
    )
