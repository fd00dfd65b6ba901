"""What each instruction gives, when that is poison, and when running it is undefined behaviour."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.rules.formulas import (
    FALSE,
    TRUE,
    Datum,
    Integer,
    Truth,
    any_of,
    greatest,
    integer,
    least,
    where,
)

# When the instruction has each flag.
Flags = Mapping[int, Truth]

_RING: dict[int, Callable[[Integer, Integer], Integer]] = {
    op.ADD: operator.add,
    op.SUB: operator.sub,
    op.MUL: operator.mul,
}

_VALUES: dict[int, Callable[..., Integer]] = {
    op.ADD: lambda a, b: a.signed + b.signed,
    op.SUB: lambda a, b: a.signed - b.signed,
    op.MUL: lambda a, b: a.signed * b.signed,
    op.UDIV: lambda a, b: a.unsigned.quotient(b.unsigned),
    op.SDIV: lambda a, b: a.signed.quotient(b.signed),
    op.UREM: lambda a, b: a.unsigned.remainder(b.unsigned),
    op.SREM: lambda a, b: a.signed.remainder(b.signed),
    op.SHL: lambda a, n: a.signed << n.unsigned,
    op.LSHR: lambda a, n: a.unsigned >> n.unsigned,
    op.ASHR: lambda a, n: a.signed >> n.unsigned,
    op.AND: lambda a, b: a.signed & b.signed,
    op.OR: lambda a, b: a.signed | b.signed,
    op.XOR: lambda a, b: a.signed ^ b.signed,
    op.TRUNC: lambda a: a.signed,
    op.ZEXT: lambda a: a.unsigned,
    op.SEXT: lambda a: a.signed,
    op.SMIN: lambda a, b: least(a.signed, b.signed),
    op.SMAX: lambda a, b: greatest(a.signed, b.signed),
    op.UMIN: lambda a, b: least(a.unsigned, b.unsigned),
    op.UMAX: lambda a, b: greatest(a.unsigned, b.unsigned),
    op.UADD_SAT: lambda a, b: least(a.unsigned + b.unsigned, (1 << a.width) - 1),
    op.USUB_SAT: lambda a, b: greatest(a.unsigned - b.unsigned, 0),
    op.ABS: lambda a, _: abs(a.signed),
    op.CTLZ: lambda a, _: a.signed.leading_zeros(a.width),
    op.CTTZ: lambda a, _: a.signed.trailing_zeros(a.width),
    op.CTPOP: lambda a: _count_ones(a.signed, range(a.width)),
    op.BSWAP: lambda a: _swap_bytes(a),
    op.FSHL: lambda a, b, n: _joined(a, b) >> integer(a.width) - _rotation(n),
    op.FSHR: lambda a, b, n: _joined(a, b) >> _rotation(n),
}


def execute(
    opcode: int, operands: Sequence[Datum], width: int, flags: Flags, predicate: int = 0
) -> Datum:
    """The result, which has `width` bits."""
    if opcode == op.SELECT:
        result = _select(*operands)
    else:
        result = _spreading_poison(opcode, operands, width, flags, predicate)
    return replace(
        result, opcode=opcode, operands=tuple(operands), predicate=predicate, flags=flags
    )


def _spreading_poison(
    opcode: int, operands: Sequence[Datum], width: int, flags: Flags, predicate: int
) -> Datum:
    if opcode == op.ICMP:
        value = where(_compare(predicate, *operands), -1, 0)
    elif flags.get(fl.DISJOINT) is TRUE:
        value = _VALUES[op.ADD](*operands)  # the same unless it is poison, and easier on Z3
    else:
        value = _VALUES[opcode](*operands)
    poison = any_of(
        *[operand.poison for operand in operands],
        _is_out_of_domain(opcode, operands[0], operands[-1]),
        *[has & ~keeps_promise(opcode, flag, operands, width) for flag, has in flags.items()],
    )
    return Datum(value.wrap(width), width, poison)


def is_undefined_behaviour(value: Datum) -> Truth:
    """Whether it is so to compute `value`, its operands included."""
    divisions = [each for each in value.tree() if op.is_division(each.opcode)]
    return any_of(*[_is_bad_division(each.opcode, *each.operands) for each in divisions])


def _is_bad_division(opcode: int, a: Datum, b: Datum) -> Truth:
    overflows = (a.poison | _is_signed_min(a)) & b.signed.equals(-1)
    return b.poison | b.signed.equals(0) | (overflows if opcode in (op.SDIV, op.SREM) else FALSE)


def keeps_promise(opcode: int, flag: int, operands: Sequence[Datum], width: int) -> Truth:
    a, b = operands[0], operands[-1]
    match flag:
        case fl.NUW:
            return _unwrapped(opcode, a.unsigned, b.unsigned, b).fits_unsigned(width)
        case fl.NSW:
            return _unwrapped(opcode, a.signed, b.signed, b).fits_signed(width)
        case fl.EXACT if op.is_shift(opcode):
            bits = a.unsigned if opcode == op.LSHR else a.signed
            return (bits >> b.unsigned << b.unsigned).wrap(width).equals(a.signed)
        case fl.EXACT:
            return _VALUES[op.UREM if opcode == op.UDIV else op.SREM](a, b).equals(0)
        case fl.DISJOINT:
            return (a.signed & b.signed).equals(0)
        case fl.NNEG:
            return a.signed >= 0
    assert flag == fl.SAMESIGN
    return (a.signed ^ b.signed) >= 0


def _unwrapped(opcode: int, left: Integer, right: Integer, count: Datum) -> Integer:
    if opcode == op.TRUNC:
        return left
    return left << count.unsigned if opcode == op.SHL else _RING[opcode](left, right)


def _is_out_of_domain(opcode: int, a: Datum, b: Datum) -> Truth:
    if op.is_shift(opcode):
        return b.unsigned >= a.width
    if opcode == op.ABS:
        return _is_set(b) & _is_signed_min(a)
    return _is_set(b) & a.signed.equals(0) if opcode in (op.CTLZ, op.CTTZ) else FALSE


def _select(condition: Datum, a: Datum, b: Datum) -> Datum:
    first = _is_set(condition)
    return Datum(
        where(first, a.signed, b.signed),
        a.width,
        condition.poison | (first & a.poison) | (~first & b.poison),
        where(first, a.provenance, b.provenance),
    )


def _compare(predicate: int, a: Datum, b: Datum) -> Truth:
    name = pr.INTEGER_NAMES[predicate]
    if name in ("eq", "ne"):
        return a.signed.equals(b.signed) if name == "eq" else ~a.signed.equals(b.signed)
    sides = (a.signed, b.signed) if name[0] == "s" else (a.unsigned, b.unsigned)
    holds: Truth = getattr(operator, name[1:])(*sides)
    return holds


def _is_set(truth: Datum) -> Truth:
    return truth.signed < 0


def _is_signed_min(a: Datum) -> Truth:
    return a.signed.equals(-1 << a.width - 1)


def _joined(high: Datum, low: Datum) -> Integer:
    return (high.unsigned << high.width) | low.unsigned


def _rotation(count: Datum) -> Integer:
    width = count.width
    if width > 1 and width.bit_count() == 1:
        return count.signed.unsigned(width.bit_length() - 1)
    return count.unsigned.remainder(integer(width))


def _count_ones(number: Integer, positions: range) -> Integer:
    if (half := len(positions) // 2) == 0:
        return (number >> positions[0]).unsigned(1)
    return _count_ones(number, positions[:half]) + _count_ones(number, positions[half:])


def _swap_bytes(a: Datum) -> Integer:
    starts = range(0, a.width, 8)
    return reduce(operator.or_, [(a.signed >> n).unsigned(8) << a.width - 8 - n for n in starts])
