"""Reads a module and runs its functions."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from behaviour.oracle import syntax
from behaviour.oracle.arithmetic import POISON, UndecidedError, UndefinedBehaviourError
from behaviour.oracle.calls import compile_call, promised, take_attributes
from behaviour.oracle.instructions import (
    compile_instruction,
    filled,
    operand,
    take_flags,
    typed_operand,
    with_float_flags,
)
from behaviour.oracle.memory import UNWRITTEN, Memory, address_of
from behaviour.oracle.syntax import UnsupportedError, split, typed

# Pointer arguments point into this, and what it holds at the end is part of the outcome.
BUFFER = address_of("buffer")
BUFFER_CONTENT = bytes((index * 73 + 5) % 256 if index % 16 < 12 else 0 for index in range(96))

MAX_BLOCKS_RUN = 300
MAX_CALL_DEPTH = 8
MAX_CHOICE_WIDTH = 4

_DEFINITION = re.compile(r"^define [^@\n]*(@[-\w.$]+)\(.*\n(?:.*\n)*?}", re.MULTILINE)
_PLAIN_DECLARATION = re.compile(r"^declare [^@(\n]*(@[\w.]+)\([^()\n]*\)$", re.MULTILINE)
_GLOBAL = re.compile(r"^(@[\w.]+) = (?:[a-z_]+ )*?(global|constant) (.*)$", re.MULTILINE)


class Module:
    def __init__(self, text):
        # Nothing unwinds here, so to promise that changes nothing.
        for group in re.findall(r"^attributes (#\d+) = { nounwind }$", text, re.MULTILINE):
            text = re.sub(rf"(?<=\)) {group}\b", " nounwind", text)
        self.bodies = {match[1]: match[0] for match in _DEFINITION.finditer(text)}
        self.plain_declarations = set(_PLAIN_DECLARATION.findall(text))
        self.globals = {name: (kind, rest) for name, kind, rest in _GLOBAL.findall(text)}
        self.nodes = dict(re.findall(r"^(!\d+) = !{(.*)}$", text, re.MULTILINE))
        self._functions = {}

    def function(self, name):
        if name not in self._functions:
            self._functions[name] = Function(self, self.bodies[name])
        return self._functions[name]


@dataclass
class Block:
    phis: list = field(default_factory=list)
    steps: list = field(default_factory=list)
    leave: object = None  # gives the next block's name, or None after a return


class Function:
    def __init__(self, module, text):
        self._module = module
        header, *lines = re.sub(r"\n    (?=i)|\n  (?=])", " ", text).split("\n")[:-1]
        self._read_header(header)
        numbered = sum(name[1:].isdigit() for name in self.parameters)
        self.entry = f"%{numbered if lines[0].startswith(' ') else lines[0].partition(':')[0]}"
        self.blocks = {self.entry: (block := Block())}
        for line in lines:
            if line.startswith("  "):
                self._read_instruction(block, line.strip())
            elif line:
                block = self.blocks.setdefault(f"%{line.partition(':')[0]}", Block())

    def _read_header(self, header):
        self._result_attributes, rest = take_attributes(header.removeprefix("define "))
        self.type, rest = typed(rest)
        _, inside, after = syntax.bracketed(rest)
        if after not in (" {", " nounwind {"):
            raise UnsupportedError(header)
        self.parameters, self.on_entry = {}, []
        for part in split(inside):
            type, rest = typed(part)
            attributes, name = take_attributes(rest)
            if not name.startswith("%"):
                raise UnsupportedError(part)
            self.parameters[name] = type
            if attributes:
                self.on_entry.append((name, promised(attributes, type, operand(type, name))))

    def _read_instruction(self, block, line):
        name, text = line.split(" = ", 1) if line.startswith("%") else ("", line)
        text, *attached = re.sub(r"^(tail|notail) ", "", text).split(", !")
        keyword, _, rest = text.partition(" ")
        if keyword == "phi":
            block.phis.append((name, _phi(rest)))
        elif keyword in ("br", "switch"):
            block.leave = _branch(rest)
        elif keyword == "ret":
            result = operand("i1", "false") if rest == "void" else typed_operand(rest)[1]
            block.steps.append(("result", promised(self._result_attributes, self.type, result)))
        elif keyword == "alloca":
            block.steps.append((name, _alloca(name, rest)))
        else:
            is_call = keyword == "call"
            step = compile_call(rest, self._module) if is_call else compile_instruction(text)
            if attributes := self._as_attributes(attached):
                step = promised(attributes, typed(take_flags(rest)[1])[0], step)
            block.steps.append((name, step))

    def _as_attributes(self, attached):
        attributes = []
        for kind, node in (each.split(" ", 1) for each in attached):
            if kind == "range":
                attributes.append(f"range({self._module.nodes[node]})")
            elif kind in ("nonnull", "noundef"):
                attributes.append(kind)
            elif kind not in ("prof", "unpredictable"):
                raise UnsupportedError(kind)
        return attributes


def _phi(text):
    flags, text = take_flags(text)
    type, rest = typed(text)
    pairs = [split(pair[1:-1]) for pair in split(rest)]
    return {source: with_float_flags(flags, type, operand(type, each)) for each, source in pairs}


def _branch(text):
    if text.startswith("label "):
        return lambda frame: text[6:]
    type, condition = typed_operand(split(text)[0])
    default = re.search(r"label (\S+?)(?: \[|$)", text)[1]
    cases = re.findall(r" i\d+ (\S+), label (\S+)", text)
    targets = {operand(type, number)(None): target for number, target in cases}
    if not text.endswith("]"):
        targets = {1: split(text)[1][6:]}

    def leave(frame):
        value = condition(frame)
        if value is POISON:
            raise UndefinedBehaviourError
        return targets.get(value, default)

    return leave


def _alloca(name, text):
    type, *counts, _ = split(text)
    size, count = syntax.size(typed(type)[0]), typed_operand(counts[0] if counts else "i8 1")[1]

    def allocate(frame):
        number = count(frame)
        if number is POISON or number * size > 4096 or name in frame.values:
            raise UndecidedError
        return frame.run.memory.allocate(f"{name} {frame.depth}", [UNWRITTEN] * (number * size))

    return allocate


class Outcome(NamedTuple):
    result: object
    events: tuple
    buffer: tuple
    globals: dict


class Frame(NamedTuple):
    run: "Run"
    values: dict
    depth: int


class Run:
    """One run. Where LLVM leaves a value open, it takes the next of `choices`, or else zero."""

    def __init__(self, module, choices=(), watch=None):
        self.memory = Memory()
        self.choices = list(choices)
        self.options = []  # how many there were at each choice
        self.is_exhaustive = True
        self._module, self._watch = module, watch
        self._events, self._globals = [], {}
        self._blocks_run = self._depth = 0

    def outcome(self, name, arguments):
        self.memory.allocate("buffer", BUFFER_CONTENT)
        result = self.call(name, arguments)
        contents = {name: self.memory.content(name) for name in self._globals}
        changed = {name: now for name, now in contents.items() if now != self._globals[name]}
        return Outcome(result, tuple(self._events), self.memory.content("buffer"), changed)

    def choose(self, type):
        is_small = syntax.width(type) <= MAX_CHOICE_WIDTH
        self.is_exhaustive &= is_small
        self.options.append(1 << syntax.width(type) if is_small else 2)
        if len(self.choices) < len(self.options):
            self.choices.append(0)
        choice = self.choices[len(self.options) - 1]
        if type in ("float", "double"):
            return float(choice)
        return choice if is_small else -choice % (1 << syntax.width(type))

    def observe(self, name, values):
        self._events.append((name, tuple(values), self.memory.content("buffer")))

    def answer(self, type):
        """What a function that is only declared gives."""
        number = len(self._events) * 0x9E3779B97F4A7C15 >> 5
        fixed = {"ptr": BUFFER, "float": 1.5, "double": 1.5}
        return filled(type, lambda each: fixed.get(each, number % (1 << syntax.width(each))))

    def global_address(self, name):
        if name not in self._globals:
            if name not in self._module.globals:
                raise UndecidedError
            kind, rest = self._module.globals[name]
            type, initializer = typed(split(rest)[0])
            address = self.memory.allocate(name, [UNWRITTEN] * syntax.size(type))
            self._globals[name] = None
            if initializer:
                self.memory.store(type, operand(type, initializer)(Frame(self, {}, 0)), address, 1)
            if kind == "constant":
                self.memory.protect(address)
            self._globals[name] = self.memory.content(name)
        return address_of(name)

    def call(self, name, arguments):
        function = self._module.function(name)
        if self._depth == MAX_CALL_DEPTH or len(arguments) != len(function.parameters):
            raise UndecidedError
        self._depth += 1
        frame = Frame(self, dict(zip(function.parameters, arguments, strict=True)), self._depth)
        for parameter, check in function.on_entry:
            frame.values[parameter] = check(frame)
        source, label = None, function.entry
        while label is not None:
            source, label = label, self._run_block(function.blocks[label], source, frame)
        self._depth -= 1
        return frame.values["result"]

    def _run_block(self, block, source, frame):
        self._blocks_run += 1
        if self._blocks_run > MAX_BLOCKS_RUN:
            raise UndecidedError
        values = frame.values
        values.update([(name, incoming[source](frame)) for name, incoming in block.phis])
        for name, step in block.steps:
            values[name] = step(frame)
            if self._watch and frame.depth == 1:
                self._watch(name, values)
        return block.leave and block.leave(frame)
