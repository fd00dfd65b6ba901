"""What each pure operation gives on one lane. An integer is held unsigned, and poison is None."""

import math
import operator
import struct

POISON = None


class UndefinedBehaviourError(Exception):
    pass


class UndecidedError(Exception):
    """The run is too long, or depends on what LLVM leaves open."""


def signed(number, width):
    return number - (number >> (width - 1) << width)


def _wrapped(as_unsigned, as_signed, width, flags):
    result = as_unsigned % (1 << width)
    if "nuw" in flags and result != as_unsigned:
        return POISON
    return POISON if "nsw" in flags and signed(result, width) != as_signed else result


_RING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
BINARY = (*_RING, *_BITWISE, *_DIVISIONS, "shl", "lshr", "ashr")


def binary(name, flags, width, left, right):
    if name in _DIVISIONS:
        return _divide(name, flags, width, left, right)
    if left is POISON or right is POISON:
        return POISON
    if name in _BITWISE:
        return POISON if "disjoint" in flags and left & right else _BITWISE[name](left, right)
    if name in _RING:
        as_signed = _RING[name](signed(left, width), signed(right, width))
        return _wrapped(_RING[name](left, right), as_signed, width, flags)
    if right >= width:
        return POISON
    if name == "shl":
        return _wrapped(left << right, signed(left, width) << right, width, flags)
    if "exact" in flags and left % (1 << right):
        return POISON
    return ((left if name == "lshr" else signed(left, width)) >> right) % (1 << width)


def _divide(name, flags, width, left, right):
    if right is POISON or right == 0:
        raise UndefinedBehaviourError
    if name[0] == "s" and signed(right, width) == -1 and left in (POISON, 1 << (width - 1)):
        raise UndefinedBehaviourError
    if left is POISON:
        return POISON
    if name[0] == "s":
        left, right = signed(left, width), signed(right, width)
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    rest = left - quotient * right
    if "exact" in flags and rest:
        return POISON
    return (quotient if name.endswith("div") else rest) % (1 << width)


def compare(predicate, flags, width, left, right):
    if left is POISON or right is POISON:
        return POISON
    if "samesign" in flags and (left ^ right) >> (width - 1):
        return POISON
    if predicate[0] == "s":
        left, right = signed(left, width), signed(right, width)
    return int(getattr(operator, predicate[-2:])(left, right))


def resize(name, flags, source_width, width, value):
    if value is POISON or ("nneg" in flags and value >> (source_width - 1)):
        return POISON
    if name == "trunc":
        return _wrapped(value, signed(value, source_width), width, flags)
    return (signed(value, source_width) if name == "sext" else value) % (1 << width)


def _clamped(number, width, is_signed):
    least = -(1 << (width - 1)) if is_signed else 0
    return min(max(number, least), least + (1 << width) - 1)


def _digits(number, width):
    return f"{number:0{width}b}"


def _leading_zeros(digits, zero_is_poison):
    return POISON if zero_is_poison and "1" not in digits else len(digits.partition("1")[0])


# Each takes the width first, and may give a number that has yet to be wrapped.
INTRINSICS = {
    "umin": lambda w, x, y: min(x, y),
    "umax": lambda w, x, y: max(x, y),
    "smin": lambda w, x, y: min(signed(x, w), signed(y, w)),
    "smax": lambda w, x, y: max(signed(x, w), signed(y, w)),
    "abs": lambda w, x, strict: POISON if strict and x == 1 << (w - 1) else abs(signed(x, w)),
    "ctpop": lambda w, x: _digits(x, w).count("1"),
    "ctlz": lambda w, x, strict: _leading_zeros(_digits(x, w), strict),
    "cttz": lambda w, x, strict: _leading_zeros(_digits(x, w)[::-1], strict),
    "bswap": lambda w, x: int.from_bytes(x.to_bytes(w // 8, "little"), "big"),
    "bitreverse": lambda w, x: int(_digits(x, w)[::-1], 2),
    "fshl": lambda w, x, y, n: (x << w | y) << n % w >> w,
    "fshr": lambda w, x, y, n: (x << w | y) >> n % w,
    "uadd.sat": lambda w, x, y: _clamped(x + y, w, False),
    "usub.sat": lambda w, x, y: _clamped(x - y, w, False),
    "sadd.sat": lambda w, x, y: _clamped(signed(x, w) + signed(y, w), w, True),
    "ssub.sat": lambda w, x, y: _clamped(signed(x, w) - signed(y, w), w, True),
}


def intrinsic(name, width, *operands):
    result = POISON if POISON in operands else INTRINSICS[name](width, *operands)
    return result if result is POISON else result % (1 << width)


def with_overflow(name, width, left, right):
    """For `sadd`, `umul` and their like."""
    if left is POISON or right is POISON:
        return POISON, POISON
    overflows = binary(name[1:], [f"n{name[0]}w"], width, left, right) is POISON
    return binary(name[1:], [], width, left, right), int(overflows)


def three_way(name, source_width, width, left, right):
    """For `scmp` and `ucmp`."""
    if left is POISON or right is POISON:
        return POISON
    above, below = (compare(name[0] + way, [], source_width, left, right) for way in ("gt", "lt"))
    return (above - below) % (1 << width)


def rounded(number, type):
    try:
        return struct.unpack("f", struct.pack("f", number))[0] if type == "float" else number
    except OverflowError:
        return math.copysign(math.inf, number)


def _float_quotient(left, right):
    if right:
        return left / right
    return left * math.copysign(math.inf, right)


FLOAT_OPERATIONS = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _float_quotient,
    "fneg": operator.neg,
    "fabs": abs,
    "fpext": float,
    "fptrunc": float,
}


def breaks_float_promise(flags, number):
    if not isinstance(number, float):
        return number is POISON
    return ("nnan" in flags and math.isnan(number)) or ("ninf" in flags and math.isinf(number))


def float_operation(name, flags, type, *operands):
    if any(breaks_float_promise(flags, operand) for operand in operands):
        return POISON
    result = rounded(FLOAT_OPERATIONS[name](*operands), type)
    return POISON if breaks_float_promise(flags, result) else result


def float_compare(predicate, flags, left, right):
    if breaks_float_promise(flags, left) or breaks_float_promise(flags, right):
        return POISON
    if predicate in ("true", "false"):
        return int(predicate == "true")
    if math.isnan(left) or math.isnan(right):
        return int(predicate[0] == "u")
    if predicate in ("ord", "uno"):
        return int(predicate == "ord")
    return int(getattr(operator, predicate[1:])(left, right))


def to_float(name, flags, width, type, value):
    if value is POISON or ("nneg" in flags and value >> (width - 1)):
        return POISON
    number = signed(value, width) if name == "sitofp" else value
    if type == "float" and float(number) != number:
        raise UndecidedError  # Python would round twice
    return rounded(float(number), type)


def from_float(name, width, value):
    if value is POISON or not math.isfinite(value):
        return POISON
    fits = _clamped(int(value), width, name == "fptosi") == int(value)
    return int(value) % (1 << width) if fits else POISON
