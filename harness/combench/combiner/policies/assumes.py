"""`assume`: facts that sinking must keep, or that may prove themselves."""

from combench.combiner.matching import Matcher
from combench.combiner.rewriter import Rewriter
from combench.combiner.sinking import destination
from combench.facts.comparison import compare_outcome
from combench.facts.conditions import HOLDS, UNDECIDED, must_reach
from combench.ir import constants
from combench.ir import opcodes as op
from combench.ir.values import Instruction


def would_lose_a_fact(instruction: Instruction) -> bool:
    target = destination(instruction)
    return target is not None and any(
        user.intrinsic() == "assume" and user.block is not target for user in instruction.users
    )


class SelfProving(Matcher):
    """Asks about an assume's condition from just behind it, as LLVM 3.7 did by mistake."""

    def __init__(self, rules: Matcher) -> None:
        super().__init__([*rules.names, "consume_assume"])
        self._rules = rules
        self._tally = len(rules.names)

    def visit(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        context = _behind_its_assume(instruction) if instruction.opcode == op.ICMP else None
        if context is not None and not instruction.operands[0].is_constant():
            rewriter.tried(self._tally)
            left, right = instruction.operands
            outcome = compare_outcome(instruction.predicate, left, right, context, rewriter.depth)
            if outcome != UNDECIDED:
                rewriter.replace(instruction, constants.boolean(instruction.type, outcome == HOLDS))
                return rewriter.fired(self._tally)
        return self._rules.visit(rewriter, instruction)


def _behind_its_assume(compare: Instruction) -> Instruction | None:
    for user in compare.users:
        if user.intrinsic() == "assume" and must_reach(compare, user):
            return user.next
    return None
