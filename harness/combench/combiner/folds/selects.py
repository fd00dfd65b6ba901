"""Selects that no pattern of fixed operations describes."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.combiner.speculation import identity_of, result_with
from combench.facts.conditions import HOLDS, UNDECIDED
from combench.facts.implication import decided_on_entry, implied
from combench.facts.known_bits import known_bits
from combench.facts.matching import is_extension_of, is_logical, is_min_max_select, is_not
from combench.facts.poison import can_make_poison, is_well_defined
from combench.ir import constants, types
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.metadata import CONDITION_KINDS
from combench.ir.values import Instruction, Value

_SUBSTITUTION_DEPTH: Final = 3


def decide_select(rewriter: Rewriter, select: Instruction) -> bool:
    condition, depth = select.operands[0], rewriter.depth
    if condition.is_undefined():
        return rewriter.replace(select, select.operands[2])
    outcome = decided_on_entry(condition, select, depth)
    if outcome == UNDECIDED and (condition.opcode == op.INT or condition.conditions is not None):
        zeros, ones = known_bits(condition, select, depth)
        if zeros | ones:
            return rewriter.replace(select, select.operands[1 if ones else 2])
    if outcome != UNDECIDED:
        return rewriter.replace(select, select.operands[1 if outcome == HOLDS else 2])
    for index in range(1, 3):
        arm, other = select.operands[index], select.operands[3 - index]
        if arm.opcode == op.POISON or (
            arm.opcode == op.UNDEF and is_well_defined(other, select, depth)
        ):
            return rewriter.replace(select, other)
        if arm.opcode == op.SELECT:
            outcome = implied(condition, index == 1, arm.operands[0], depth)
            if outcome != UNDECIDED:
                return rewriter.set_operand(
                    select, index, arm.operands[1 if outcome == HOLDS else 2]
                )
    return False


def uninvert_condition(rewriter: Rewriter, select: Instruction) -> bool:
    condition = select.operands[0]
    if not is_not(condition) or is_logical(select):
        return False
    rewriter.set_operand(select, 0, condition.operands[0])
    rewriter.swap_ways(select)
    return True


def _choose(rewriter: Rewriter, select: Instruction, first: Value, second: Value) -> Value:
    """A new select on the same condition."""
    chosen = rewriter.build(op.SELECT, first.type, [select.operands[0], first, second])
    if isinstance(chosen, Instruction) and chosen is not first and chosen is not second:
        chosen.attachments = select.attachments.only(CONDITION_KINDS)
    return chosen


def _choose_as_arm(
    rewriter: Rewriter, select: Instruction, index: int, arm: Value, other: Value
) -> Value:
    """`arm` takes the place of the select's operand at `index`."""
    return (
        _choose(rewriter, select, arm, other)
        if index == 1
        else _choose(rewriter, select, other, arm)
    )


def hoist_shared_operation(rewriter: Rewriter, select: Instruction) -> bool:
    """Arms that differ in one operand become one operation on a select."""
    first, second = select.operands[1], select.operands[2]
    opcode = first.opcode
    if opcode != second.opcode or first.uses != 1 or second.uses != 1:
        return False
    if opcode > op.ADDRSPACECAST and opcode != op.GETELEMENTPTR:
        return False
    assert isinstance(first, Instruction)
    assert isinstance(second, Instruction)
    if not first.does_as(second) or len(first.operands) > 2 or is_min_max_select(select):
        return False
    operands, others = first.operands.copy(), second.operands.copy()
    if op.is_commutative(opcode) and (operands[0] is others[1] or operands[1] is others[0]):
        others.reverse()
    index = len(operands) - 1 if operands[0] is others[0] else 0
    if len(operands) == 2 and operands[1 - index] is not others[1 - index]:
        return False
    # A poison condition must not reach a divisor, where it would be undefined behaviour.
    if op.is_division(opcode) or operands[index].type is not others[index].type:
        return False
    if types.VECTOR in (select.type.kind, operands[index].type.kind):
        return False
    operands[index] = _choose(rewriter, select, operands[index], others[index])
    merged = rewriter.copy(first, operands)
    merged.flags &= second.flags
    return rewriter.supersede(select, merged)


