"""A test of an entry in a constant table is a test of its index."""

from typing import Final

from combench.combiner.range_tests import range_test
from combench.combiner.rewriter import Rewriter
from combench.facts import pointers, ranges
from combench.facts.aliasing import is_plain
from combench.facts.matching import has_constant
from combench.ir import constants
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.values import Instruction, Value

_MAX_ENTRIES: Final = 1024


def compare_table_entry(rewriter: Rewriter, compare: Instruction) -> bool:
    load, bound, mask = compare.operands[0], compare.operands[1], -1
    if has_constant(load, op.AND):
        load, mask = load.operands[0], load.operands[1].number
    if load.opcode != op.LOAD or compare.type.count:
        return False
    assert isinstance(load, Instruction)
    gep, start = pointers.base_and_offset(load.operands[0], fl.INBOUNDS)
    if gep.opcode != op.GETELEMENTPTR or not gep.operands[0].is_constant() or not is_plain(load):
        return False
    index = gep.operands[-1]
    if len(gep.operands) != 2 or not gep.flags & fl.INBOUNDS:
        return False
    if index.type.width != gep.type.index_width:
        return False
    entries = rewriter.folder.initializers.column(gep, start, load.type, _MAX_ENTRIES)
    if not entries:
        return False
    outcomes = [pr.holds(compare.predicate, entry & mask, bound.number) for entry in entries]
    test = _test_of_index(rewriter, index, outcomes)
    return test is not None and rewriter.replace(compare, test)


def _test_of_index(rewriter: Rewriter, index: Value, outcomes: list[bool]) -> Value | None:
    """One or two compares, a range, or else a bit of a constant that holds every outcome."""
    hits = [position for position, holds in enumerate(outcomes) if holds]
    misses = [position for position, holds in enumerate(outcomes) if not holds]
    if not hits or not misses:
        return constants.boolean(index.type.with_width(1), not misses)
    for positions, predicate, joiner in ((hits, pr.EQ, op.OR), (misses, pr.NE, op.AND)):
        if len(positions) <= 2:
            bounds = [constants.integer(index.type, position) for position in positions]
            tests = [rewriter.compare(predicate, index, bound) for bound in bounds]
            return tests[0] if len(tests) == 1 else rewriter.binary(joiner, tests[0], tests[1])
    for positions in (hits, misses):
        if positions[-1] - positions[0] + 1 == len(positions):
            run = ranges.span(positions[0], positions[-1], index.type.width)
            return range_test(rewriter, index, run if positions is hits else run.complement())
    if len(outcomes) > index.type.width:
        return None
    pattern = constants.integer(index.type, sum(1 << position for position in hits))
    bit = rewriter.with_constant(op.AND, rewriter.binary(op.LSHR, pattern, index), 1)
    return rewriter.compare(pr.NE, bit, constants.zero(index.type))
