"""Prints functions as text that LLVM reads.

Values keep the names they came with, so that diffs stay small and `blockaddress` stays right.
LLVM allows gaps in the numbering, and declares an intrinsic that it meets undeclared.
"""

import re
from typing import Final

from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir import types
from combench.ir.shapes import BLOCK_HOLE, OPERAND_HOLE
from combench.ir.symbols import CallSite
from combench.ir.types import Type
from combench.ir.values import Block, DebugRecord, Function, Instruction, Value

_GIVEN_NAME: Final = re.compile(r"%t\.(\d+)")


def print_function(function: Function) -> str:
    name_values(function)
    lines = [function.header]
    for block in function.blocks:
        if block is not function.blocks[0]:
            lines.append(f"\n{block.name[1:]}:")
        elif not block.name[1:].isdigit():
            lines.append(f"{block.name[1:]}:")
        for instruction in block.instructions():
            if instruction.records is not None:
                lines += [_debug_record(record) for record in instruction.records]
            attached = instruction.location + instruction.attachments.text
            lines.append(f"  {print_instruction(instruction)}{attached}")
    lines.append("}")
    return "\n".join(lines)


def name_values(function: Function) -> None:
    for instruction in function.instructions():
        _name(instruction)


def _name(value: Value) -> str:
    """The text of `value`. A result that has no name yet gets one that is free."""
    if not value.text and isinstance(value, Instruction) and value.type.text != "void":
        function = value.block.function
        if function.names_given == 0:
            function.names_given = _highest_given_name(function)
        function.names_given += 1
        value.text = f"%t.{function.names_given}"
    return value.text


def _highest_given_name(function: Function) -> int:
    names = [value.text for value in [*function.arguments, *function.instructions()]]
    names += [block.name for block in function.blocks]
    matches = [_GIVEN_NAME.fullmatch(name) for name in names if name.startswith("%t.")]
    return max([int(match[1]) for match in matches if match], default=0)


def print_instruction(instruction: Instruction) -> str:
    """One instruction, without its metadata."""
    name = _name(instruction)
    return f"{name} = {_body(instruction)}" if name else _body(instruction)


def _typed(value: Value) -> str:
    return f"{value.type.text} {_name(value)}"


def _listed(values: list[Value]) -> str:
    return ", ".join([_typed(value) for value in values])


def _body(instruction: Instruction) -> str:
    opcode, operands = instruction.opcode, instruction.operands
    if instruction.call is not None:
        return _call(instruction, instruction.call)
    if op.is_pure_intrinsic(opcode):
        callee = f"llvm.{op.NAMES[opcode].replace('_', '.')}.{mangled(instruction.type)}"
        result = f"{instruction.promises.text} {instruction.type.text}".lstrip()
        return f"call {result} @{callee}({_listed(operands)})"
    if op.EXTRACTVALUE <= opcode <= op.OPAQUE or opcode == op.OPAQUE_TERMINATOR:
        return _fill_blocks(_fill_operands(instruction.detail, operands), instruction.blocks)
    keyword = op.NAMES[op.SELECT if opcode == op.VECTOR_SELECT else opcode]
    return f"{keyword}{fl.keywords(instruction.flags)} {_arguments(instruction)}".rstrip()


def _arguments(instruction: Instruction) -> str:
    opcode, operands, type = instruction.opcode, instruction.operands, instruction.type.text
    if op.is_binary(opcode):
        return f"{_typed(operands[0])}, {_name(operands[1])}"
    if op.is_compare(opcode):
        code = instruction.predicate
        predicate = pr.INTEGER_NAMES[code] if opcode == op.ICMP else pr.FLOAT_NAMES[code]
        return f"{predicate} {_typed(operands[0])}, {_name(operands[1])}"
    if op.is_cast(opcode):
        return f"{_typed(operands[0])} to {type}"
    if opcode in (op.LOAD, op.STORE):
        access = f"{_listed(operands)}{instruction.detail}, align {instruction.alignment}"
        return f"{type}, {access}" if opcode == op.LOAD else access
    if opcode == op.GETELEMENTPTR:
        return f"{instruction.source_type.text}, {_listed(operands)}"
    if opcode == op.ALLOCA:
        return _alloca(instruction)
    if opcode == op.PHI:
        pairs = zip(operands, instruction.blocks, strict=True)
        return f"{type} " + ", ".join([f"[ {_name(v)}, {block.name} ]" for v, block in pairs])
    if opcode == op.SWITCH:
        return _switch(instruction)
    if opcode == op.RET and not operands:
        return "void"
    labels = [f"label {block.name}" for block in instruction.blocks]
    return ", ".join([_typed(operand) for operand in operands] + labels)


def _alloca(alloca: Instruction) -> str:
    count = _typed(alloca.operands[0])
    text = alloca.source_type.text + ("" if count == "i32 1" else f", {count}")
    space = alloca.type.address_space
    return f"{text}, align {alloca.alignment}" + (f", addrspace({space})" if space else "")


def _switch(switch: Instruction) -> str:
    pairs = zip(switch.operands, switch.blocks, strict=True)
    head, *cases = [f"{_typed(value)}, label {block.name}" for value, block in pairs]
    return f"{head} [\n" + "".join([f"    {case}\n" for case in cases]) + "  ]"


def _call(instruction: Instruction, call: CallSite) -> str:
    operands = instruction.operands
    arguments = [
        _argument(operands[index], attributes.text)
        for index, attributes in enumerate(call.arguments)
    ]
    if call.forwards_varargs:
        arguments.append("...")
    callee = "@" + call.name if op.is_pure_intrinsic(instruction.opcode) else _name(operands[-1])
    text = f"{call.head} {callee}({', '.join(arguments)})"
    if call.attributes:
        text += " " + call.attributes
    if call.bundles:
        start = len(call.arguments)
        bundles: list[str] = []
        for tag, count in call.bundles:
            bundles.append(f"{tag}({_listed(operands[start : start + count])})")
            start += count
        text += f" [ {', '.join(bundles)} ]"
    return _fill_blocks(text + instruction.detail, instruction.blocks)


def _argument(value: Value, attributes: str) -> str:
    if attributes == "metadata":
        return f"metadata {_typed(value)}"
    return f"{value.type.text} {attributes} {_name(value)}" if attributes else _typed(value)


def _fill_operands(template: str, operands: list[Value]) -> str:
    return _interleaved(template.split(OPERAND_HOLE), [_name(operand) for operand in operands])


def _fill_blocks(template: str, blocks: list[Block]) -> str:
    return _interleaved(template.split(BLOCK_HOLE), [block.name for block in blocks])


def _interleaved(pieces: list[str], fillers: list[str]) -> str:
    return pieces[0] + "".join([text + pieces[index + 1] for index, text in enumerate(fillers)])


def _debug_record(record: DebugRecord) -> str:
    return _interleaved(record.pieces, [_surviving(operand) for operand in record.operands])


def _surviving(value: Value) -> str:
    while isinstance(value, Instruction) and value.erased:
        if value.replacement is None:
            return "poison"
        value = value.replacement
    return _name(value)


def mangled(type: Type) -> str:
    """An integer, pointer or vector type as it stands in an intrinsic's name."""
    if type.kind == types.VECTOR:
        return f"{'nx' if type.scalable else ''}v{type.count}{mangled(type.members[0])}"
    return f"p{type.address_space}" if type.kind == types.POINTER else type.text
