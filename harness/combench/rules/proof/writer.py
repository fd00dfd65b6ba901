"""Writes a symbolic value, with a solution for its unknowns, as an LLVM module."""

from collections.abc import Sequence

from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates
from combench.ir.integers import wrap
from combench.rules.formulas import Datum
from combench.rules.proof.solver import Solution

# Some rewrites ask which widths are native.
_LAYOUT = 'target datalayout = "e-n8:16:32:64"'
_PURE = "attributes #0 = { nounwind speculatable willreturn memory(none) }"


class Writer:
    """Writes text as LLVM prints it. Analyses learn of an argument from its `range`."""

    def __init__(self, solution: Solution, unknown_share: float | None) -> None:
        self._solution = solution
        self._unknown_share = unknown_share  # of each argument's bits
        self._names: dict[Datum, str] = {}
        self._declarations: dict[str, None] = {}

    def module(self, root: Datum, used_elsewhere: list[Datum]) -> str:
        arguments, lines = [], []
        for value in root.tree():
            if value.opcode == op.INT:
                self._names[value] = show_number(self._solution[value.signed], value.width)
                continue
            self._names[value] = name = f"%{value.name}"
            if value.opcode == op.ARGUMENT:
                arguments.append(f"i{value.width}{self._promises(value)} {name}")
            else:
                lines.append(f"  {name} = {self._instruction(value)}")
            if value in used_elsewhere:
                lines.append(f"  {self._call('void', f'use.i{value.width}', [value])}")
        header = f"define i{root.width} @f({', '.join(arguments)}) {{"
        function = "\n".join([header, *lines, f"  ret {self._typed(root)}", "}"])
        attributes = [_PURE] if any(each.endswith("#0") for each in self._declarations) else []
        return "\n\n".join([_LAYOUT, function, *self._declarations, *attributes]) + "\n"

    def _promises(self, argument: Datum) -> str:
        width = argument.width
        if self._unknown_share is None or width == 1:
            return "" if self._unknown_share is None else " noundef"
        span = 1 << max(1, int(self._unknown_share * (width - 1)))
        number = self._solution[argument.signed]
        low = number & -span or int(number != 0 and span > 2)
        return f" noundef range(i{width} {low}, {wrap((low & -span) + span, width)})"

    def _instruction(self, value: Datum) -> str:
        opcode, operands, type = value.opcode, value.operands, f"i{value.width}"
        if op.is_pure_intrinsic(opcode):
            return self._call(type, f"llvm.{op.NAMES[opcode].replace('_', '.')}.{type}", operands)
        flags = sum(bit for bit, has in value.flags.items() if self._solution[has])
        head = op.NAMES[opcode] + fl.keywords(flags)
        if op.is_cast(opcode):
            return f"{head} {self._typed(operands[0])} to {type}"
        if opcode == op.SELECT:
            return f"{head} {', '.join(map(self._typed, operands))}"
        if opcode == op.ICMP:
            head += f" {predicates.INTEGER_NAMES[value.predicate]}"
        return f"{head} {self._typed(operands[0])}, {self._names[operands[1]]}"

    def _call(self, type: str, callee: str, operands: Sequence[Datum]) -> str:
        parameters = ", ".join(f"i{operand.width}" for operand in operands)
        is_pure = callee.startswith("llvm.")
        self._declarations[f"declare {type} @{callee}({parameters}){' #0' * is_pure}"] = None
        return f"call {type} @{callee}({', '.join(map(self._typed, operands))})"

    def _typed(self, value: Datum) -> str:
        return f"i{value.width} {self._names[value]}"


def show_number(number: int, width: int) -> str:
    return str(bool(number)).lower() if width == 1 else str(number)
