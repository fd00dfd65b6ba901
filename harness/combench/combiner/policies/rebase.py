"""`rebase=late`: users of a value read one that is derived from it, so that it can die sooner."""

from typing import Final

from combench.combiner.policies.schedule import Phase
from combench.combiner.rewriter import Rewriter
from combench.facts.dominators import runs_before
from combench.facts.frequency import block_frequencies
from combench.facts.liveness import Liveness
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import unsigned
from combench.ir.values import Block, Instruction, Value

# These keep the pass linear.
MAX_USES: Final = 16
MAX_BLOCKS: Final = 128


class Rebasing(Phase):
    def run(self, rewriter: Rewriter, order: list[Block]) -> None:
        scale = _Scale(order, rewriter)
        for block in order:
            for derived in block.instructions():
                base = derived.operands[0] if derived.operands else derived
                if 1 < base.uses <= MAX_USES and derived.uses <= MAX_USES and _may_serve(derived):
                    _rebase_on(rewriter, derived, scale)


class _Scale:
    """Weighs live ranges: each instruction that one covers counts as often as it runs."""

    def __init__(self, order: list[Block], rewriter: Rewriter) -> None:
        self._liveness = Liveness(order)
        self._frequencies = block_frequencies(order, rewriter.module.nodes)

    def weight(self, value: Value, users: list[Instruction]) -> float:
        """NaN for a range that is too long to follow, so that no comparison with it holds."""
        spans = self._liveness.spans(value, users, MAX_BLOCKS)
        if len(spans) > MAX_BLOCKS:
            return float("nan")
        total = 0.0
        for block, span in spans.items():
            total += self._frequencies[block.rank] * (span[1] - span[0])
        return total


def _rebase_on(rewriter: Rewriter, derived: Instruction, scale: _Scale) -> None:
    base = derived.operands[0]
    movers: dict[Instruction, Value] = {}
    for user in base.users:
        if user is not derived and user.block.rank >= 0 and runs_before(derived, user):
            constant = _constant_for(user, derived)
            if constant is not None:
                movers[user] = constant
    if not movers:
        return
    before = scale.weight(base, list(base.users)) + scale.weight(derived, list(derived.users))
    stayers = [user for user in base.users if user not in movers]
    after = scale.weight(base, stayers) + scale.weight(derived, [*derived.users, *movers])
    # By a margin, so that rounding decides nothing.
    if after < before * (1 - 1e-9):
        rewriter.drop_promises(derived)
        for user, constant in movers.items():
            rewriter.drop_promises(user)
            rewriter.set_operand(user, 0, derived)
            rewriter.set_operand(user, 1, constant)


def _may_serve(derived: Instruction) -> bool:
    # The address of a stack slot takes no register.
    if not derived.operands or derived.operands[0].opcode == op.ALLOCA:
        return False
    return derived.opcode in (op.ZEXT, op.SEXT) or _has_constant(derived)


def _has_constant(instruction: Instruction) -> bool:
    return len(instruction.operands) == 2 and instruction.operands[1].opcode == op.INT


def _constant_for(user: Instruction, derived: Instruction) -> Value | None:
    """The constant with which `user` gives the same result from `derived` as from its base."""
    if not _has_constant(user):
        return None
    constant = user.operands[1]
    if user.opcode == op.ICMP and derived.opcode == op.SEXT:
        return constants.integer(derived.type, constant.number)
    if user.opcode == op.ICMP and derived.opcode == op.ZEXT and not pr.is_signed(user.predicate):
        return constants.integer(derived.type, unsigned(constant.number, constant.type.width))
    if not user.does_as(derived) or constant.type is not derived.operands[1].type:
        return None
    rest = _remaining(user.opcode, constant.number, derived.operands[1].number)
    return None if rest is None else constants.integer(constant.type, rest)


def _remaining(opcode: int, wanted: int, done: int) -> int | None:
    if wanted == done:
        return None  # a duplicate, which is for another pass to remove
    if opcode in (op.ADD, op.GETELEMENTPTR) or (op.is_shift(opcode) and 0 <= done < wanted):
        return wanted - done
    if opcode == op.XOR:
        return wanted ^ done
    if opcode == op.AND and not wanted & ~done:
        return wanted
    return wanted if opcode == op.OR and not done & ~wanted else None
