"""Gets the `not` of a value without an instruction for it, by changing its operands or users."""

from combench.combiner.rewriter import Rewriter
from combench.facts.matching import is_logical, is_logical_and, is_not, second_truth
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value

_OPPOSITE = {op.SMIN: op.SMAX, op.SMAX: op.SMIN, op.UMIN: op.UMAX, op.UMAX: op.UMIN}


def inverse_predicate(compare: Value) -> int:
    if compare.opcode == op.FCMP:
        return pr.float_inverse(compare.predicate)
    return pr.inverse(compare.predicate)


def is_free_to_invert(value: Value, is_expendable: bool, depth: int) -> bool:
    """`is_expendable` says that no use of `value` itself will remain."""
    opcode, operands = value.opcode, value.operands
    if opcode == op.INT or is_not(value):
        return True
    if not is_expendable or depth <= 0:
        return False
    if op.is_compare(opcode):
        return True
    if opcode in (op.ADD, op.XOR):
        return _is_free(operands[1], depth) or _is_free(operands[0], depth)
    if opcode in (op.SUB, op.ASHR, op.SEXT, op.TRUNC):
        return _is_free(operands[0], depth)
    if opcode in (op.AND, op.OR) or op.is_min_max(opcode):
        return _is_free(operands[0], depth) and _is_free(operands[1], depth)
    if is_logical(value):
        return _is_free(operands[0], depth) and _is_free(second_truth(value), depth)
    if opcode == op.SELECT:
        return _is_free(operands[1], depth) and _is_free(operands[2], depth)
    return opcode == op.PHI and all(
        operand.opcode == op.INT or (is_not(operand) and operand.operands[0] is not value)
        for operand in operands
    )


def _is_free(operand: Value, depth: int) -> bool:
    return is_free_to_invert(operand, operand.uses == 1, depth - 1)


def inverted(rewriter: Rewriter, value: Value, depth: int) -> Value:
    """The `not` of a value that is free to invert at this depth."""
    opcode, operands, type = value.opcode, value.operands, value.type
    if opcode == op.INT:
        return constants.integer(type, ~value.number)
    if is_not(value):
        return operands[0]
    if op.is_compare(opcode):
        flags = value.flags if opcode == op.FCMP else 0
        return rewriter.build(opcode, type, operands.copy(), flags, inverse_predicate(value))
    if isinstance(value, Instruction) and opcode == op.PHI:
        return rewriter.phi(value, type, [inverted(rewriter, operand, 0) for operand in operands])
    if opcode in (op.ADD, op.XOR):
        free = 1 if _is_free(operands[1], depth) else 0
        flipped = inverted(rewriter, operands[free], depth - 1)
        return rewriter.binary(op.SUB if opcode == op.ADD else op.XOR, flipped, operands[1 - free])
    if opcode == op.SELECT and not is_logical(value):
        arms = [inverted(rewriter, arm, depth - 1) for arm in operands[1:]]
        return rewriter.build(opcode, type, [operands[0], *arms])
    first = inverted(rewriter, operands[0], depth - 1)
    if opcode in (op.SUB, op.ASHR, op.SEXT, op.TRUNC):
        return rewriter.build(op.ADD if opcode == op.SUB else opcode, type, [first, *operands[1:]])
    if opcode == op.SELECT:
        was_and = is_logical_and(value)
        second = inverted(rewriter, second_truth(value), depth - 1)
        decided = constants.boolean(type, was_and)
        return rewriter.build(
            opcode, type, [first, decided, second] if was_and else [first, second, decided]
        )
    dual = _OPPOSITE.get(opcode, op.OR if opcode == op.AND else op.AND)
    return rewriter.binary(dual, first, inverted(rewriter, operands[1], depth - 1))


def users_absorb_inversion(value: Value, ignored: Instruction | None = None) -> bool:
    """Whether each user can be turned round for free: a branch, a select or a `not`."""
    for user in value.users:
        if user is ignored or user.opcode == op.BR or is_not(user):
            continue
        if user.opcode not in (op.SELECT, op.VECTOR_SELECT) or is_logical(user):
            return False
        if user.operands[1] is value or user.operands[2] is value:
            return False
    return True


def invert_users(rewriter: Rewriter, value: Value, ignored: Instruction | None = None) -> None:
    """Make up for `value` having become its own opposite."""
    for user in value.newest_users():
        if user is ignored:
            continue
        if user.opcode == op.XOR:
            rewriter.replace(user, value)
            rewriter.worklist.push(user)
        else:
            rewriter.swap_ways(user)
