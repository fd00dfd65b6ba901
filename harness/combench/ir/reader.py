"""Reads function bodies from LLVM's printed text."""

import re
from collections import deque
from typing import Final

from combench.errors import InputError
from combench.ir import opcodes as op
from combench.ir.cursor import NAME
from combench.ir.module import Definition, Module
from combench.ir.shapes import Shape, shape_block
from combench.ir.values import Block, DebugRecord, Function, Instruction, Value

# Strings are matched so that a `%` inside one is passed over; so is another function's block.
_LOCAL: Final = re.compile(rf'(%{NAME}|"[^"]*")')
_LOCAL_OR_ADDRESS: Final = re.compile(rf'(%{NAME}|"[^"]*"|blockaddress\(@{NAME}, %{NAME}\))')
_CONTINUATION: Final = re.compile(r"\n(?: {4,}(?=[^# ])|  (?=]))")
_LABEL: Final = re.compile(NAME)
_LOCATION: Final = re.compile(r', !dbg !\d+(?=[^"]*$)')
_FIRST_UNNAMED: Final = re.compile(r"%\d+")


class FunctionReader:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._type_names = module.type_reader.definitions
        self._shapes: dict[str, Shape] = {}
        self._nowhere = shape_block()
        self._function = self._nowhere.function
        self._values: dict[str, Value] = {}
        self._blocks: dict[str, Block] = {}

    def read(self, definition: Definition) -> Function:
        text = self.module.text[definition.start : definition.end]
        lines = _CONTINUATION.sub(" ", text).split("\n")
        self._start(definition, lines[0])
        records: list[tuple[Instruction, list[str]]] = []
        pending: list[str] = []
        block = self._open_block(self._entry_name(lines[1]))
        for line in lines[1 if lines[1].startswith(" ") else 2 : -1]:
            if line.startswith("    #"):
                pending.append(line)
            elif line.startswith(" "):
                instruction = self._instruction(line, block)
                if pending:
                    records.append((instruction, pending))
                    pending = []
            elif line and not line.startswith(";"):
                block = self._open_block(_label(line))
        for instruction, texts in records:
            instruction.records = deque([self._debug_record(text) for text in texts])
        return self._finish()

    def _start(self, definition: Definition, header: str) -> None:
        symbol = self.module.symbol(definition.symbol_name)
        self._function = function = Function(definition.name, header)
        function.behaviour = symbol.behaviour
        function.result = symbol.result
        self._values = {}
        self._blocks = {}
        for index, name in enumerate(self.module.parameter_names(definition.symbol_name)):
            self._values[name] = argument = Value(op.ARGUMENT, symbol.parameter_types[index], name)
            argument.promises = symbol.parameters[index]
            function.arguments.append(argument)

    def _finish(self) -> Function:
        function = self._function
        if len(function.blocks) != len(self._blocks) or any(
            block.last is None for block in function.blocks
        ):
            raise InputError(f"this is not LLVM's printed text: @{function.name} lacks a block")
        for block in function.blocks:
            for successor in block.terminator().blocks:
                successor.predecessors.append(block)
        return function

    def _entry_name(self, first_line: str) -> str:
        if not first_line.startswith(" "):
            return _label(first_line)
        unnamed = [name for name in self._values if _FIRST_UNNAMED.fullmatch(name)]
        return f"%{len(unnamed)}"

    def _open_block(self, name: str) -> Block:
        block = self._block(name)
        self._function.blocks.append(block)
        return block

    def _block(self, name: str) -> Block:
        block = self._blocks.get(name)
        if block is None:
            self._blocks[name] = block = Block(self._function, name)
        return block

    def _instruction(self, line: str, block: Block) -> Instruction:
        location = ""
        if ", !dbg !" in line and (found := _LOCATION.search(line)) is not None:
            location = found.group()
            line = line[: found.start()] + line[found.end() :]
        pieces: list[str] = (_LOCAL_OR_ADDRESS if "blockaddress(" in line else _LOCAL).split(line)
        result = ""
        if pieces[0] == "  ":
            result = pieces[1]
            pieces = pieces[2:]
            pieces[0] = pieces[0][len(" = ") :]
        else:
            pieces[0] = pieces[0][len("  ") :]
        names: list[str] = []
        for index in range(1, len(pieces), 2):
            name = pieces[index]
            if name.startswith("%") and name not in self._type_names:
                names.append(name)
                pieces[index] = "%"
        instruction = self._instantiate(self._shape("".join(pieces)), names, block)
        instruction.location = location
        block.append(instruction)
        if result:
            instruction.text = result
            placeholder = self._values.get(result)
            if placeholder is not None:
                placeholder.replace_uses_with(instruction)
            self._values[result] = instruction
        return instruction

    def _shape(self, text: str) -> Shape:
        shape = self._shapes.get(text)
        if shape is None:
            self._shapes[text] = shape = Shape(self.module, text, self._nowhere)
        return shape

    def _instantiate(self, shape: Shape, names: list[str], block: Block) -> Instruction:
        model = shape.model
        operands = [self._resolve(operand, names) for operand in model.operands]
        instruction = Instruction(model.opcode, model.type, operands, block)
        instruction.copy_details(model)
        if shape.targets:
            instruction.blocks = [
                self._block(target.text or names[target.number]) for target in shape.targets
            ]
        return instruction

    def _resolve(self, operand: Value, names: list[str]) -> Value:
        if operand.opcode != op.PLACEHOLDER:
            return operand
        name = operand.text or names[operand.number]
        value = self._values.get(name)
        if value is None:
            self._values[name] = value = Value(op.PLACEHOLDER, operand.type, name)
        return value

    def _debug_record(self, line: str) -> DebugRecord:
        parts: list[str] = _LOCAL_OR_ADDRESS.split(line)
        pieces = [parts[0]]
        operands: list[Value] = []
        for index in range(1, len(parts), 2):
            value = self._values.get(parts[index])
            # A value follows its type and ends an argument, which a type of that name cannot.
            if (
                value is not None
                and parts[index + 1][:1] in (",", ")")
                and pieces[-1].endswith(value.type.text + " ")
            ):
                operands.append(value)
                pieces.append(parts[index + 1])
            else:
                pieces[-1] += parts[index] + parts[index + 1]
        return DebugRecord(pieces, operands)


def _label(line: str) -> str:
    match = _LABEL.match(line)
    if match is None:
        raise InputError(f"this is not LLVM's printed text: expected a label in `{line[:120]}`")
    return "%" + match.group()
