"""`const_fold`: the folding of LLVM 10, and the savings that D18155 proposed for it."""

from combench.combiner.folder import Folder, Site
from combench.combiner.matching import Matcher
from combench.combiner.prepare import Folding, fold_instruction, fold_operands
from combench.combiner.rewriter import Rewriter
from combench.ir import opcodes as op
from combench.ir.module import Module
from combench.ir.types import Type
from combench.ir.values import Instruction, Value


class OperandsFirst(Folding):
    def fold(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        fold_operands(rewriter, instruction)
        return fold_instruction(rewriter, instruction)


class FoldBeforeVisit(Matcher):
    """Offers the folder what prepare would, each time that it comes off the worklist."""

    def __init__(self, rules: Matcher) -> None:
        super().__init__([*rules.names, "fold_before_visit"])
        self._rules = rules
        self._tally = len(rules.names)

    def visit(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        operands = instruction.operands
        if instruction.uses and (not operands or operands[0].is_constant()):
            rewriter.tried(self._tally)
            folded = rewriter.folder.instruction(instruction, rewriter.folder.at_visit)
            # The folder makes undef of a phi of poison. The rules do better.
            if folded is not None and folded.opcode != op.UNDEF:
                rewriter.replace(instruction, folded)
                return rewriter.fired(self._tally)
        return self._rules.visit(rewriter, instruction)


class CountingFolder(Folder):
    """Also counts, over a whole module, how much of its work was of any use."""

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.expressions_folded = 0
        self.useful_at_instruction = 0
        self.useful_at_operand = 0
        self.useful_at_visit = 0

    def instruction(self, instruction: Instruction, site: Site) -> Value | None:
        folded = super().instruction(instruction, site)
        if folded is not None and site is self.at_visit:
            self.useful_at_visit += 1
        elif folded is not None:
            self.useful_at_instruction += 1
        return folded

    def evaluate(
        self, opcode: int, type: Type, operands: list[Value], predicate: int
    ) -> Value | None:
        folded = super().evaluate(opcode, type, operands, predicate)
        self.useful_at_visit += int(folded is not None)
        return folded

    def operand(self, constant: Value) -> Value:
        calls = self.at_operand.calls
        folded = super().operand(constant)
        self.useful_at_operand += int(self.at_operand.calls > calls and folded is not constant)
        return folded

    def expression(self, constant: Value) -> Value:
        self.expressions_folded += int(constant.opcode in (op.CONSTANT_GEP, op.CONSTANT_CAST))
        return super().expression(constant)


class TrustingFolder(CountingFolder):
    """Takes an instruction's operands as folded already."""

    def refolded(self, operand: Value) -> Value:
        return operand


class CachingFolder(CountingFolder):
    """Folds each constant expression once, whichever site and function ask for it."""

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._known: dict[Value, Value] = {}

    def operand(self, constant: Value) -> Value:
        return self._known.get(constant) or super().operand(constant)

    def expression(self, constant: Value) -> Value:
        if constant.opcode < op.CONSTANT_GEP:
            return constant
        folded = self._known.get(constant)
        if folded is None:
            self._known[constant] = folded = super().expression(constant)
        return folded
