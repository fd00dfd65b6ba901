"""Tells bitcode, objects and archives by their first bytes."""

import re
import string

_BITCODE = b"BC\xc0\xde"
_WRAPPED_BITCODE = b"\xde\xc0\x17\x0b"
_ELF, _MACH_O, _WASM = b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\0asm"
_COFF_X86, _COFF_ARM = b"\x64\x86", b"\x64\xaa"

# How bitcode spells its producer's name, by a character's width in bits. A name with a character
# outside the first alphabet, such as Rust's, takes two 6-bit chunks for each, with 5 bits in each.
_ALPHABETS = {
    6: string.ascii_letters + string.digits + "._",
    12: "".join(chr(code & 31 | code >> 6 << 5) for code in range(2**12)),
}
_IDENTIFICATION_BYTES = 64

ARCHIVE = b"!<arch>\n"
THIN_ARCHIVE = b"!<thin>\n"


def is_bitcode(content: bytes) -> bool:
    return content.startswith((_BITCODE, _WRAPPED_BITCODE))


def is_native_object(content: bytes) -> bool:
    return content.startswith((_ELF, _MACH_O, _WASM, _COFF_X86, _COFF_ARM))


def is_archive(content: bytes) -> bool:
    return content.startswith((ARCHIVE, THIN_ARCHIVE))


def producer_major(content: bytes) -> int | None:
    """The release of LLVM that wrote some bitcode. Works even where LLVM cannot read the rest."""
    if not is_bitcode(content):
        return None
    bits = int.from_bytes(content[:_IDENTIFICATION_BYTES], "little")
    for width, alphabet in _ALPHABETS.items():
        for phase in range(width):
            places = range(phase, bits.bit_length(), width)
            spelled = "".join(alphabet[(bits >> place) % len(alphabet)] for place in places)
            if found := re.search(r"LLVM(\d+)\.", spelled):
                return int(found[1])
    return None


def split_bitcode(section: bytes) -> list[bytes]:
    """The modules in a section, where a linker joins those of its inputs with padding."""
    if not section.startswith(_BITCODE):
        return [section]
    modules = []
    start = 0
    while start >= 0:
        end = start + len(_BITCODE)
        # Each top-level block is a word whose first byte is never 0, its length, and its body.
        while end + 8 <= len(section) and section[end] and not section.startswith(_BITCODE, end):
            end += 8 + 4 * int.from_bytes(section[end + 4 : end + 8], "little")
        modules.append(section[start:end])
        start = section.find(_BITCODE, end)
    return modules
