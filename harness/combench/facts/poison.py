"""Where poison and undef can arise, and which instructions are safe to run anyway."""

import re
from typing import Final

from combench.facts import pointers
from combench.facts.dominators import runs_before
from combench.ir import effects
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.values import Instruction, Value

_MAX_USERS: Final = 20
_LOOKAHEAD: Final = 32
# In the text of a constant: an undefined part, or an expression other than a splat.
_DOUBTFUL: Final = re.compile(r"undef|poison|(?<!splat )\(")


def can_make_poison(value: Value) -> bool:
    """Whether the result can be poison although no operand is."""
    promises = value.promises
    if value.flags & fl.POISONING or promises.has_range:
        return True
    if op.is_pure_intrinsic(value.opcode) and _qualifies_an_argument(value):
        return True
    return can_make_poison_without_flags(value)


def _qualifies_an_argument(intrinsic: Value) -> bool:
    """A `range` there makes poison, and a `noundef` makes it undefined behaviour."""
    call = intrinsic.call if isinstance(intrinsic, Instruction) else None
    return call is not None and any(argument.text != "" for argument in call.arguments)


def can_make_poison_without_flags(value: Value) -> bool:
    opcode = value.opcode
    if op.is_shift(opcode):
        count = value.operands[1]
        return count.opcode != op.INT or not 0 <= count.number < value.type.width
    if opcode in (op.ABS, op.CTLZ, op.CTTZ):
        return not value.operands[1].is_integer(0)
    if opcode in (op.FPTOUI, op.FPTOSI, op.ADDRSPACECAST):
        return True
    return opcode > op.GETELEMENTPTR and opcode not in (op.EXTRACTVALUE, op.INSERTVALUE)


def is_well_defined(value: Value, at: Instruction, depth: int, allow_poison: bool = False) -> bool:
    """Whether `value` is known to be no undef, and no poison unless that is allowed."""
    opcode = value.opcode
    if value.is_constant():
        if opcode == op.CONSTANT_GEP:
            return allow_poison or _stays_in_its_object(value)
        if opcode == op.OPAQUE_CONSTANT:
            return _DOUBTFUL.search(value.text) is None
        return opcode in (op.INT, op.FLOAT, op.NULL, op.GLOBAL)
    if value.promises.noundef or value.promises.dereferenceable or opcode in (op.FREEZE, op.ALLOCA):
        return True
    if depth <= 0:
        return False
    risky = can_make_poison_without_flags(value) if allow_poison else can_make_poison(value)
    if not risky:
        # A phi is looked through only once, since it may lead back to itself.
        inner = min(depth - 1, 1) if opcode == op.PHI else depth - 1
        if _all_well_defined(value, at, inner, allow_poison):
            return True
    return _was_needed_defined(value, at) or _will_be_needed_defined(value)


def _stays_in_its_object(gep: Value) -> bool:
    base, offset = pointers.base_and_offset(gep)
    return 0 <= offset <= pointers.object_size(base)


def _all_well_defined(value: Value, at: Instruction, depth: int, allow_poison: bool) -> bool:
    for index, operand in enumerate(value.operands):
        if isinstance(value, Instruction) and value.opcode == op.PHI:
            at = value.blocks[index].terminator()
        if not is_well_defined(operand, at, depth, allow_poison):
            return False
    return True


def _was_needed_defined(value: Value, at: Instruction) -> bool:
    """Whether an earlier branch on `value`, or access through it, rules undef and poison out."""
    return value.uses <= _MAX_USERS and any(
        _needs_defined(user, value) and runs_before(user, at) for user in value.users
    )


def _needs_defined(user: Instruction, value: Value) -> bool:
    if user.opcode in (op.BR, op.SWITCH, op.LOAD, op.STORE):
        return user.opcode != op.STORE or user.operands[1] is value
    call = user.call
    return call is not None and any(
        user.operands[index] is value and (stated.noundef or call.declared(index).noundef)
        for index, stated in enumerate(call.arguments)
    )


def _will_be_needed_defined(value: Value) -> bool:
    """Whether the code straight after its definition would go wrong on undef or poison."""
    step = value.next if isinstance(value, Instruction) else None
    for _ in range(_LOOKAHEAD):
        if step is None:
            break
        if value in step.operands and _needs_defined(step, value):
            return True
        step = None if step.effects & (effects.THROWS | effects.DIVERGES) else step.next
    return False


def implies_poison(first: Value, second: Value, at: Instruction, depth: int) -> bool:
    """Whether `second` is poison whenever `first` is."""
    if _reaches(first, second, 2) or is_well_defined(first, at, depth):
        return True
    if isinstance(first, Instruction) and _poison_would_be_fatal(first):
        return True
    if depth <= 0 or first.opcode == op.PHI or can_make_poison(first):
        return False
    inner = min(depth - 1, 1)
    return all(implies_poison(operand, second, at, inner) for operand in first.operands)


def _poison_would_be_fatal(value: Instruction) -> bool:
    """Whether poison would spread from `value` to something that must run and cannot take it."""
    poisoned: list[Value] = [value]
    step = value.next
    for _ in range(_LOOKAHEAD):
        if step is None:
            break
        for operand in step.operands:
            if operand in poisoned:
                if _needs_defined(step, operand):
                    return True
                if _reaches(operand, step, 1):
                    poisoned.append(step)
                    break
        step = None if step.effects & (effects.THROWS | effects.DIVERGES) else step.next
    return False


def _reaches(source: Value, target: Value, depth: int) -> bool:
    if source is target:
        return True
    if depth == 0:
        return False
    if target.opcode in (op.SELECT, op.VECTOR_SELECT):
        return _reaches(source, target.operands[0], depth - 1)
    spreads = target.opcode <= op.FCMP or target.opcode == op.GETELEMENTPTR
    return spreads and any(_reaches(source, operand, depth - 1) for operand in target.operands)


def is_speculatable(instruction: Instruction) -> bool:
    """Whether it is pure, and harmless to run whatever its operands that are not constant."""
    opcode = instruction.opcode
    if op.is_division(opcode):
        divisor = instruction.operands[1]
        return divisor.opcode == op.INT and divisor.number not in (0, -1)
    if op.is_pure_intrinsic(opcode):
        return not instruction.promises.noundef and not _qualifies_an_argument(instruction)
    return opcode <= op.FREEZE or opcode in (op.GETELEMENTPTR, op.EXTRACTVALUE)
