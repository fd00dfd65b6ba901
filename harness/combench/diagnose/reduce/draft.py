"""A function that is being cut down. The driver's LLVM judges whether the result is valid."""

import re
from itertools import count

from combench.diagnose.parsed import ParsedFunction
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.cursor import split_list
from combench.ir.shapes import OPERAND_HOLE
from combench.ir.values import Block, Instruction, Value

OBSERVER = "@combench.use"


class Draft(ParsedFunction):
    def __init__(self, text: str, name: str) -> None:
        super().__init__(text, name)
        header = self.function.header
        start = (
            header.index(f"@{self.definition.symbol_name}(") + len(self.definition.symbol_name) + 2
        )
        listed, self._tail = split_list(header[start:])
        parameters = [each.strip() for each in listed if each]
        self._lead = header[:start]
        self._is_variadic = "..." in parameters
        self.parameters = dict(zip(self.function.arguments, parameters, strict=False))
        taken = set(re.findall(r"%a\d+", text))
        self._free_names = (f"%a{n}" for n in count() if f"%a{n}" not in taken)

    @property
    def text(self) -> str:
        parameters = [*self.parameters.values(), *["..."] * self._is_variadic]
        self.function.header = self._lead + ", ".join(parameters) + self._tail
        return super().text

    def new_argument(self, like: Value) -> Value:
        argument = Value(op.ARGUMENT, like.type, next(self._free_names))
        self.parameters[argument] = repr(argument)
        return argument

    def observe(self, values: list[Value], before: Instruction) -> None:
        """Keep `values` in use, by a call that tells nothing about them."""
        self.module.declare(OBSERVER[1:], f"declare void {OBSERVER}(...)", "")
        call = Instruction(op.OPAQUE, self.module.types.void, values, before.block)
        holes = ", ".join(f"{value.type.text} {OPERAND_HOLE}" for value in values)
        call.detail = f"call void (...) {OBSERVER}({holes})"
        call.insert_before(before)

    def keep_edges(self, block: Block, kept: list[int]) -> None:
        """Leave `block` only those of its ways out. With none, it returns."""
        old = block.terminator()
        targets = [old.blocks[index] for index in kept]
        if len(targets) == len(old.blocks):
            return
        for index, target in enumerate(old.blocks):
            if index not in kept:
                _drop_incoming(target, block)
        if old.opcode == op.SWITCH and len(targets) > 1:
            # If the default has gone, the first case takes its place.
            old.set_operands([old.operands[0], *(old.operands[index] for index in kept[1:])])
            old.blocks = targets
            return
        if old.uses:
            old.replace_uses_with(self.new_argument(old))
        for target in targets[1:]:
            _drop_incoming(target, block)
        new = self._jump(block, targets[0]) if targets else self._return(block)
        block.append(new)
        old.erase()

    def drop_unreachable(self) -> None:
        reached = {self.function.blocks[0]}
        pending = list(reached)
        while pending:
            fresh = set(pending.pop().terminator().blocks) - reached
            reached |= fresh
            pending += fresh
        for block in self.function.blocks:
            if block not in reached:
                for target in block.terminator().blocks:
                    _drop_incoming(target, block)
        self.function.blocks = [block for block in self.function.blocks if block in reached]

    def _jump(self, block: Block, target: Block) -> Instruction:
        jump = Instruction(op.BR, self.module.types.void, [], block)
        jump.blocks = [target]
        return jump

    def _return(self, block: Block) -> Instruction:
        void = self.module.types.void
        result = self.module.symbol(self.definition.symbol_name).return_type or void
        return Instruction(op.RET, void, [] if result is void else [constants.zero(result)], block)


def _drop_incoming(target: Block, source: Block) -> None:
    """For one edge. A switch may have several to the same block."""
    for phi in target.phis():
        if source in phi.blocks:
            index = phi.blocks.index(source)
            phi.set_operands([*phi.operands[:index], *phi.operands[index + 1 :]])
            phi.blocks = [*phi.blocks[:index], *phi.blocks[index + 1 :]]
