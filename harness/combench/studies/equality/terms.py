"""Pure integer expressions, apart from the functions that they come from."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from combench.ir import flags, predicates, types
from combench.ir import opcodes as op
from combench.ir.values import Function, Instruction, Value
from combench.rules.instructions import FORMS

# A longer expression is cut into several.
MAX_INSTRUCTIONS = 32


class Term(NamedTuple):
    """An instruction, a constant, or an `ARGUMENT`, which stands for any other value."""

    opcode: int
    width: int
    number: int = 0  # a constant's value, or an argument's position
    flags: int = 0
    predicate: int = 0
    operands: tuple[Term, ...] = ()

    def __str__(self) -> str:
        if not self.operands:
            return f"x{self.number}:i{self.width}" if self.is_argument else str(self.number)
        words = [op.NAMES[self.opcode], *flags.keywords(self.flags).split()]
        if self.opcode == op.ICMP:
            words.append(predicates.INTEGER_NAMES[self.predicate])
        elif op.is_cast(self.opcode):
            words.append(f"i{self.width}")
        return f"{'.'.join(words)}({', '.join(map(str, self.operands))})"

    @property
    def is_argument(self) -> bool:
        return self.opcode == op.ARGUMENT

    def parts(self) -> list[Term]:
        """Each distinct one, after its operands."""
        below = [part for operand in self.operands for part in operand.parts()]
        return list(dict.fromkeys([*below, self]))

    def without_flags(self) -> Term:
        operands = tuple(operand.without_flags() for operand in self.operands)
        return self._replace(flags=0, operands=operands)

    @property
    def cost(self) -> int:
        """Its instructions. Two alike count once, since another pass would merge them."""
        return sum(bool(part.operands) for part in self.without_flags().parts())


def is_pure_integer(value: Value) -> bool:
    return value.opcode in FORMS and all(
        each.type.kind == types.INTEGER and each.type.width for each in (value, *value.operands)
    )


def expressions_in(function: Function) -> Iterator[Term]:
    """Each is an instruction with all the pure ones that it alone keeps alive."""
    absorbed: set[Value] = set()
    for root in reversed(function.instructions()):
        if root not in absorbed and root.uses and is_pure_integer(root):
            inner: list[Value] = [root]
            for instruction in inner:
                own = [each for each in instruction.operands if each.uses == 1]
                fresh = [each for each in own if is_pure_integer(each) and each not in inner]
                inner += fresh[: MAX_INSTRUCTIONS - len(inner)]
            absorbed.update(inner)
            yield _cut_out(root, set(inner), {})


def _cut_out(value: Value, inner: set[Value], arguments: dict[Value, int]) -> Term:
    if value.opcode == op.INT:
        return Term(op.INT, value.type.width, value.number)
    if value not in inner:
        return Term(op.ARGUMENT, value.type.width, arguments.setdefault(value, len(arguments)))
    # Unreachable code may use itself.
    operands = tuple(_cut_out(each, inner - {value}, arguments) for each in value.operands)
    return operation_of(value)._replace(operands=operands)


def operation_of(instruction: Value) -> Term:
    """Without its operands."""
    return Term(
        instruction.opcode, instruction.type.width, 0, instruction.flags, instruction.predicate
    )


def term_of(value: Value) -> Term | None:
    """What a value of a `Workbench` is, or None if it has a part that rules cannot speak of."""
    if value.opcode in (op.INT, op.ARGUMENT):
        return Term(value.opcode, value.type.width, value.number)
    if not isinstance(value, Instruction) or not is_pure_integer(value):
        return None
    operands = tuple(term for term in map(term_of, value.operands) if term is not None)
    is_whole = len(operands) == len(value.operands)
    return operation_of(value)._replace(operands=operands) if is_whole else None
