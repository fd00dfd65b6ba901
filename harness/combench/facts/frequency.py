"""How deep in loops each block lies, and how often it is likely to run."""

from typing import Final

from combench.facts.dominators import block_dominates
from combench.ir.metadata import Nodes
from combench.ir.values import Block

_TRIPS_PER_LOOP: Final = 8.0
_MAX_WEIGHED_DEPTH: Final = 32


def loop_depths(order: list[Block]) -> list[int]:
    """By rank. `order` is what `analyse_blocks` gave. A cycle with two entries is no loop."""
    depths = [0] * len(order)
    for header in order:
        pending = [b for b in header.predecessors if b.rank >= 0 and block_dominates(header, b)]
        body = {header} if pending else set()
        while pending:
            block = pending.pop()
            if block.rank >= 0 and block not in body:
                body.add(block)
                pending += block.predecessors
        for block in body:
            depths[block.rank] += 1
    return depths


def block_frequencies(order: list[Block], nodes: Nodes) -> list[float]:
    """By rank, for each call of the function. Ways without branch weights are equally likely."""
    reached = [0.0] * len(order)
    reached[0] = 1.0
    for block in order:
        branch = block.terminator()
        weights = branch.attachments.branch_weights(nodes)
        if len(weights) != len(branch.blocks):
            weights = [1] * len(branch.blocks)
        # Whatever takes a back edge comes this way again, and goes on in the end.
        onward = [
            (target, max(weight, 1))
            for target, weight in zip(branch.blocks, weights, strict=True)
            if target.rank > block.rank
        ]
        total = sum(weight for _, weight in onward)
        for target, weight in onward:
            reached[target.rank] += reached[block.rank] * weight / total
    return [
        chance * _TRIPS_PER_LOOP ** min(depth, _MAX_WEIGHED_DEPTH)
        for chance, depth in zip(reached, loop_depths(order), strict=True)
    ]
