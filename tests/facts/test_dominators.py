"""Dominance in random graphs, irreducible ones among them, against its definition."""

from itertools import product
from random import Random

from behaviour.translation import printed
from combench.facts.dominators import analyse_blocks, block_dominates, edge_dominates
from combench.ir.module import Module
from combench.ir.reader import FunctionReader

SIZE = 8


def random_function(random):
    lines = ["define void @f(i1 %c) {"]
    for index in range(SIZE):
        first, second = (f"label %b{random.randrange(1, SIZE)}" for _ in range(2))
        lines += [
            f"b{index}:",
            random.choice([f"br {first}", *[f"br i1 %c, {first}, {second}"] * 2]),
        ]
    module = Module(printed("\n".join([*lines, "}"])))
    return FunctionReader(module).read(module.definitions[0])


def reached(entry, block=None, edge=None):
    """What a walk from `entry` reaches if it avoids this block or this edge."""
    found, pending = set(), [entry]
    while pending:
        if (current := pending.pop()) is not block and current not in found:
            found.add(current)
            ways = current.terminator().blocks
            pending += [way for index, way in enumerate(ways) if (current, index) != edge]
    return found


def test_what_dominates_a_block_is_on_every_path_to_it():
    for seed in range(300):
        function = random_function(Random(seed))
        entry, order = function.blocks[0], analyse_blocks(function)
        assert set(order) == reached(entry)
        for first, second in product(order, order):
            assert block_dominates(first, second) == (second not in reached(entry, block=first))
            for index, target in enumerate(first.terminator().blocks):
                is_needed = second not in reached(entry, edge=(first, index))
                assert edge_dominates(first, target, second) == is_needed
