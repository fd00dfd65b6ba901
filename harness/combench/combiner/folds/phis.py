"""Phis that choose nothing, that nothing needs, or that repeat something else."""

from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.dominators import edge_dominates_edge, is_available_at_entry
from combench.facts.non_zero import is_non_zero
from combench.facts.poison import is_well_defined
from combench.ir import constants, types
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Block, Instruction, Value

_MAX_WEB: Final = 16
_MAX_NEIGHBOURS: Final = 64


def single_valued_phi(rewriter: Rewriter, phi: Instruction) -> bool:
    """A phi, or a web of them, into which only one value flows."""
    only: Value | None = None
    has_undef = has_poison = False
    for incoming in phi.operands:
        if incoming.opcode == op.UNDEF:
            has_undef = True
        elif incoming.opcode == op.POISON:
            has_poison = True
        elif incoming is not phi and incoming is not only:
            if only is not None:
                return _single_valued_web(rewriter, phi)
            only = incoming
    if only is None:
        undefined = constants.undef(phi.type) if has_undef else constants.poison(phi.type)
        return rewriter.replace(phi, undefined)
    if (has_undef or has_poison) and not is_available_at_entry(only, phi.block):
        return False
    # Poison is worse than undef, so it may not stand in for it.
    if has_undef and not is_well_defined(only, phi, rewriter.depth):
        return False
    return rewriter.replace(phi, only)


def _single_valued_web(rewriter: Rewriter, phi: Instruction) -> bool:
    only: Value | None = None
    web: list[Value] = [phi]
    position = 0
    while position < len(web):
        for incoming in web[position].operands:
            if incoming.opcode == op.PHI:
                if incoming not in web:
                    web.append(incoming)
            elif only is None:
                only = incoming
            elif incoming is not only:
                return False
            if len(web) >= _MAX_WEB:
                return False
        position += 1
    return only is not None and rewriter.replace(phi, only)


def unused_phi_cycle(rewriter: Rewriter, phi: Instruction) -> bool:
    """Phis that feed only each other, or a counter that feeds only itself."""
    if phi.uses == 1:
        step = phi.first_user()
        is_pure = step.opcode <= op.FNEG or step.opcode == op.GETELEMENTPTR
        if is_pure and step.uses == 1 and step.first_user() is phi:
            return rewriter.replace(phi, constants.poison(phi.type))
    web = [phi]
    position = 0
    while position < len(web):
        for user in web[position].users:
            if user.opcode != op.PHI or len(web) >= _MAX_WEB:
                return False
            if user not in web:
                web.append(user)
        position += 1
    for member in web:
        rewriter.replace(member, constants.poison(phi.type))
    for member in web:
        rewriter.erase(member)
    return True


def phi_tested_for_zero(rewriter: Rewriter, phi: Instruction) -> bool:
    """If all that matters is whether it is zero, any value that is not can be one constant."""
    if phi.type.kind != types.INTEGER:
        return False
    for user in phi.users:
        if user.opcode != op.ICMP or not pr.is_equality(user.predicate):
            return False
        if not user.operands[1].is_integer(0) or user.flags:
            return False
    stand_in = constants.integer(phi.type, 1)
    for incoming in reversed(phi.operands):
        if incoming.opcode == op.INT and incoming.number:
            stand_in = incoming
    changed = False
    for index, incoming in enumerate(phi.operands):
        at = phi.blocks[index].terminator()
        if incoming is not stand_in and is_non_zero(incoming, at, rewriter.depth):
            changed = rewriter.set_operand(phi, index, stand_in)
    return changed


def duplicate_phi(rewriter: Rewriter, phi: Instruction) -> bool:
    other = phi.block.first
    for _ in range(_MAX_NEIGHBOURS):
        if other is None or other.opcode != op.PHI:
            return False
        if other is not phi and other.type is phi.type and _choose_alike(phi, other):
            return rewriter.replace(phi, other)
        other = other.next
    return False


def _choose_alike(phi: Instruction, other: Instruction) -> bool:
    if phi.flags != other.flags:
        return False
    for index, source in enumerate(phi.blocks):
        position = index if other.blocks[index] is source else other.edges_with(source)[0]
        if other.operands[position] is not phi.operands[index]:
            return False
    return True


def phi_of_branch_condition(rewriter: Rewriter, phi: Instruction) -> bool:
    """A phi of constants that only tells which way a branch or switch above it went."""
    if not all(incoming.opcode == op.INT for incoming in phi.operands):
        return False
    above, place = phi.block.dominator, phi.block.insertion_point()
    if above is None or place is None:
        return False
    choice = above.terminator()
    if choice.opcode not in (op.BR, op.SWITCH) or not choice.operands:
        return False
    condition = choice.operands[0]
    if condition.type is not phi.type:
        return False
    if _retraces(phi, choice, 0):
        return rewriter.replace(phi, condition)
    if not _retraces(phi, choice, -1):
        return False
    rewriter.place = place
    return rewriter.replace(phi, rewriter.with_constant(op.XOR, condition, -1))


def _retraces(phi: Instruction, choice: Instruction, flipped_bits: int) -> bool:
    for index, incoming in enumerate(phi.operands):
        target = _way_for(choice, constants.integer(phi.type, incoming.number ^ flipped_bits))
        if target is None or len(choice.edges_with(target)) > 1:
            return False
        if not edge_dominates_edge(choice.block, target, phi.blocks[index], phi.block):
            return False
    return True


def _way_for(choice: Instruction, value: Value) -> Block | None:
    if choice.opcode == op.BR:
        return choice.blocks[0 if value.number else 1]
    cases = [index for index in choice.positions_of(value) if index > 0]
    return choice.blocks[cases[0]] if cases else None
