"""Which integer types the target is content to compute in."""

from typing import Final

from combench.ir import types
from combench.ir.types import Type

COMMON_WIDTHS: Final = (8, 16, 32)


def is_worth_retyping(old: Type, new: Type) -> bool:
    """Never from a good width to an odd one, nor from an odd one to a wider odd one."""
    if old.kind != types.INTEGER or new.kind != types.INTEGER:
        return False
    return is_worth_resizing(old, new.width)


def is_worth_resizing(old: Type, width: int) -> bool:
    native = old.table.layout.native_widths
    if width == 1 or width in native or (width < old.width and width in COMMON_WIDTHS):
        return True
    was_good = old.width == 1 or old.width in native or old.width in COMMON_WIDTHS
    return not was_good and width <= old.width
