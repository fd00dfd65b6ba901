"""Chains of folds as one, which `policies/fused.rules` places. Neither resizes the indices."""

from combench.combiner.folds.addresses import gep_to_bytes
from combench.combiner.offsets import merged_flags
from combench.combiner.rewriter import Rewriter
from combench.facts import pointers
from combench.ir import constants
from combench.ir.values import Instruction


def resize_indices_then_gep_to_bytes(rewriter: Rewriter, gep: Instruction) -> bool:
    return pointers.has_constant_indices(gep) and gep_to_bytes(rewriter, gep)


def resize_indices_then_merge_geps(rewriter: Rewriter, gep: Instruction) -> bool:
    """This spares the GEP of bytes in between, too."""
    inner = gep.operands[0]
    if inner.uses > rewriter.max_inner_uses:
        return False
    if not pointers.has_constant_indices(gep) or not pointers.has_constant_indices(inner):
        return False
    total = pointers.constant_offset(inner) + pointers.constant_offset(gep)
    offset = constants.integer(rewriter.module.types.integer(gep.type.index_width), total)
    flags = merged_flags(inner.flags, gep.flags)
    return rewriter.replace(gep, rewriter.add_bytes(inner.operands[0], offset, flags))
