"""The worklist keeps LLVM's order."""

import pytest

from combench.combiner.worklist import Worklist
from combench.ir import opcodes as op
from combench.ir.module import Module
from combench.ir.shapes import shape_block
from combench.ir.values import Instruction


@pytest.fixture
def three():
    return [Instruction(op.UNREACHABLE, Module("").types.void, [], shape_block()) for _ in range(3)]


def drained(worklist):
    while (instruction := worklist.pop_deferred()) is not None:
        worklist.push(instruction)
    return [worklist.pop() for _ in range(worklist.size())]


def test_one_that_is_already_queued_keeps_its_place(three):
    worklist, (first, second, third) = Worklist(), three
    for instruction in (first, second, third, first):
        worklist.push(instruction)
    assert worklist.pushes == 3
    assert drained(worklist) == [third, second, first]


def test_deferred_ones_come_first_and_in_the_order_they_came(three):
    worklist, (first, second, third) = Worklist(), three
    worklist.defer(first)
    worklist.defer(second)
    worklist.defer(first)
    worklist.push(third)
    assert drained(worklist) == [first, second, third]
    assert worklist.is_empty()


def test_removing_one_leaves_a_gap_that_counts(three):
    worklist, (first, second, third) = Worklist(), three
    for instruction in three:
        worklist.push(instruction)
    worklist.defer(second)
    worklist.remove(second)
    assert drained(worklist) == [third, None, first]


def test_one_may_be_queued_again_after_a_clearing(three):
    worklist = Worklist()
    worklist.push(three[0])
    worklist.defer(three[1])
    worklist.clear()
    assert worklist.is_empty()
    worklist.push(three[0])
    worklist.defer(three[1])
    assert drained(worklist) == [three[1], three[0]]
