"""Moves an operation that every path does to below the phi where they meet."""

from combench.combiner.rewriter import Rewriter
from combench.facts import pointers
from combench.facts.aliasing import is_plain
from combench.facts.dominators import is_available_at_entry
from combench.facts.matching import is_extension_of, tests_extended_truth
from combench.facts.retyping import is_worth_retyping
from combench.ir import constants, effects
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value


def sink_operation_below_phi(rewriter: Rewriter, phi: Instruction) -> bool:
    """The operations may differ in one operand, for which a new phi chooses."""
    model = phi.operands[0]
    if not isinstance(model, Instruction) or not _can_sink(model) or len(phi.operands) < 2:
        return False
    parts: list[Instruction] = []
    for incoming in phi.operands:
        if not isinstance(incoming, Instruction) or len(incoming.users) != 1:
            return False
        if not incoming.does_as(model):
            return False
        parts.append(incoming)
    varying = _varying_operands(parts)
    place = phi.block.insertion_point()
    if place is None or len(varying) > 1 or not _pays(phi, parts, varying):
        return False
    operands = model.operands.copy()
    for position, operand in enumerate(operands):
        if position not in varying and not is_available_at_entry(operand, phi.block):
            return False
    for position in varying:
        choices = [part.operands[position] for part in parts]
        if any(choice.type is not choices[0].type for choice in choices):
            return False
        operands[position] = rewriter.phi(phi, choices[0].type, choices)
    rewriter.place = place
    merged = rewriter.copy(model, operands)
    for part in parts:
        merged.flags &= part.flags
        merged.alignment = min(merged.alignment, part.alignment)
        merged.attachments = merged.attachments.shared_with(part.attachments)
    rewriter.set_attachments(merged, merged.attachments)
    return rewriter.supersede(phi, merged)


def _can_sink(model: Instruction) -> bool:
    opcode = model.opcode
    if opcode == op.FNEG or op.is_pure_intrinsic(opcode):
        return False
    return opcode <= op.FCMP or opcode in (op.GETELEMENTPTR, op.LOAD, op.EXTRACTVALUE)


def _varying_operands(parts: list[Instruction]) -> list[int]:
    return [
        position
        for position, operand in enumerate(parts[0].operands)
        if any(part.operands[position] is not operand for part in parts)
    ]


def _pays(phi: Instruction, parts: list[Instruction], varying: list[int]) -> bool:
    model = parts[0]
    if model.opcode == op.LOAD:
        return all(
            part.block is phi.blocks[index] and _is_worth_delaying(part)
            for index, part in enumerate(parts)
        )
    if op.TRUNC <= model.opcode <= op.SEXT:
        return is_worth_retyping(phi.type, model.operands[0].type)
    if model.opcode == op.GETELEMENTPTR:
        # A constant index is cheaper than any phi, and a stack slot's address costs nothing.
        if all(_is_stack_slot(part) for part in parts):
            return False
        return not any(
            position > 0 and part.operands[position].is_constant()
            for position in varying
            for part in parts
        )
    if model.opcode == op.ICMP and any(tests_extended_truth(p, p.operands[0]) for p in parts):
        return False  # `compare_into_choice` would move it back
    return varying != [1] or not model.operands[1].is_constant()


def _is_stack_slot(pointer: Value) -> bool:
    return (
        pointer.opcode == op.GETELEMENTPTR
        and pointer.operands[0].opcode == op.ALLOCA
        and pointers.has_constant_indices(pointer)
    )


def _is_worth_delaying(load: Instruction) -> bool:
    """It must read the same at the end of its block, and not hide a slot that could be a value."""
    pointer = load.operands[0]
    if not is_plain(load) or _is_stack_slot(pointer) or "swifterror" in pointer.promises.names:
        return False
    if pointer.flags & fl.SWIFTERROR:
        return False
    if pointer.opcode == op.ALLOCA and all(
        user.opcode == op.LOAD or (user.opcode == op.STORE and user.operands[1] is pointer)
        for user in pointer.users
    ):
        return False
    later = load.next
    while later is not None and not later.effects & effects.WRITES:
        later = later.next
    return later is None


def narrow_phi(rewriter: Rewriter, phi: Instruction) -> bool:
    """Chooses between several extended values and small constants before extending."""
    extensions = [incoming for incoming in phi.operands if incoming.opcode == op.ZEXT]
    place = phi.block.insertion_point()
    if not 2 <= len(extensions) < len(phi.operands) or place is None:
        return False
    type = extensions[0].operands[0].type
    narrow: list[Value] = []
    for incoming in phi.operands:
        if incoming.opcode == op.ZEXT:
            if incoming.operands[0].type is not type or len(incoming.users) != 1:
                return False
            narrow.append(incoming.operands[0])
        elif incoming.opcode == op.INT and is_extension_of(incoming, op.ZEXT, type.width):
            narrow.append(constants.integer(type, incoming.number))
        else:
            return False
    chosen = rewriter.phi(phi, type, narrow)
    rewriter.place = place
    return rewriter.supersede(phi, rewriter.build(op.ZEXT, phi.type, [chosen]))
