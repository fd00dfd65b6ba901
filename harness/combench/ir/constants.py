"""Constants, interned on their types so that `is` compares them."""

import math
import struct

from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import types
from combench.ir.integers import unsigned, wrap
from combench.ir.types import Type
from combench.ir.values import Value


def integer(type: Type, number: int) -> Value:
    """The low bits of `number`, in every lane if `type` is a vector."""
    number = wrap(number, type.width)
    found = type.integers.get(number)
    if found is None:
        found = Value(op.INT, type, _integer_text(type, number))
        found.number = number
        type.integers[number] = found
    return found


def _integer_text(type: Type, number: int) -> str:
    scalar = str(number) if type.width > 1 else "true" if number else "false"
    if type.kind != types.VECTOR:
        return scalar
    return f"splat (i{type.width} {scalar})" if number else "zeroinitializer"


def boolean(type: Type, truth: bool) -> Value:
    return integer(type, -1 if truth else 0)


def spelled(opcode: int, type: Type, text: str) -> Value:
    found = type.constants.get(text)
    if found is None:
        type.constants[text] = found = Value(opcode, type, text)
    return found


def opaque(type: Type, text: str) -> Value:
    return spelled(op.OPAQUE_CONSTANT, type, text)


def poison(type: Type) -> Value:
    return spelled(op.POISON, type, "poison")


def undef(type: Type) -> Value:
    return spelled(op.UNDEF, type, "undef")


def zero(type: Type) -> Value:
    if type.width:
        return integer(type, 0)
    if type.kind == types.POINTER:
        return spelled(op.NULL, type, "null")
    if is_modelled_float(type):
        return floating(type, 0.0)
    return opaque(type, "zeroinitializer")


def is_uniform(constant: Value) -> bool:
    """Whether it is all zeros, all undef or all poison, so that every part of it is too."""
    return constant.text == "zeroinitializer" or constant.is_undefined()


def filled_like(uniform: Value, type: Type) -> Value:
    return spelled(uniform.opcode, type, uniform.text) if uniform.is_undefined() else zero(type)


def is_modelled_float(type: Type) -> bool:
    return type.text in ("float", "double")


def floating(type: Type, number: float) -> Value:
    """`number`, rounded to `type`. Every `float` is exactly a `double`, so both keep its bits."""
    if type.text == "float" and math.isfinite(number):
        try:
            number = struct.unpack("<f", struct.pack("<f", number))[0]
        except OverflowError:
            number = math.copysign(math.inf, number)
    return floating_bits(type, int.from_bytes(struct.pack(">d", number), "big"))


def floating_bits(type: Type, bits: int) -> Value:
    found = spelled(op.FLOAT, type, f"0x{bits:016X}")
    found.number = bits
    return found


def float_value(constant: Value) -> float:
    return float(struct.unpack(">d", constant.number.to_bytes(8, "big"))[0])


def is_subnormal(value: Value) -> bool:
    if value.opcode != op.FLOAT:
        return False
    least_normal = math.ldexp(1.0, -126 if value.type.text == "float" else -1022)
    return 0 < abs(float_value(value)) < least_normal


def to_bits(constant: Value) -> int:
    """The bit pattern of an integer or floating-point constant, as an unsigned number."""
    if constant.type.text != "float":
        return unsigned(constant.number, constant.type.size_in_bits)
    if math.isnan(float_value(constant)):
        bits = constant.number
        return (bits >> 63) << 31 | 0xFF << 23 | (bits >> 29) & 0x7FFFFF
    return int.from_bytes(struct.pack(">f", float_value(constant)), "big")


def from_bits(type: Type, bits: int) -> Value | None:
    if type.kind == types.INTEGER:
        return integer(type, bits)
    if type.text == "double":
        return floating_bits(type, bits)
    if type.text == "float":
        number = struct.unpack(">f", bits.to_bytes(4, "big"))[0]
        if math.isnan(number):  # converting one could change its payload
            return floating_bits(type, (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29)
        return floating(type, number)
    return zero(type) if bits == 0 and type.kind == types.POINTER else None


def cast(opcode: int, operand: Value, type: Type) -> Value:
    text = f"{op.NAMES[opcode]} ({operand.type.text} {operand.text} to {type.text})"
    found = spelled(op.CONSTANT_CAST, type, text)
    found.operands = [operand]
    return found


def cast_opcode(cast: Value) -> int:
    return op.BY_NAME[cast.text.partition(" ")[0]]


def gep(source_type: Type, operands: list[Value], flags: int, in_range: str = "") -> Value:
    """`in_range` is the text of the `inrange(...)` that a vtable's address carries."""
    listed = ", ".join([f"{operand.type.text} {operand.text}" for operand in operands])
    qualifiers = fl.keywords(flags) + (f" {in_range}" if in_range else "")
    text = f"getelementptr{qualifiers} ({source_type.text}, {listed})"
    found = spelled(op.CONSTANT_GEP, operands[0].type, text)
    found.operands = operands
    found.source_type = source_type
    found.flags = flags
    return found


def in_range_of(gep: Value) -> tuple[int, int] | None:
    if "inrange" not in gep.text:
        return None
    head, _, rest = gep.text.partition("(")
    if not head.endswith("inrange"):
        return None
    low, high = rest.partition(")")[0].split(", ")
    return int(low), int(high)