def select_operand_instead(rewriter: Rewriter, select: Instruction) -> bool:
    """`c ? x + y : x` is `x + (c ? y : 0)`."""
    for index in range(1, 3):
        operation, plain = select.operands[index], select.operands[3 - index]
        opcode = operation.opcode
        if opcode > op.XOR or op.is_division(opcode) or operation.uses != 1 or plain.is_constant():
            continue
        left, right = operation.operands[0], operation.operands[1]
        if right is plain and op.is_commutative(opcode):
            left, right = right, left
        identity = identity_of(opcode)
        if left is not plain or identity is None:
            continue
        # A choice of two constants pays only if it is an extension of the condition.
        if right.is_constant() and not (
            right.opcode == op.INT and abs(right.number) + abs(identity) == 1
        ):
            continue
        neutral = constants.integer(select.type, identity)
        chosen = _choose_as_arm(rewriter, select, index, right, neutral)
        return rewriter.rebuild(select, opcode, [plain, chosen], operation.flags)
    return False


def select_index_instead(rewriter: Rewriter, select: Instruction) -> bool:
    """`c ? p + i : p` is `p + (c ? i : 0)`."""
    for index in range(1, 3):
        gep, base = select.operands[index], select.operands[3 - index]
        if gep.opcode != op.GETELEMENTPTR or gep.uses != 1 or len(gep.operands) != 2:
            continue
        if gep.operands[0] is base:
            step, none = gep.operands[1], constants.zero(gep.operands[1].type)
            chosen = _choose_as_arm(rewriter, select, index, step, none)
            return rewriter.supersede(
                select, rewriter.gep(gep.source_type, [base, chosen], gep.flags)
            )
    return False


def narrow_select(rewriter: Rewriter, select: Instruction) -> bool:
    """Chooses before extending, in the type that the condition compares."""
    condition = select.operands[0]
    for index in range(1, 3):
        extension, constant = select.operands[index], select.operands[3 - index]
        if extension.opcode not in (op.ZEXT, op.SEXT) or constant.opcode != op.INT:
            continue
        source = extension.operands[0]
        width = source.type.width
        matches = op.is_compare(condition.opcode) and condition.operands[0].type is source.type
        fits = is_extension_of(constant, extension.opcode, width)
        if fits and extension.uses == 1 and (matches or width == 1):
            narrow = constants.integer(source.type, constant.number)
            chosen = _choose_as_arm(rewriter, select, index, source, narrow)
            return rewriter.rebuild(select, extension.opcode, [chosen])
    return False


def substitute_equal(rewriter: Rewriter, select: Instruction) -> bool:
    """In the arm where a value equals a constant, it is that constant."""
    condition = select.operands[0]
    if condition.opcode != op.ICMP or not pr.is_equality(condition.predicate):
        return False
    value, constant = condition.operands[0], condition.operands[1]
    if constant.opcode not in (op.INT, op.NULL) or value.type.kind == types.VECTOR:
        return False
    index = 1 if condition.predicate == pr.EQ else 2
    arm, other = select.operands[index], select.operands[3 - index]
    known = _given(rewriter, arm, value, constant, _SUBSTITUTION_DEPTH)
    if _given(rewriter, other, value, constant, _SUBSTITUTION_DEPTH) is known and _is_tame(
        other, value, _SUBSTITUTION_DEPTH
    ):
        return rewriter.replace(select, other)
    return known is not arm and known.is_constant() and rewriter.set_operand(select, index, known)


def _given(rewriter: Rewriter, arm: Value, value: Value, constant: Value, depth: int) -> Value:
    """What `arm` comes to when `value` is `constant`, or else `arm` itself."""
    if arm is value:
        return constant
    if depth == 0 or arm.opcode > op.SELECT or arm.type.kind == types.VECTOR:
        return arm
    assert isinstance(arm, Instruction)
    operands = [_given(rewriter, operand, value, constant, depth - 1) for operand in arm.operands]
    if operands == arm.operands or not all(
        operand.is_constant() for operand in operands[: 1 if arm.opcode == op.SELECT else 3]
    ):
        return arm
    result = result_with(rewriter, arm, operands, arm)
    return arm if result is None or result.is_undefined() else result


def _is_tame(arm: Value, value: Value, depth: int) -> bool:
    """Whether no step from `value` to `arm` can make poison, which folding it would hide."""
    if arm is value or depth == 0 or arm.opcode > op.SELECT:
        return True
    return not can_make_poison(arm) and all(
        _is_tame(operand, value, depth - 1) for operand in arm.operands
    )
