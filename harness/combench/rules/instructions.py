"""The instructions that rules can speak of."""

from typing import NamedTuple

from combench.ir import flags as fl
from combench.ir import opcodes as op


class Form(NamedTuple):
    arity: int
    flags: int = 0  # those that it can carry


FORMS = {
    **dict.fromkeys((op.ADD, op.SUB, op.MUL, op.SHL), Form(2, fl.NO_WRAP)),
    **dict.fromkeys((op.UDIV, op.SDIV, op.LSHR, op.ASHR), Form(2, fl.EXACT)),
    **dict.fromkeys((op.UREM, op.SREM, op.AND, op.XOR), Form(2)),
    op.OR: Form(2, fl.DISJOINT),
    op.TRUNC: Form(1, fl.NO_WRAP),
    op.ZEXT: Form(1, fl.NNEG),
    op.SEXT: Form(1),
    op.ICMP: Form(2, fl.SAMESIGN),
    op.SELECT: Form(3),
    **dict.fromkeys((op.SMIN, op.SMAX, op.UMIN, op.UMAX, op.UADD_SAT, op.USUB_SAT), Form(2)),
    **dict.fromkeys((op.ABS, op.CTLZ, op.CTTZ), Form(2)),
    **dict.fromkeys((op.CTPOP, op.BSWAP), Form(1)),
    **dict.fromkeys((op.FSHL, op.FSHR), Form(3)),
}

# Their second operand is a constant truth that makes one input poison.
WITH_POISON_SWITCH = (op.ABS, op.CTLZ, op.CTTZ)

FLAGS = {
    name: fl.BY_KEYWORD[name] for name in ("nuw", "nsw", "exact", "disjoint", "nneg", "samesign")
}
