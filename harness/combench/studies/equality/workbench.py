"""Turns terms into IR, so that the real rules and analyses can work on them."""

from combench.combiner.loop import Combiner
from combench.ir import constants, effects
from combench.ir import opcodes as op
from combench.ir.module import Module
from combench.ir.values import Block, Function, Instruction, Value
from combench.studies.equality.terms import Term, term_of


class Workbench:
    """A function of one block, which starts out empty."""

    def __init__(self, module: Module) -> None:
        self._types = module.types
        self.function = Function("expression", "")
        block = Block(self.function, "%entry")
        self.function.blocks.append(block)
        self.end = Instruction(op.RET, module.types.void, [], block)
        self.end.effects = effects.STRUCTURAL
        block.append(self.end)

    def make(self, term: Term, operands: list[Value]) -> Value:
        """`term` with these in place of its own operands."""
        type = self._types.integer(term.width)
        if term.opcode == op.INT:
            return constants.integer(type, term.number)
        if term.is_argument:
            argument = Value(op.ARGUMENT, type, "")
            argument.number = term.number
            return argument
        instruction = Instruction(term.opcode, type, operands, self.end.block)
        instruction.flags, instruction.predicate = term.flags, term.predicate
        instruction.insert_before(self.end)
        return instruction

    def build(self, whole: Term) -> Value:
        values: dict[Term, Value] = {}
        for part in whole.parts():
            values[part] = self.make(part, [values[operand] for operand in part.operands])
        return values[whole]


def greedy_form(term: Term, combiner: Combiner) -> Term | None:
    """What the combiner makes of a function that returns `term`."""
    bench = Workbench(combiner.rewriter.module)
    bench.end.set_operands([bench.build(term)])
    if combiner.combine(bench.function).stop_reason.is_finding:
        return None
    return term_of(bench.end.operands[0])
