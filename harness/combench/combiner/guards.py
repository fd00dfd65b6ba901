"""The questions that generated rules ask. `rules.functions` says what each means."""

from combench.combiner.inversion import is_free_to_invert
from combench.combiner.rewriter import Rewriter
from combench.facts import bounds, poison
from combench.facts import non_zero as zeros
from combench.facts.known_bits import known_bits
from combench.facts.retyping import is_worth_retyping
from combench.facts.sign_bits import sign_bits as count_sign_bits
from combench.ir.values import Instruction, Value


def numbers(text: str) -> list[int]:
    """A table of the generated matcher, which compiles far faster as text than as a list."""
    return [int(word) for word in text.split()]


def known_zeros(rewriter: Rewriter, at: Instruction, value: Value) -> int:
    return known_bits(value, at, rewriter.depth)[0]


def known_ones(rewriter: Rewriter, at: Instruction, value: Value) -> int:
    return known_bits(value, at, rewriter.depth)[1]


def sign_bits(rewriter: Rewriter, at: Instruction, value: Value) -> int:
    return count_sign_bits(value, at, rewriter.depth)


def non_negative(rewriter: Rewriter, at: Instruction, value: Value) -> bool:
    return known_bits(value, at, rewriter.depth)[0] < 0


def non_zero(rewriter: Rewriter, at: Instruction, value: Value) -> bool:
    return zeros.is_non_zero(value, at, rewriter.depth)


def single_bit(rewriter: Rewriter, at: Instruction, value: Value) -> bool:
    return zeros.has_single_bit(value, at, rewriter.depth)


def not_poison(rewriter: Rewriter, at: Instruction, value: Value) -> bool:
    return poison.is_well_defined(value, at, rewriter.depth)


def implies_poison(rewriter: Rewriter, at: Instruction, first: Value, second: Value) -> bool:
    return poison.implies_poison(first, second, at, rewriter.depth)


def no_common_bits(rewriter: Rewriter, at: Instruction, left: Value, right: Value) -> bool:
    return bounds.have_no_common_bits(left, right, at, rewriter.depth)


def add_is_nuw(rewriter: Rewriter, at: Instruction, left: Value, right: Value) -> bool:
    return bounds.add_is_nuw(left, right, at, rewriter.depth)


def add_is_nsw(rewriter: Rewriter, at: Instruction, left: Value, right: Value) -> bool:
    return bounds.add_is_nsw(left, right, at, rewriter.depth)


def sub_is_nuw(rewriter: Rewriter, at: Instruction, left: Value, right: Value) -> bool:
    return bounds.sub_is_nuw(left, right, at, rewriter.depth)


def sub_is_nsw(rewriter: Rewriter, at: Instruction, left: Value, right: Value) -> bool:
    return bounds.sub_is_nsw(left, right, at, rewriter.depth)


def mul_is_nuw(rewriter: Rewriter, at: Instruction, left: Value, right: Value) -> bool:
    return bounds.mul_is_nuw(left, right, at, rewriter.depth)


def mul_is_nsw(rewriter: Rewriter, at: Instruction, left: Value, right: Value) -> bool:
    return bounds.mul_is_nsw(left, right, at, rewriter.depth)


def worth_retyping(rewriter: Rewriter, at: Instruction, old: Value, new: Value) -> bool:
    return is_worth_retyping(old.type, new.type)


def free_to_invert(rewriter: Rewriter, at: Instruction, value: Value) -> bool:
    return is_free_to_invert(value, value.uses == 1, rewriter.depth)
