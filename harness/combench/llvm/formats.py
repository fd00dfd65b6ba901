"""Tells bitcode, objects and archives by their first bytes."""

_BITCODE = b"BC\xc0\xde"
_WRAPPED_BITCODE = b"\xde\xc0\x17\x0b"
_ELF, _MACH_O, _WASM = b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\0asm"
_COFF_X86, _COFF_ARM = b"\x64\x86", b"\x64\xaa"

ARCHIVE = b"!<arch>\n"
THIN_ARCHIVE = b"!<thin>\n"


def is_bitcode(content: bytes) -> bool:
    return content.startswith((_BITCODE, _WRAPPED_BITCODE))


def is_native_object(content: bytes) -> bool:
    return content.startswith((_ELF, _MACH_O, _WASM, _COFF_X86, _COFF_ARM))


def is_archive(content: bytes) -> bool:
    return content.startswith((ARCHIVE, THIN_ARCHIVE))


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
