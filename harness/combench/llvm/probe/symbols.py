"""The functions of LLVM that the probe wraps or calls, by the role that hooks.c gives them."""

import re
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from multi_demangle import demangle_symbol

_COMBINER = r"_ZN4llvm(16InstCombinerImpl|12InstCombiner)"
_MANGLED = {
    "combine": r"_ZL31combineInstructionsOverFunction\w+",
    "prepare": _COMBINER + r"15prepareWorklistE\w+",
    "drain": _COMBINER + r"3runEv",
    "visit": r"_ZN4llvm11InstVisitorINS_(16InstCombinerImpl|12InstCombiner)E\w+E5visitERS\w_",
    "fold_instruction": r"_ZN4llvm23ConstantFoldInstructionE\w+",
    "fold_constant": r"_ZN4llvm20ConstantFoldConstantE\w+",
    "run_pass": r"_ZN4llvm15InstCombinePass3runE\w+",
    "run_legacy_pass": r"_ZN4llvm24InstructionCombiningPass13runOnFunctionE\w+",
    "name": r"_ZNK4llvm5Value7getNameEv",
    "instruction_count": r"_ZNK4llvm8Function19getInstructionCountEv",
}
# The C API, which a static link may drop. hooks.c uses it whole or not at all.
_C_API = {
    "module": "LLVMGetGlobalParent",
    "named_function": "LLVMGetNamedFunction",
    "first_variable": "LLVMGetFirstGlobal",
    "next_variable": "LLVMGetNextGlobal",
    "first_alias": "LLVMGetFirstGlobalAlias",
    "next_alias": "LLVMGetNextGlobalAlias",
    "first_ifunc": "LLVMGetFirstGlobalIFunc",
    "next_ifunc": "LLVMGetNextGlobalIFunc",
    "first_function": "LLVMGetFirstFunction",
    "next_function": "LLVMGetNextFunction",
    "first_block": "LLVMGetFirstBasicBlock",
    "next_block": "LLVMGetNextBasicBlock",
    "first_instruction": "LLVMGetFirstInstruction",
    "next_instruction": "LLVMGetNextInstruction",
    "as_intrinsic": "LLVMIsAIntrinsicInst",
    "callee": "LLVMGetCalledValue",
}
# Link-time optimisation renames local symbols. Any other suffix marks a fragment or a variation.
_RENAMED = r"(\.(llvm|lto_priv|__uniq)\.\d+)*"

PATTERNS = {role: f"^{pattern}{_RENAMED}$" for role, pattern in (_MANGLED | _C_API).items()}
REQUIRED = frozenset({"combine", "drain", "name", "instruction_count"})
FOLDS = frozenset({"fold_instruction", "fold_constant"})
VISITS = frozenset({"visit"})
C_API = frozenset(_C_API)


class Symbol(TypedDict):
    file: str
    offset: int
    name: str


class CapLocation(NamedTuple):
    argument: int
    # Where "verify-fixpoint" lies if the argument points to options, or -1 if it is the cap.
    verify_offset: int


@dataclass(frozen=True)
class Symbols:
    found: dict[str, Symbol]

    def has(self, roles: frozenset[str]) -> bool:
        return roles <= self.found.keys()

    def without(self, roles: frozenset[str]) -> "Symbols":
        return Symbols({role: each for role, each in self.found.items() if role not in roles})

    def in_whole_groups(self) -> "Symbols":
        groups = (C_API, FOLDS)
        return self.without(frozenset().union(*(each for each in groups if not self.has(each))))

    def cap_location(self) -> CapLocation | None:
        """Read from the signature, which changes every few releases and with some patches."""
        signature = demangle_symbol(self.found["combine"]["name"].partition(".")[0])
        parameters = re.split(r", |\)", signature.partition("(")[2])
        if "llvm::InstCombineOptions const&" in parameters:
            # While the pass could use loop information, that option came first.
            verify_offset = int("llvm::LoopInfo*" in parameters)
            return CapLocation(parameters.index("llvm::InstCombineOptions const&"), verify_offset)
        if "unsigned int" in parameters:
            return CapLocation(parameters.index("unsigned int"), -1)
        return None
