"""The words that may qualify an instruction."""

PREDICATES = ("eq", "eq", "ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
FLOAT_PREDICATES = (
    *("oeq", "one", "olt", "ole", "ogt", "oge", "ord", "false"),
    *("ueq", "une", "ult", "ule", "ugt", "uge", "uno", "true"),
)
FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), ("nuw", "nsw")),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), ("exact",)),
    **dict.fromkeys(("zext", "uitofp"), ("nneg",)),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "fneg", "fcmp"), ("nnan", "ninf", "nsz")),
    "or": ("disjoint",),
    "icmp": ("samesign",),
    "getelementptr": ("inbounds", "nusw", "nuw"),
}
