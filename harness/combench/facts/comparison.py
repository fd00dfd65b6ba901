"""Whether a comparison's outcome is known without changing anything."""

from combench.facts import pointers
from combench.facts.bounds import own_range
from combench.facts.conditions import FAILS, HOLDS, UNDECIDED
from combench.facts.implication import compare_in_context, within
from combench.facts.known_bits import known_bits
from combench.facts.matching import is_zero
from combench.facts.non_zero import is_non_zero
from combench.facts.ranges import Range
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir import types
from combench.ir.values import Instruction, Value


def compare_outcome(predicate: int, left: Value, right: Value, at: Instruction, depth: int) -> int:
    """A constant must be on the right."""
    if left is right:
        return _outcome(predicate & pr.EQUAL != 0)
    outcome = UNDECIDED
    if is_zero(right):
        outcome = _against_zero(predicate, left, at, depth)
    if outcome == UNDECIDED and right.opcode == op.INT:
        outcome = _against_constant(predicate, left, right)
    elif outcome == UNDECIDED and left.type.kind == types.POINTER and right.opcode != op.NULL:
        outcome = _of_addresses(predicate, left, right)
    if outcome == UNDECIDED and left.opcode == op.PHI and right.is_constant():
        assert isinstance(left, Instruction)
        outcome = _on_every_edge(predicate, left, right, depth)
    if outcome == UNDECIDED:
        return compare_in_context(predicate, left, right, at, depth)
    return outcome


def _outcome(holds: bool) -> int:
    return HOLDS if holds else FAILS


def _against_zero(predicate: int, value: Value, at: Instruction, depth: int) -> int:
    if not pr.is_signed(predicate):
        if predicate in (pr.ULT, pr.UGE):
            return _outcome(predicate == pr.UGE)
        return _outcome(predicate & pr.GREATER != 0) if is_non_zero(value, at, depth) else UNDECIDED
    if not value.type.width:
        return UNDECIDED
    zeros, ones = known_bits(value, at, depth)
    if ones < 0:
        return _outcome(predicate & pr.LESS != 0)
    if zeros < 0 and (predicate in (pr.SLT, pr.SGE) or is_non_zero(value, at, depth)):
        return _outcome(predicate & pr.GREATER != 0)
    return UNDECIDED


def _against_constant(predicate: int, value: Value, bound: Value) -> int:
    possible = own_range(value)
    if possible is not None:
        return within(possible, predicate, bound)
    type = bound.type
    if pr.is_equality(predicate) or bound.number not in (0, -1, type.signed_min, type.signed_max):
        return UNDECIDED
    return within(Range(0, 1 << type.width, type.width), predicate, bound)


def _of_addresses(predicate: int, left: Value, right: Value) -> int:
    if pr.is_signed(predicate):
        return UNDECIDED
    required = 0 if pr.is_equality(predicate) else fl.INBOUNDS
    left_base, left_offset = pointers.base_and_offset(left, required)
    right_base, right_offset = pointers.base_and_offset(right, required)
    if left_base is right_base:
        return _outcome(pr.holds(pr.as_signed(predicate), left_offset, right_offset))
    # Two globals are the folder's business, and two allocas may share a slot.
    one_is_local = (left_base.opcode == op.ALLOCA) != (right_base.opcode == op.ALLOCA)
    if (
        one_is_local
        and pr.is_equality(predicate)
        and 0 <= left_offset < pointers.object_size(left_base)
        and 0 <= right_offset < pointers.object_size(right_base)
    ):
        return _outcome(predicate == pr.NE)
    return UNDECIDED


def _on_every_edge(predicate: int, phi: Instruction, bound: Value, depth: int) -> int:
    shared = UNDECIDED
    for index, incoming in enumerate(phi.operands):
        if incoming is phi:
            continue
        if incoming.opcode == op.INT and bound.opcode == op.INT:
            outcome = _outcome(pr.holds(predicate, incoming.number, bound.number))
        elif depth > 2:
            at = phi.blocks[index].terminator()
            outcome = compare_outcome(predicate, incoming, bound, at, depth - 2)
        else:
            return UNDECIDED
        if outcome == UNDECIDED or shared not in (UNDECIDED, outcome):
            return UNDECIDED
        shared = outcome
    return shared
