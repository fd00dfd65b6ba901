"""Whether an integer is known not to be zero, or a pointer not to be null."""

from itertools import islice
from typing import Final

from combench.facts.conditions import assume_applies, assumed_attribute
from combench.facts.dominators import block_dominates, edge_dominates, runs_before
from combench.facts.known_bits import known_bits, recurrence_index
from combench.facts.matching import is_fork, is_logical_and, is_negation, is_zero
from combench.facts.pointers import (
    constant_offset,
    has_constant_indices,
    null_is_valid,
    scaled_indices,
)
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir import types
from combench.ir.constants import cast_opcode
from combench.ir.integers import is_power_of_two, unsigned
from combench.ir.values import Block, Instruction, Value

_MAX_USERS: Final = 20


def is_non_zero(value: Value, at: Instruction, depth: int) -> bool:
    opcode = value.opcode
    if value.is_constant():
        return _constant_is_non_zero(value, at, depth)
    promises = value.promises
    if promises.text and _is_promised(value, at):
        return True
    if depth <= 0:
        return False
    if opcode != op.LOAD and opcode != op.ARGUMENT and _by_operands(value, at, depth - 1):
        return True
    if value.conditions is not None and assumed_attribute(value, '"nonnull"', at) is not None:
        return True
    return _by_earlier_use(value, at)


def _constant_is_non_zero(constant: Value, at: Instruction, depth: int) -> bool:
    if constant.symbol is not None:
        return is_null_apart(constant)
    if constant.opcode == op.CONSTANT_GEP:
        return _gep_is_non_null(constant, at, depth)
    if constant.opcode == op.CONSTANT_CAST:
        return _keeps_all_bits(cast_opcode(constant), constant) and is_non_zero(
            constant.operands[0], at, depth
        )
    return constant.opcode == op.INT and constant.number != 0


def is_null_apart(constant: Value) -> bool:
    """Whether `constant` is a global that cannot lie at address zero."""
    symbol = constant.symbol
    return symbol is not None and not symbol.may_be_null() and constant.type.address_space == 0


def _is_promised(value: Value, at: Instruction) -> bool:
    promises = value.promises
    if value.type.kind == types.POINTER:
        is_object = promises.dereferenceable > 0 or "byval" in promises.names
        return promises.nonnull or (is_object and not null_is_valid(value, at.block.function))
    width = value.type.width
    if not promises.has_range or not width:
        return False
    return unsigned(-promises.low, width) >= unsigned(promises.high - promises.low, width)


def _keeps_all_bits(opcode: int, cast: Value) -> bool:
    source, target = cast.operands[0].type, cast.type
    is_scalar = source.kind != types.VECTOR
    return (
        opcode in (op.PTRTOINT, op.INTTOPTR)
        and is_scalar
        and source.size_in_bits <= target.size_in_bits
    )


def _by_operands(value: Value, at: Instruction, depth: int) -> bool:
    opcode, operands = value.opcode, value.operands
    if opcode == op.GETELEMENTPTR:
        return _gep_is_non_null(value, at, depth)
    if opcode == op.ALLOCA:
        return value.type.address_space == 0
    if opcode == op.PHI:
        assert isinstance(value, Instruction)
        return _phi_is_non_zero(value, depth)
    if opcode == op.SELECT:
        return _arm_is_non_zero(value, 1, at, depth) and _arm_is_non_zero(value, 2, at, depth)
    if opcode in (op.PTRTOINT, op.INTTOPTR):
        return _keeps_all_bits(opcode, value) and is_non_zero(operands[0], at, depth)
    if not value.type.width or opcode > op.USUB_SAT:
        return False
    return _by_arithmetic(value, at, depth) or known_bits(value, at, depth + 1)[1] != 0


def _by_arithmetic(value: Value, at: Instruction, depth: int) -> bool:
    opcode, operands = value.opcode, value.operands
    if opcode in (op.ZEXT, op.SEXT, op.ABS, op.BSWAP, op.CTPOP) or (
        opcode in (op.TRUNC, op.SHL, op.LSHR, op.ASHR, op.UDIV, op.SDIV) and value.flags
    ):
        return is_non_zero(operands[0], at, depth)
    if is_negation(value):
        return is_non_zero(operands[1], at, depth)
    if opcode == op.UMIN or (opcode == op.MUL and value.flags):
        return is_non_zero(operands[1], at, depth) and is_non_zero(operands[0], at, depth)
    if opcode in (op.OR, op.UMAX, op.UADD_SAT) or (
        opcode == op.ADD and _only_grows(value, at, depth)
    ):
        return is_non_zero(operands[1], at, depth) or is_non_zero(operands[0], at, depth)
    return opcode == op.SMAX and operands[1].opcode == op.INT and operands[1].number > 0


def _only_grows(add: Value, at: Instruction, depth: int) -> bool:
    if add.flags & fl.NUW:
        return True
    left, right = add.operands[0], add.operands[1]
    return known_bits(right, at, depth)[0] < 0 and known_bits(left, at, depth)[0] < 0


def _gep_is_non_null(gep: Value, at: Instruction, depth: int) -> bool:
    if not gep.flags & fl.NUW and (
        not gep.flags & fl.INBOUNDS or null_is_valid(gep, at.block.function)
    ):
        return False
    if has_constant_indices(gep):
        return constant_offset(gep) != 0 or is_non_zero(gep.operands[0], at, depth)
    if is_non_zero(gep.operands[0], at, depth):
        return True
    return any(scale > 0 and is_non_zero(index, at, depth) for index, scale in scaled_indices(gep))


