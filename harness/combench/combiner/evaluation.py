"""Works out pure operations on constants. None means that the result has no simpler form."""

import math

from combench.facts.non_zero import is_null_apart
from combench.facts.pointers import base_and_offset
from combench.ir import constants, integers, types
from combench.ir import flags as fl
from combench.ir import opcodes as op
from combench.ir import predicates as pr
from combench.ir.integers import unsigned
from combench.ir.types import Type
from combench.ir.values import Value


def evaluate(opcode: int, type: Type, operands: list[Value], predicate: int) -> Value | None:
    """Flags are ignored, as in LLVM: the wrapped result refines the poison that they allow."""
    first = operands[0]
    if opcode in (op.SELECT, op.VECTOR_SELECT):
        return operands[1 if first.number else 2] if first.opcode == op.INT else None
    if opcode == op.FREEZE:
        return first if first.opcode in (op.INT, op.FLOAT, op.NULL, op.GLOBAL) else None
    if opcode > op.FCMP:
        return None
    if any(operand.opcode == op.POISON for operand in operands):
        return constants.poison(type)
    if op.is_integer_binary(opcode) and op.UNDEF in (first.opcode, operands[1].opcode):
        return with_undef(opcode, first, operands[1])
    if op.is_cast(opcode):
        return _cast(opcode, first, type)
    if opcode == op.ICMP:
        return _compare(predicate, first, operands[1], type)
    if all(operand.opcode == op.FLOAT for operand in operands):
        return _float_operation(opcode, type, operands, predicate)
    if any(operand.opcode != op.INT for operand in operands):
        return None
    numbers = [operand.number for operand in operands]
    if op.is_pure_intrinsic(opcode):
        result = _intrinsic(opcode, numbers, type)
    else:
        result = _binary(opcode, numbers[0], numbers[1], type)
    return constants.poison(type) if result is None else constants.integer(type, result)


def with_undef(opcode: int, left: Value, right: Value) -> Value:
    """An integer operation on an undef, which is taken as whatever makes the result simplest."""
    type = left.type
    if op.is_shift(opcode) or op.is_division(opcode):
        if right.opcode == op.UNDEF or (op.is_division(opcode) and right.is_integer(0)):
            return constants.poison(type)
        is_idle = right.is_integer(0 if op.is_shift(opcode) else 1)
        return left if is_idle and opcode not in (op.UREM, op.SREM) else constants.zero(type)
    if opcode in (op.ADD, op.SUB, op.XOR):
        return constants.zero(type) if opcode == op.XOR and left is right else constants.undef(type)
    other = right if left.opcode == op.UNDEF else left
    if opcode == op.MUL:
        gives_any = other.opcode == op.INT and other.number & 1 == 1
    else:
        gives_any = other.is_integer(-1 if opcode == op.AND else 0)
    if gives_any or left is right:
        return constants.undef(type)
    return constants.integer(type, -1 if opcode == op.OR else 0)


def _binary(opcode: int, left: int, right: int, type: Type) -> int | None:
    width = type.width
    if op.is_shift(opcode):
        count = unsigned(right, width)
        if count >= width:
            return None
        if opcode == op.SHL:
            return left << count
        return (unsigned(left, width) if opcode == op.LSHR else left) >> count
    if op.is_division(opcode):
        if opcode in (op.UDIV, op.UREM):
            left, right = unsigned(left, width), unsigned(right, width)
        if right == 0 or (right == -1 and left == type.signed_min):
            return None
        if opcode in (op.UDIV, op.SDIV):
            return integers.quotient(left, right)
        return integers.remainder(left, right)
    if op.is_bitwise(opcode):
        return (
            left & right if opcode == op.AND else left | right if opcode == op.OR else left ^ right
        )
    return left + right if opcode == op.ADD else left - right if opcode == op.SUB else left * right


def _intrinsic(opcode: int, numbers: list[int], type: Type) -> int | None:
    width, first = type.width, numbers[0]
    if opcode == op.CTPOP:
        return integers.population(first, width)
    if opcode == op.BSWAP:
        return integers.swap_bytes(first, width)
    second = numbers[1]
    if opcode in (op.SMIN, op.SMAX):
        return min(first, second) if opcode == op.SMIN else max(first, second)
    if opcode == op.ABS:
        return None if second and first == type.signed_min else abs(first)
    if opcode in (op.CTLZ, op.CTTZ):
        count = integers.leading_zeros if opcode == op.CTLZ else integers.trailing_zeros
        return None if second and first == 0 else count(first, width)
    first, second = unsigned(first, width), unsigned(second, width)
    if opcode in (op.UMIN, op.UMAX):
        return min(first, second) if opcode == op.UMIN else max(first, second)
    if opcode == op.UADD_SAT:
        return min(first + second, unsigned(-1, width))
    if opcode == op.USUB_SAT:
        return max(first - second, 0)
    amount = unsigned(numbers[2], width) % width
    return (first << width | second) >> (width - amount if opcode == op.FSHL else amount)


