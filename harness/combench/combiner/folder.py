"""The constant folder, which counts and times its calls at each site."""

from time import perf_counter
from typing import Final

from combench.combiner.evaluation import evaluate
from combench.combiner.fields import extracted, inserted
from combench.combiner.initializers import Initializers
from combench.facts import pointers
from combench.ir import constants, effects, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir.module import Module
from combench.ir.shapes import aggregate_indices
from combench.ir.types import Type
from combench.ir.values import Instruction, Value

_EXPRESSIONS: Final = (op.CONSTANT_GEP, op.CONSTANT_CAST)


class Site:
    def __init__(self) -> None:
        self.calls = 0
        self.seconds = 0.0

    def add_call(self, started: float) -> None:
        self.seconds += perf_counter() - started
        self.calls += 1


class Folder:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.initializers = Initializers(module)
        self.at_instruction = Site()
        self.at_operand = Site()
        self.at_visit = Site()
        self._folded_operands: dict[Value, Value] = {}

    def start_sweep(self) -> None:
        self.at_instruction, self.at_operand, self.at_visit = Site(), Site(), Site()
        self._folded_operands = {}

    def instruction(self, instruction: Instruction, site: Site) -> Value | None:
        """The constant that `instruction` always gives, if it does."""
        started = perf_counter()
        folded = self._instruction(instruction)
        site.add_call(started)
        return folded

    def operand(self, constant: Value) -> Value:
        """The simplest form of a constant. Each is worked out once a sweep."""
        if constant.opcode not in _EXPRESSIONS:
            return constant
        folded = self._folded_operands.get(constant)
        if folded is None:
            started = perf_counter()
            self._folded_operands[constant] = folded = self.expression(constant)
            self.at_operand.add_call(started)
        return folded

    def evaluate(
        self, opcode: int, type: Type, operands: list[Value], predicate: int
    ) -> Value | None:
        """Fold an operation that a rule or fold is about to build."""
        if not operands[-1].is_constant() and opcode != op.SELECT:
            return None
        started = perf_counter()
        folded = evaluate(opcode, type, operands, predicate)
        self.at_visit.add_call(started)
        return folded

    def with_operands(self, instruction: Instruction, operands: list[Value]) -> Value | None:
        """What `instruction` would give if it had these operands, which are all constant."""
        opcode = instruction.opcode
        if opcode == op.LOAD:
            is_plain = not instruction.effects & effects.WRITES
            return self.initializers.load(operands[0], instruction.type) if is_plain else None
        if opcode == op.GETELEMENTPTR:
            return self.address(constants.gep(instruction.source_type, operands, instruction.flags))
        if opcode == op.EXTRACTVALUE:
            return extracted(self._module.constants, operands[0], aggregate_indices(instruction))
        if opcode == op.INSERTVALUE:
            path = aggregate_indices(instruction)
            return inserted(self._module.constants, operands[0], path, operands[1])
        if operands[0].opcode == op.FLOAT and _may_flush(instruction, operands):
            return None
        return evaluate(opcode, instruction.type, operands, instruction.predicate)

    def _instruction(self, instruction: Instruction) -> Value | None:
        operands = instruction.operands
        if not operands or not all(operand.is_constant() for operand in operands):
            return None
        operands = [self.refolded(operand) for operand in operands]
        if instruction.opcode != op.PHI:
            return self.with_operands(instruction, operands)
        defined = [operand for operand in operands if not operand.is_undefined()]
        if not defined:
            return constants.undef(instruction.type)
        return defined[0] if all(operand is defined[0] for operand in defined) else None

    def refolded(self, operand: Value) -> Value:
        """An operand as folding its instruction sees it."""
        return self.expression(operand)

    def expression(self, constant: Value) -> Value:
        if constant.opcode not in _EXPRESSIONS:
            return constant
        if constant.opcode == op.CONSTANT_GEP:
            return self.address(constant)
        source = self.expression(constant.operands[0])
        return evaluate(constants.cast_opcode(constant), constant.type, [source], 0) or constant

    def address(self, gep: Value) -> Value:
        """A constant GEP as its base plus bytes, with the flags that its offset earns."""
        base, offset, flags = gep, 0, fl.IN_BOUNDS | fl.NUW
        in_range = ""
        while base.opcode == op.CONSTANT_GEP and pointers.has_constant_indices(base):
            bounds = constants.in_range_of(base)
            if bounds is not None and not in_range:
                in_range = f"inrange({bounds[0] - offset}, {bounds[1] - offset})"
            offset += pointers.constant_offset(base)
            flags &= base.flags
            base = base.operands[0]
        if base is gep:
            return gep
        if base.is_undefined() or (offset == 0 and not in_range):
            return base
        index_type = self._module.types.integer(base.type.index_width)
        if base.type.kind == types.POINTER and base.type.address_space == 0:
            origin = base.operands[0] if base.opcode == op.CONSTANT_CAST else base
            if base.opcode == op.NULL or (origin.opcode == op.INT and origin.type is index_type):
                number = constants.integer(index_type, origin.number + offset)
                return evaluate(op.INTTOPTR, base.type, [number], 0) or gep
        if not flags & fl.INBOUNDS:
            flags &= ~fl.NUSW
        if 0 <= offset <= pointers.object_size(base):
            flags |= fl.IN_BOUNDS
        if flags & fl.NUSW and offset >= 0:
            flags |= fl.NUW
        byte, distance = self._module.types.integer(8), constants.integer(index_type, offset)
        is_unchanged = gep.operands[0] is base and gep.operands[1] is distance
        if is_unchanged and gep.source_type is byte and gep.flags == flags:
            return gep
        return constants.gep(byte, [base, distance], flags, in_range)


def _may_flush(instruction: Instruction, operands: list[Value]) -> bool:
    """Whether the target may take one of the operands for zero."""
    if instruction.block.function.behaviour.keeps_subnormals:
        return False
    computes = op.is_binary(instruction.opcode) or instruction.opcode == op.FCMP
    return computes and any(constants.is_subnormal(operand) for operand in operands)
