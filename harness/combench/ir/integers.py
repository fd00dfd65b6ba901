"""Fixed-width integers, held as their signed values.

Signed form keeps masks such as -1 and -256 small, so that compiled code needs no heap integers.
"""

from typing import Final

MAX_WIDTH: Final = 128  # wider integer types are kept, but not modelled


def wrap(number: int, width: int) -> int:
    """The signed value of the low `width` bits of `number`."""
    if -1 <= number >> (width - 1) <= 0:
        return number
    half = 1 << (width - 1)
    return ((number + half) & (half + half - 1)) - half


def unsigned(number: int, width: int) -> int:
    """The unsigned value of the low `width` bits of `number`."""
    return number if number >> width == 0 else number & ((1 << width) - 1)


def fits_signed(number: int, width: int) -> bool:
    return -1 <= number >> (width - 1) <= 0


def fits_unsigned(number: int, width: int) -> bool:
    return number >> width == 0


def low_bits(count: int, width: int) -> int:
    """The lowest `count` bits set."""
    return -1 if count >= width else (1 << count) - 1


def high_bits(count: int, width: int) -> int:
    """The highest `count` bits set."""
    if count <= 0:
        return 0
    return -1 if count >= width else -1 << (width - count)


def shift_left(number: int, count: int) -> int:
    return number << max(0, min(count, MAX_WIDTH))


def shift_right(number: int, count: int) -> int:
    return number >> max(0, min(count, MAX_WIDTH))


def logical_shift_right(number: int, count: int, width: int) -> int:
    return number >> count if number >= 0 else (number >> count) & ~high_bits(count, width)


def quotient(dividend: int, divisor: int) -> int:
    """Division that rounds toward zero, as LLVM's does. Dividing by zero gives zero."""
    if divisor == 0:
        return 0
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def remainder(dividend: int, divisor: int) -> int:
    return dividend - quotient(dividend, divisor) * divisor


def leading_zeros(number: int, width: int) -> int:
    number = wrap(number, width)
    return 0 if number < 0 else width - number.bit_length()


def trailing_zeros(number: int, width: int) -> int:
    return width if number == 0 else min(width, (number & -number).bit_length() - 1)


def population(number: int, width: int) -> int:
    return unsigned(number, width).bit_count()


def log2(number: int, width: int) -> int:
    """The position of the highest set bit, or -1 if there is none."""
    return width - 1 - leading_zeros(number, width)


def is_power_of_two(number: int, width: int) -> bool:
    number = unsigned(number, width)
    return number != 0 and number & (number - 1) == 0


def swap_bytes(number: int, width: int) -> int:
    return int.from_bytes(unsigned(number, width).to_bytes(width // 8, "little"), "big")
