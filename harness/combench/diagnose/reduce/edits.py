"""The ways to make a module smaller. Each offers units, any set of which can be taken out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeVar

from combench.diagnose.extraction import STUB
from combench.diagnose.reduce.draft import OBSERVER, Draft
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.cursor import NAME
from combench.ir.printer import print_instruction
from combench.ir.values import Block, Instruction, Value

Unit = TypeVar("Unit")


class Edit(Protocol):
    def count(self, text: str, function: str) -> int: ...

    def apply(self, text: str, function: str, chosen: Sequence[int]) -> str: ...


@dataclass(frozen=True)
class BodyEdit(Generic[Unit]):
    units: Callable[[Draft], list[Unit]]
    remove: Callable[[Draft, list[Unit]], None]

    def count(self, text: str, function: str) -> int:
        return len(self.units(Draft(text, function)))

    def apply(self, text: str, function: str, chosen: Sequence[int]) -> str:
        draft = Draft(text, function)
        units = self.units(draft)
        self.remove(draft, [units[index] for index in chosen])
        return draft.text


@dataclass(frozen=True)
class TextEdit:
    pattern: str
    replacement: str = ""

    def count(self, text: str, function: str) -> int:
        return len(re.findall(self.pattern, text, re.MULTILINE))

    def apply(self, text: str, function: str, chosen: Sequence[int]) -> str:
        wanted, numbers = set(chosen), iter(range(len(text)))
        return re.sub(
            self.pattern,
            lambda match: match.expand(self.replacement) if next(numbers) in wanted else match[0],
            text,
            flags=re.MULTILINE,
        )


def _later_blocks(draft: Draft) -> list[Block]:
    return draft.function.blocks[1:]


def _remove_blocks(draft: Draft, blocks: list[Block]) -> None:
    gone = set(blocks)
    edges = [(source, way) for source, way in _edges(draft) if _target(source, way) in gone]
    _remove_edges(draft, edges)


def _edges(draft: Draft) -> list[tuple[Block, int]]:
    blocks = draft.function.blocks
    return [(block, way) for block in blocks for way in range(len(block.terminator().blocks))]


def _forks(draft: Draft) -> list[tuple[Block, int]]:
    """Ordered so that a chunk takes one way from many blocks, and not all ways from a few."""
    forks = [edge for edge in _edges(draft) if len(edge[0].terminator().blocks) > 1]
    return sorted(forks, key=lambda edge: edge[1])


def _target(block: Block, way: int) -> Block:
    return block.terminator().blocks[way]


def _remove_edges(draft: Draft, edges: list[tuple[Block, int]]) -> None:
    gone = set(edges)
    for block in dict.fromkeys(source for source, _ in edges):
        ways = range(len(block.terminator().blocks))
        draft.keep_edges(block, [way for way in ways if (block, way) not in gone])
    draft.drop_unreachable()


def _remove_edges_keeping_uses(draft: Draft, edges: list[tuple[Block, int]]) -> None:
    for block in dict.fromkeys(source for source, _ in edges):
        if _is_fork(terminator := block.terminator()):
            draft.observe(terminator.operands[:1], before=terminator)
    _remove_edges(draft, edges)


def _is_fork(terminator: Instruction) -> bool:
    return terminator.opcode in (op.BR, op.SWITCH) and bool(terminator.operands)


def _joinable(draft: Draft) -> list[Block]:
    """Blocks whose one way in is a jump."""
    return [
        block
        for block in _later_blocks(draft)
        if len(block.predecessors) == 1
        and block.predecessors[0] is not block
        and _is_jump(block.predecessors[0].terminator())
    ]


def _is_jump(terminator: Instruction) -> bool:
    return terminator.opcode == op.BR and not terminator.operands


def _join(draft: Draft, blocks: list[Block]) -> None:
    for block in blocks:
        source = block.predecessors[0]
        jump = source.terminator()
        for instruction in block.instructions():
            if instruction.opcode == op.PHI:
                instruction.replace_uses_with(instruction.operands[0])
            else:
                instruction.block, instruction.next = source, None
                source.append(instruction)
        jump.erase()
        for target in set(source.terminator().blocks):
            for holder in [target.predecessors, *(phi.blocks for phi in target.phis())]:
                holder[:] = [source if each is block else each for each in holder]
    gone = set(blocks)
    draft.function.blocks = [block for block in draft.function.blocks if block not in gone]


def _empty_blocks(draft: Draft) -> list[Block]:
    return [
        block
        for block in _later_blocks(draft)
        if block.first is block.last and _is_jump(block.terminator())
    ]


def _bypass(draft: Draft, blocks: list[Block]) -> None:
    for block in blocks:
        if (target := _target(block, 0)) is block:
            continue
        for source in block.predecessors:
            ways = source.terminator().blocks
            ways[ways.index(block)] = target
            target.predecessors.append(source)
            for phi in target.phis():
                phi.set_operands([*phi.operands, phi.operands[phi.blocks.index(block)]])
                phi.blocks = [*phi.blocks, source]
        target.predecessors.remove(block)
    draft.drop_unreachable()


def _removable(draft: Draft) -> list[Instruction]:
    """All but terminators, and what a block or a token's user cannot do without."""
    return [
        each
        for each in draft.function.instructions()
        if each.next is not None and each.opcode != op.PAD and each.type.text != "token"
    ]


