"""What kind of value a value is. Plain integers, since an enum costs 85% more time."""

from typing import Final

# Integer arithmetic.
ADD: Final = 0
SUB: Final = 1
MUL: Final = 2
UDIV: Final = 3
SDIV: Final = 4
UREM: Final = 5
SREM: Final = 6
SHL: Final = 7
LSHR: Final = 8
ASHR: Final = 9
AND: Final = 10
OR: Final = 11
XOR: Final = 12

# Floating-point arithmetic.
FADD: Final = 13
FSUB: Final = 14
FMUL: Final = 15
FDIV: Final = 16
FREM: Final = 17
FNEG: Final = 18

# Casts.
TRUNC: Final = 19
ZEXT: Final = 20
SEXT: Final = 21
FPTRUNC: Final = 22
FPEXT: Final = 23
FPTOUI: Final = 24
FPTOSI: Final = 25
UITOFP: Final = 26
SITOFP: Final = 27
PTRTOINT: Final = 28
PTRTOADDR: Final = 29
INTTOPTR: Final = 30
BITCAST: Final = 31
ADDRSPACECAST: Final = 32

# Pure intrinsics, which are calls only in the text.
SMIN: Final = 33
SMAX: Final = 34
UMIN: Final = 35
UMAX: Final = 36
ABS: Final = 37
CTPOP: Final = 38
CTLZ: Final = 39
CTTZ: Final = 40
BSWAP: Final = 41
FSHL: Final = 42
FSHR: Final = 43
UADD_SAT: Final = 44
USUB_SAT: Final = 45

# Other modelled instructions.
ICMP: Final = 46
FCMP: Final = 47
SELECT: Final = 48
VECTOR_SELECT: Final = 49  # one scalar condition that picks between whole vectors
FREEZE: Final = 50
PHI: Final = 51
GETELEMENTPTR: Final = 52
ALLOCA: Final = 53
LOAD: Final = 54
STORE: Final = 55
CALL: Final = 56

# Instructions kept as text with holes for their operands.
EXTRACTVALUE: Final = 57
INSERTVALUE: Final = 58
EXTRACTELEMENT: Final = 59
INSERTELEMENT: Final = 60
SHUFFLEVECTOR: Final = 61
PAD: Final = 62
OPAQUE: Final = 63

# Terminators.
BR: Final = 64
SWITCH: Final = 65
RET: Final = 66
UNREACHABLE: Final = 67
INVOKE: Final = 68
OPAQUE_TERMINATOR: Final = 69

# Values that are no instruction. A placeholder stands for a name that is not yet defined.
ARGUMENT: Final = 70
PLACEHOLDER: Final = 71

# Constants.
INT: Final = 72  # an integer, or a vector that repeats one
FLOAT: Final = 73
NULL: Final = 74
UNDEF: Final = 75
POISON: Final = 76
GLOBAL: Final = 77
CONSTANT_GEP: Final = 78
CONSTANT_CAST: Final = 79
OPAQUE_CONSTANT: Final = 80

FIRST_CONSTANT: Final = INT

# In the order of the numbers above.
NAMES: Final = [
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or",
    "xor", "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "trunc", "zext", "sext", "fptrunc",
    "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "ptrtoaddr", "inttoptr",
    "bitcast", "addrspacecast", "smin", "smax", "umin", "umax", "abs", "ctpop", "ctlz", "cttz",
    "bswap", "fshl", "fshr", "uadd_sat", "usub_sat", "icmp", "fcmp", "select", "vector_select",
    "freeze", "phi", "getelementptr", "alloca", "load", "store", "call", "extractvalue",
    "insertvalue", "extractelement", "insertelement", "shufflevector", "pad", "opaque", "br",
    "switch", "ret", "unreachable", "invoke", "opaque_terminator", "argument", "placeholder",
    "int", "float", "null", "undef", "poison", "global", "constant_gep", "constant_cast",
    "opaque_constant",
]  # fmt: skip
BY_NAME: Final = {name: opcode for opcode, name in enumerate(NAMES)}


def is_binary(opcode: int) -> bool:
    return opcode <= FREM


def is_integer_binary(opcode: int) -> bool:
    return opcode <= XOR


def is_division(opcode: int) -> bool:
    return UDIV <= opcode <= SREM


def is_shift(opcode: int) -> bool:
    return SHL <= opcode <= ASHR


def is_bitwise(opcode: int) -> bool:
    return AND <= opcode <= XOR


def is_cast(opcode: int) -> bool:
    return TRUNC <= opcode <= ADDRSPACECAST


def is_pure_intrinsic(opcode: int) -> bool:
    return SMIN <= opcode <= USUB_SAT


def is_min_max(opcode: int) -> bool:
    return SMIN <= opcode <= UMAX


def is_compare(opcode: int) -> bool:
    return ICMP <= opcode <= FCMP


def is_terminator(opcode: int) -> bool:
    return BR <= opcode <= OPAQUE_TERMINATOR


def is_commutative(opcode: int) -> bool:
    return opcode in (ADD, MUL, AND, OR, XOR, FADD, FMUL, SMIN, SMAX, UMIN, UMAX, UADD_SAT)
