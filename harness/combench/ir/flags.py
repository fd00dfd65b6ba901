"""The keywords that qualify an instruction, as bits."""

from typing import Final

NUW: Final = 1
NSW: Final = 2
EXACT: Final = 4
DISJOINT: Final = 8
NNEG: Final = 16
SAMESIGN: Final = 32
NUSW: Final = 64
INBOUNDS: Final = 128  # always set together with NUSW, which it implies
VOLATILE: Final = 256
ATOMIC: Final = 512
REASSOC: Final = 1024
NNAN: Final = 2048
NINF: Final = 4096
NSZ: Final = 8192
ARCP: Final = 16384
CONTRACT: Final = 32768
AFN: Final = 65536
INALLOCA: Final = 131072
SWIFTERROR: Final = 262144

NO_WRAP: Final = NUW | NSW
IN_BOUNDS: Final = INBOUNDS | NUSW
FAST: Final = REASSOC | NNAN | NINF | NSZ | ARCP | CONTRACT | AFN
# The flags whose broken promise makes the result poison.
POISONING: Final = NO_WRAP | EXACT | DISJOINT | NNEG | SAMESIGN | IN_BOUNDS | NNAN | NINF

# In the order that LLVM's parser wants, each keyword before those that it implies.
BY_KEYWORD: Final = {
    "inbounds": IN_BOUNDS,
    "nusw": NUSW,
    "nuw": NUW,
    "nsw": NSW,
    "exact": EXACT,
    "disjoint": DISJOINT,
    "nneg": NNEG,
    "samesign": SAMESIGN,
    "atomic": ATOMIC,
    "volatile": VOLATILE,
    "fast": FAST,
    "reassoc": REASSOC,
    "nnan": NNAN,
    "ninf": NINF,
    "nsz": NSZ,
    "arcp": ARCP,
    "contract": CONTRACT,
    "afn": AFN,
    "inalloca": INALLOCA,
    "swifterror": SWIFTERROR,
}


def keywords(flags: int) -> str:
    """The flags as text, each after a space."""
    text = ""
    if flags:
        for keyword, bits in BY_KEYWORD.items():
            if flags & bits == bits:
                text += " " + keyword
                flags &= ~bits
    return text