def _arm_is_non_zero(select: Value, index: int, at: Instruction, depth: int) -> bool:
    arm = select.operands[index]
    return _excludes_zero(select.operands[0], index == 1, arm) or is_non_zero(arm, at, depth)


def _phi_is_non_zero(phi: Instruction, depth: int) -> bool:
    if _is_growing_recurrence(phi):
        return True
    for index, incoming in enumerate(phi.operands):
        branch = phi.blocks[index].terminator()
        if incoming is phi or _edge_excludes_zero(branch, phi.block, incoming):
            continue
        if not is_non_zero(incoming, branch, min(depth, 1)):
            return False
    return True


def _is_growing_recurrence(phi: Instruction) -> bool:
    index = recurrence_index(phi)
    if index < 0:
        return False
    step, start = phi.operands[index], phi.operands[1 - index]
    if start.opcode != op.INT or start.number == 0 or step.operands[0] is not phi or not step.flags:
        return False
    stride = step.operands[1]
    if step.opcode == op.ADD:
        same_sign = stride.opcode == op.INT and (stride.number < 0) == (start.number < 0)
        return step.flags & fl.NUW != 0 or same_sign
    return op.is_shift(step.opcode) or (step.opcode == op.MUL and stride.number != 0)


def _edge_excludes_zero(branch: Instruction, target: Block, value: Value) -> bool:
    return is_fork(branch) and _excludes_zero(branch.operands[0], branch.blocks[0] is target, value)


def _excludes_zero(condition: Value, holds: bool, value: Value) -> bool:
    """Whether this outcome of `condition` is impossible when `value` is zero."""
    if condition.opcode != op.ICMP:
        return False
    predicate = condition.predicate if holds else pr.inverse(condition.predicate)
    left, right = condition.operands[0], condition.operands[1]
    if right is value:
        left, right, predicate = right, left, pr.swapped(predicate)
    if left is not value:
        return False
    if predicate == pr.UGT:
        return True
    return (is_zero(right) or right.opcode == op.INT) and not pr.holds(predicate, 0, right.number)


def _by_earlier_use(value: Value, at: Instruction) -> bool:
    """Whether the program would have gone wrong or elsewhere by now, were `value` zero."""
    if value.uses > _MAX_USERS:
        return any(
            _rules_out_zero(user, value, at) for user in islice(reversed(value.users), _MAX_USERS)
        )
    if value.uses == 1 and value.recent_user is at:
        return False
    for user in value.users:
        if user is not at and user.opcode != op.GETELEMENTPTR and _rules_out_zero(user, value, at):
            return True
    return False


def _rules_out_zero(user: Instruction, value: Value, at: Instruction) -> bool:
    if user is at or not block_dominates(user.block, at.block):
        return False
    if user.opcode == op.ICMP:
        return _guards(user, value, at)
    return _needs_non_zero(user, value) and runs_before(user, at)


def _needs_non_zero(user: Instruction, value: Value) -> bool:
    opcode = user.opcode
    if opcode == op.LOAD or (opcode == op.STORE and user.operands[1] is value):
        return not user.flags & fl.VOLATILE and not null_is_valid(value, user.block.function)
    call = user.call
    if call is None or value.type.kind != types.POINTER:
        return op.is_division(opcode) and user.operands[1] is value
    for index in range(len(call.arguments)):
        if user.operands[index] is value:
            stated, declared = call.arguments[index], call.declared(index)
            if (stated.nonnull or declared.nonnull) and (stated.noundef or declared.noundef):
                return True
            if stated.dereferenceable or declared.dereferenceable:
                return not null_is_valid(value, user.block.function)
    return False


def _guards(compare: Instruction, value: Value, at: Instruction) -> bool:
    holds = _excludes_zero(compare, True, value)
    if not holds and not _excludes_zero(compare, False, value):
        return False
    return _decides_path(compare, holds, at, _MAX_USERS)


def _decides_path(condition: Value, holds: bool, at: Instruction, depth: int) -> bool:
    if condition.uses > _MAX_USERS:
        return False
    for user in condition.users:
        if user.opcode == op.BR:
            if edge_dominates(user.block, user.blocks[0 if holds else 1], at.block):
                return True
        elif holds and is_logical_and(user):
            if depth > 0 and _decides_path(user, True, at, depth // 2):
                return True
        elif holds and user.intrinsic() == "assume" and assume_applies(user, at):
            return user.operands[0] is condition
    return False


def has_single_bit(value: Value, at: Instruction, depth: int) -> bool:
    """Whether `value` is known to be a power of two or zero."""
    opcode, operands = value.opcode, value.operands
    if opcode == op.INT:
        return value.number == 0 or is_power_of_two(value.number, value.type.width)
    if depth <= 0:
        return False
    if opcode in (op.SHL, op.LSHR, op.ZEXT, op.TRUNC):
        return has_single_bit(operands[0], at, depth - 1)
    if opcode == op.AND:
        return any(has_single_bit(operand, at, depth - 1) for operand in operands)
    if opcode == op.SELECT or op.is_min_max(opcode):
        return all(has_single_bit(operand, at, depth - 1) for operand in operands[-2:])
    return value.type.width == 1
