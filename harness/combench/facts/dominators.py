"""Block order and dominance. The combiner never changes an edge, so these are found once."""

from combench.ir import opcodes as op
from combench.ir.values import Block, Function, Instruction, Value


def analyse_blocks(function: Function) -> list[Block]:
    """Fill in each block's dominance fields. Returns those reachable, in reverse post-order."""
    order = _reverse_post_order(function.blocks[0])
    for rank, block in enumerate(order):
        block.rank = rank
    _find_dominators(order)
    _number_tree(order)
    for block in order:
        _find_entries(block)
    return order


def _reverse_post_order(entry: Block) -> list[Block]:
    finished: list[Block] = []
    stack, next_edges = [entry], [0]
    entry.rank = 0
    while stack:
        successors = stack[-1].terminator().blocks
        edge = next_edges[-1]
        if edge == len(successors):
            finished.append(stack.pop())
            next_edges.pop()
            continue
        next_edges[-1] = edge + 1
        successor = successors[edge]
        if successor.rank < 0:
            successor.rank = 0
            stack.append(successor)
            next_edges.append(0)
    finished.reverse()
    return finished


def _find_dominators(order: list[Block]) -> None:
    """The iterative method of Cooper, Harvey and Kennedy."""
    entry = order[0]
    entry.dominator = entry
    joins: list[Block] = []
    for block in order:
        if len(block.predecessors) == 1:
            block.dominator = block.predecessors[0]
        elif block is not entry:
            # Deepest first, so that many edges into one block climb the tree only once.
            _sort_by_rank(block.predecessors)
            block.dominator = _meet(block, block.rank)
            joins.append(block)
    changed = any(block.predecessors[0].rank >= block.rank for block in joins)
    while changed:
        changed = False
        for block in joins:
            dominator = _meet(block, len(order))
            changed = changed or dominator is not block.dominator
            block.dominator = dominator
    entry.dominator = None


def _sort_by_rank(blocks: list[Block]) -> None:
    if len(blocks) > 2:
        blocks.sort(key=_rank, reverse=True)
    elif blocks[0].rank < blocks[1].rank:
        blocks.reverse()


def _rank(block: Block) -> int:
    return block.rank


def _meet(block: Block, rank_limit: int) -> Block | None:
    meeting: Block | None = None
    for predecessor in block.predecessors:
        if 0 <= predecessor.rank < rank_limit:
            meeting = predecessor if meeting is None else common_dominator(meeting, predecessor)
    return meeting


def common_dominator(first: Block, second: Block) -> Block:
    while first is not second:
        if first.rank < second.rank:
            first, second = second, first
        assert first.dominator is not None
        first = first.dominator
    return first


def _number_tree(order: list[Block]) -> None:
    """Give each block an interval that holds those of exactly the blocks it dominates."""
    sizes = [1] * len(order)
    for block in reversed(order):
        if block.dominator is not None:
            sizes[block.dominator.rank] += sizes[block.rank]
    for block in order:
        parent = block.dominator
        if parent is not None:
            block.tree_start = parent.tree_end
            parent.tree_end += sizes[block.rank]
        block.tree_end = block.tree_start + 1


def _find_entries(block: Block) -> None:
    entries = 0
    for predecessor in block.predecessors:
        if not block_dominates(block, predecessor):
            entries += 1
            block.sole_entry = predecessor if entries == 1 else None
    if block.predecessors and block.predecessors[0] is block.predecessors[-1]:
        block.sole_predecessor = block.predecessors[0]


def block_dominates(first: Block, second: Block) -> bool:
    return first.tree_start <= second.tree_start < first.tree_end or second.rank < 0


def edge_dominates(source: Block, target: Block, block: Block) -> bool:
    return target.sole_entry is source and block_dominates(target, block)


def edge_dominates_edge(
    source: Block, target: Block, later_source: Block, later_target: Block
) -> bool:
    is_same = source is later_source and target is later_target
    return is_same or edge_dominates(source, target, later_source)


def runs_before(first: Instruction, second: Instruction) -> bool:
    """Whether every path to `second` passes through `first`."""
    if first.block is second.block:
        return first.comes_before(second)
    return block_dominates(first.block, second.block)


def is_available(value: Value, at: Instruction) -> bool:
    """Whether an instruction placed before `at` may use `value`."""
    if not isinstance(value, Instruction):
        return True
    if op.is_terminator(value.opcode):
        return edge_dominates(value.block, value.blocks[0], at.block)
    return runs_before(value, at)


def is_available_at_entry(value: Value, block: Block) -> bool:
    """Whether `value` is defined before `block` is entered, so that it may replace a phi there."""
    if not isinstance(value, Instruction):
        return True
    return value.block is not block and is_available(value, block.terminator())
