"""Calls of the C library's string functions."""

import re
from typing import Final

from combench.combiner.rewriter import Rewriter
from combench.facts.library import library_name
from combench.facts.non_zero import is_non_zero
from combench.facts.pointers import null_is_valid
from combench.ir import constants, effects, types
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value

# Each function's parameters: `p` for a pointer that it reads or writes through, `n` for their
# length and `i` for another integer.
_SIGNATURES: Final = {
    "strlen": "p",
    "strchr": "pi",
    "strrchr": "pi",
    "strcmp": "pp",
    "strstr": "pp",
    "strncmp": "ppn",
    "memcmp": "ppn",
    "bcmp": "ppn",
    "memchr": "pin",
}
_INTRINSICS: Final = {"memcpy": "ppn", "memmove": "ppn", "memset": "pin"}
_BCMP_BEHAVIOUR: Final = "nofree nounwind willreturn memory(argmem: read)"
_WHOLE_LENGTH: Final = ("memcmp", "bcmp", "memcpy", "memmove", "memset")
# By target triple:
_NO_LIBRARY: Final = re.compile(r"nvptx|amdgcn|r600")
_HAS_BCMP: Final = re.compile(r"\w+-\w+-(linux[\d.]*-(gnu|musl)|freebsd|solaris)")


def library_call(rewriter: Rewriter, instruction: Instruction) -> bool:
    call = instruction.call
    assert call is not None
    if call.intrinsic:
        # A volatile access may go to address zero.
        if call.intrinsic in _INTRINSICS and instruction.operands[3].is_integer(0):
            _note_accesses(rewriter, instruction, call.intrinsic, _INTRINSICS[call.intrinsic])
        return False
    name = call.name
    if name not in _SIGNATURES or not library_name(instruction):
        return False
    if _NO_LIBRARY.match(rewriter.module.triple) or not _has_signature(
        instruction, _SIGNATURES[name]
    ):
        return False
    result: Value | None = None
    width = instruction.operands[0].type.index_width if name == "strlen" else 32
    if instruction.type.width == width and not instruction.effects & effects.STRUCTURAL:
        result = (
            _length(rewriter, instruction)
            if name == "strlen"
            else _order(rewriter, instruction, name)
        )
    if result is not None:
        rewriter.replace(instruction, result)
        return rewriter.erase(instruction)
    _note_accesses(rewriter, instruction, name, _SIGNATURES[name])
    return False


def _has_signature(instruction: Instruction, signature: str) -> bool:
    kinds = [types.POINTER if letter == "p" else types.INTEGER for letter in signature]
    return [operand.type.kind for operand in instruction.operands[:-1]] == kinds


def _note_accesses(rewriter: Rewriter, instruction: Instruction, name: str, signature: str) -> None:
    """A pointer that the function must go through is defined, and has bytes behind it."""
    call, extent = instruction.call, 1
    assert call is not None
    if "n" in signature:
        length = instruction.operands[2]
        # Asked at the function's start, since LLVM takes no account of the path to the call.
        start = instruction.block.function.blocks[0].first or instruction
        if not is_non_zero(length, start, rewriter.depth):
            return
        if name in _WHOLE_LENGTH and length.opcode == op.INT and length.number > 0:
            extent = length.number
    for index, letter in enumerate(signature):
        stated = call.arguments[index]
        if letter != "p" or stated.dereferenceable >= extent:
            continue
        if not null_is_valid(instruction.operands[index], instruction.block.function):
            noted = stated.adding("noundef").adding("nonnull").adding(f"dereferenceable({extent})")
            call = call.with_argument(index, noted)
    if call is not instruction.call:
        rewriter.annotate(instruction, call)


def _string(rewriter: Rewriter, pointer: Value) -> bytes | None:
    """The constant string at `pointer`, without its terminator."""
    content = rewriter.folder.initializers.text_at(pointer) if pointer.is_constant() else None
    return content.partition(b"\0")[0] if content is not None and 0 in content else None


def _first_byte(rewriter: Rewriter, call: Instruction, pointer: Value) -> Value:
    byte = rewriter.load(rewriter.module.types.integer(8), pointer, 1)
    return rewriter.resize(byte, call.type, op.ZEXT)


def _is_only_tested_for_zero(call: Instruction) -> bool:
    return all(
        user.opcode == op.ICMP
        and pr.is_equality(user.predicate)
        and user.operands[1].is_integer(0)
        and not user.flags
        for user in call.users
    )


def _length(rewriter: Rewriter, call: Instruction) -> Value | None:
    text = _string(rewriter, call.operands[0])
    if text is not None:
        return constants.integer(call.type, len(text))
    return _first_byte(rewriter, call, call.operands[0]) if _is_only_tested_for_zero(call) else None


def _order(rewriter: Rewriter, call: Instruction, name: str) -> Value | None:
    if name not in ("strcmp", "strncmp", "memcmp", "bcmp"):
        return None
    left, right = call.operands[0], call.operands[1]
    length = None if name == "strcmp" else call.operands[2]
    if left is right or (length is not None and length.is_integer(0)):
        return constants.zero(call.type)
    if length is None:
        first, second = _string(rewriter, left), _string(rewriter, right)
        if first is not None and second is not None:
            return constants.integer(call.type, int(first > second) - int(first < second))
        return _first_byte(rewriter, call, left) if second == b"" else None
    if length.is_integer(1):
        first_byte = _first_byte(rewriter, call, left)
        return rewriter.binary(op.SUB, first_byte, _first_byte(rewriter, call, right))
    return _as_bcmp(rewriter, call) if name == "memcmp" and _is_only_tested_for_zero(call) else None


def _as_bcmp(rewriter: Rewriter, memcmp: Instruction) -> Value | None:
    """`bcmp` tells only whether the bytes differ, which is cheaper."""
    module, arguments = rewriter.module, memcmp.operands[:-1]
    is_itself = memcmp.block.function.name == "bcmp"
    if not _HAS_BCMP.match(module.triple) or is_itself or arguments[0].type.address_space:
        return None
    if '"no-builtin-bcmp"' in memcmp.block.function.behaviour.names:
        return None
    return rewriter.call("bcmp", memcmp.type, arguments, _BCMP_BEHAVIOUR)
