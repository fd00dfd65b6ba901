"""The order in which an iteration's first visits come."""

from functools import lru_cache

from combench.combiner.dead_code import is_decided, only_live_successor
from combench.diagnose.parsed import ParsedFunction
from combench.facts.dominators import analyse_blocks


@lru_cache(maxsize=4)
def visit_order(text: str, name: str) -> list[int]:
    """Places in the listing of a function that prepare has nothing left to do on."""
    function = ParsedFunction(text, name).function
    places = {instruction: index for index, instruction in enumerate(function.instructions())}
    live = {function.blocks[0]}
    order = []
    for block in analyse_blocks(function):
        if block in live:
            order += [places[instruction] for instruction in block.instructions()]
            terminator = block.terminator()
            if not is_decided(terminator):
                live.update(terminator.blocks)
            elif successor := only_live_successor(terminator):
                live.add(successor)
    return order