def _used(draft: Draft) -> list[Instruction]:
    return [each for each in _removable(draft) if each.uses]


def _passing(draft: Draft) -> list[Instruction]:
    return [each for each in _used(draft) if each.opcode != op.PHI and _same_typed(each)]


def _same_typed(instruction: Instruction) -> list[Value]:
    return [each for each in instruction.operands if each.type is instruction.type]


def _unobserved(draft: Draft) -> list[Instruction]:
    candidates = (each for each in _removable(draft) if each.opcode != op.PHI)
    return [each for each in candidates if OBSERVER not in print_instruction(each)]


def _delete(
    stand_in: Callable[[Draft, Value], Value], draft: Draft, instructions: list[Instruction]
) -> None:
    for instruction in instructions:
        instruction.erase()
    for instruction in instructions:
        if instruction.uses:
            instruction.replace_uses_with(stand_in(draft, instruction))


def _pass_through(which: int, draft: Draft, instructions: list[Instruction]) -> None:
    for instruction in instructions:
        instruction.replace_uses_with(_same_typed(instruction)[which])
        instruction.erase()


def _delete_keeping_uses(draft: Draft, instructions: list[Instruction]) -> None:
    """Much of a function matters only in that it uses the values that do."""
    gone = set(instructions)
    for instruction in instructions:
        used = [o for o in instruction.operands if isinstance(o, Instruction) and o not in gone]
        if used:
            draft.observe(list(used), before=instruction)
    _delete(Draft.new_argument, draft, instructions)


def _idle_arguments(draft: Draft) -> list[Value]:
    return [each for each in draft.parameters if not each.uses]


def _drop_arguments(draft: Draft, arguments: list[Value]) -> None:
    for argument in arguments:
        del draft.parameters[argument]


_LINKAGE = "internal|private|weak|weak_odr|linkonce|linkonce_odr|available_externally|common"
# Up to the end of the parameters, and the attributes if there are any.
_SIGNATURE = r".*\) (?:\w*unnamed_addr )?#\d+|.*\)"
_DECORATION = (
    r"dso_local|hidden|(?:local_)?unnamed_addr|fastcc|tail|noundef|nonnull|noalias|nocapture"
    r"|readonly|writeonly|readnone|signext|zeroext|returned|nsw|nuw|nneg|exact|disjoint|samesign"
    r"|inbounds|(?:dereferenceable|dereferenceable_or_null|captures|range)\([^()]*\)"
)

# Those that remove most come first.
SHRINKING: list[Edit] = [
    BodyEdit(_later_blocks, _remove_blocks),
    BodyEdit(_removable, partial(_delete, Draft.new_argument)),
    BodyEdit(_idle_arguments, _drop_arguments),
    BodyEdit(_forks, _remove_edges),
    BodyEdit(_joinable, _join),
    BodyEdit(_empty_blocks, _bypass),
]
# Tried once those are stuck.
UNSTICKING: list[Edit] = [
    BodyEdit(_passing, partial(_pass_through, 0)),
    BodyEdit(_passing, partial(_pass_through, -1)),
    BodyEdit(_used, partial(_delete, lambda _, value: constants.zero(value.type))),
    BodyEdit(_unobserved, _delete_keeping_uses),
    BodyEdit(_forks, _remove_edges_keeping_uses),
]
# For text that our reader cannot take, such as an old LLVM's.
LINES = TextEdit(r"^  \S.*\n")
TIDYING: list[Edit] = [
    TextEdit(r"^(  ret \S+) %.*", r"\1 zeroinitializer"),
    TextEdit(r"^!llvm\.module\.flags .*\n"),
    TextEdit(rf", !{NAME} !\d+"),
    TextEdit(rf"^define (?:(?:{_LINKAGE}) )?({_SIGNATURE}).* {{{STUB}", r"declare \1"),
    TextEdit(r" #\d+(?! =)"),
    TextEdit(
        rf"(?<=^define )(?:{_LINKAGE}) | comdat(?:\(.*?\))?(?=.* {{$)| personality .*(?= {{$)"
    ),
    TextEdit(rf"(?<= )(?:{_DECORATION}) |(?<= )(?<!, )align \d+ (?=\S)"),
    TextEdit(rf"^(@{NAME} = ).*?\b(?:global|constant) .*$", r"\1external global i8"),
]