def _compare(predicate: int, left: Value, right: Value, type: Type) -> Value | None:
    if left.opcode == op.INT and right.opcode == op.INT:
        return constants.boolean(type, pr.holds(predicate, left.number, right.number))
    if left.type.kind != types.POINTER or left.is_undefined() or not right.is_constant():
        return None
    if left is right:
        return constants.boolean(type, predicate & pr.EQUAL != 0)
    left_address, right_address = _address(left), _address(right)
    if left_address is not None and right_address is not None:
        return constants.boolean(type, pr.holds(predicate, left_address, right_address))
    if not pr.is_equality(predicate):
        return None
    left_base, left_offset = base_and_offset(left, fl.INBOUNDS)
    right_base, right_offset = base_and_offset(right, fl.INBOUNDS)
    if left_base is right_base:
        return constants.boolean(type, pr.holds(predicate, left_offset, right_offset))
    if (right.opcode == op.NULL and is_null_apart(left_base)) or (
        left.opcode == op.NULL and is_null_apart(right_base)
    ):
        return constants.boolean(type, predicate == pr.NE)
    if _has_own_address(left) and _has_own_address(right):
        return constants.boolean(type, predicate == pr.NE)
    return None


def _address(pointer: Value) -> int | None:
    """The number that a constant pointer was made from."""
    if pointer.opcode != op.CONSTANT_CAST:
        return 0 if pointer.opcode == op.NULL else None
    source, type = pointer.operands[0], pointer.type
    is_whole = source.type.width == type.size_in_bits == type.index_width
    return source.number if source.opcode == op.INT and is_whole else None


def _has_own_address(constant: Value) -> bool:
    symbol = constant.symbol
    if symbol is None or not symbol.is_object() or symbol.is_interposable():
        return False
    is_empty = symbol.value_type is not None and symbol.value_type.size <= 0
    return not is_empty and "unnamed_addr" not in symbol.keywords


def _cast(opcode: int, source: Value, type: Type) -> Value | None:
    if source.opcode == op.UNDEF:
        keeps_zeros = opcode in (op.ZEXT, op.SEXT, op.UITOFP, op.SITOFP)
        return constants.zero(type) if keeps_zeros else constants.undef(type)
    if opcode in (op.PTRTOINT, op.INTTOPTR):
        return _pointer_cast(opcode, source, type)
    if source.opcode == op.FLOAT:
        return _float_cast(opcode, source, type)
    if source.opcode != op.INT:
        return None
    is_unsigned = opcode in (op.ZEXT, op.UITOFP, op.BITCAST)
    number = unsigned(source.number, source.type.width) if is_unsigned else source.number
    if opcode <= op.SEXT:
        return constants.integer(type, number)
    if opcode == op.BITCAST:
        return constants.from_bits(type, number) if source.type.kind == types.INTEGER else None
    # Python rounds to a double first, so a `float` is safe only if that step is exact.
    if type.text == "double" or (type.text == "float" and abs(number) <= 1 << 53):
        return constants.floating(type, float(number))
    return None


def _pointer_cast(opcode: int, source: Value, type: Type) -> Value | None:
    pointer = type if opcode == op.INTTOPTR else source.type
    if pointer.kind != types.POINTER or not (type.width or source.type.width):
        return None
    if source.opcode == op.NULL or source.is_integer(0):
        return constants.zero(type)
    undoes = source.opcode == op.CONSTANT_CAST and source.operands[0].type is type
    if undoes and source.type.size_in_bits == type.size_in_bits:
        return source.operands[0]
    return constants.cast(opcode, source, type)


def _float_cast(opcode: int, source: Value, type: Type) -> Value | None:
    if opcode == op.BITCAST and type.kind == types.INTEGER:
        return constants.integer(type, constants.to_bits(source))
    number = constants.float_value(source)
    if math.isnan(number):
        return None
    if opcode in (op.FPTRUNC, op.FPEXT):
        return constants.floating(type, number) if constants.is_modelled_float(type) else None
    if type.kind != types.INTEGER:
        return None
    fits = integers.fits_signed if opcode == op.FPTOSI else integers.fits_unsigned
    if math.isinf(number) or not fits(int(number), type.width):
        return constants.poison(type)
    return constants.integer(type, int(number))


def _float_operation(
    opcode: int, type: Type, operands: list[Value], predicate: int
) -> Value | None:
    left, right = constants.float_value(operands[0]), constants.float_value(operands[-1])
    if opcode == op.FCMP:
        outcome = pr.UNORDERED
        if not math.isnan(left) and not math.isnan(right):
            outcome = pr.EQUAL if left == right else pr.LESS if left < right else pr.GREATER
        return constants.boolean(type, predicate & outcome != 0)
    if opcode == op.FREM or (opcode == op.FDIV and right == 0):
        return None
    if opcode == op.FNEG:
        result = -left
    elif opcode in (op.FADD, op.FSUB):
        result = left + right if opcode == op.FADD else left - right
    else:
        result = left * right if opcode == op.FMUL else left / right
    # Which NaN results is the target's business.
    return None if math.isnan(result) else constants.floating(type, result)
