"""Which calls are those of the C and C++ libraries, whose meaning is known."""

from typing import Final

from combench.ir import opcodes as op
from combench.ir import types
from combench.ir.integers import is_power_of_two
from combench.ir.values import Instruction, Value

_NEW: Final = ("_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t")
_DELETE: Final = ("_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm")


def library_name(instruction: Instruction) -> str:
    """The callee's name, if the compiler may assume that it is the library's function."""
    call = instruction.call
    if call is None or call.callee is None or call.intrinsic or call.bundles:
        return ""
    if "internal" in call.callee.keywords or "private" in call.callee.keywords:
        return ""
    if call.has("nobuiltin") and not call.has("builtin"):
        return ""
    caller = instruction.block.function.behaviour.names
    return "" if '"no-builtins"' in caller or f'"no-builtin-{call.name}"' in caller else call.name


def _allocation_kinds(instruction: Instruction) -> list[str]:
    call = instruction.call
    if call is None:
        return []
    stated = call.behaviour.names.get("allockind") or call.callee_behaviour().names.get("allockind")
    return stated.strip('"').split(",") if stated else []


def allocates(instruction: Instruction) -> bool:
    """Whether a call does nothing but allocate, so that it may go if the memory is not used."""
    call = instruction.call
    if call is None or not call.may_manage_memory or instruction.type.kind != types.POINTER:
        return False
    return "alloc" in _allocation_kinds(instruction) or library_name(instruction) in _NEW


def may_have_to_fail(allocation: Instruction) -> bool:
    """`aligned_alloc` gives null unless its size is a multiple of a valid alignment."""
    call = allocation.call
    if call is None or call.name != "aligned_alloc" or len(call.arguments) != 2:
        return False
    alignment, size = allocation.operands[0], allocation.operands[1]
    if alignment.opcode != op.INT or size.opcode != op.INT:
        return True
    is_valid = is_power_of_two(alignment.number, alignment.type.width)
    return not is_valid or size.number % alignment.number != 0


def freed_pointer(instruction: Instruction) -> Value | None:
    call = instruction.call
    if call is None or not call.may_manage_memory or not call.arguments:
        return None
    if "free" in _allocation_kinds(instruction):
        return instruction.operands[0] if call.argument_has(0, "allocptr") else None
    return instruction.operands[0] if library_name(instruction) in _DELETE else None
