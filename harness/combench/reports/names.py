"""Function names as people read them."""

from multi_demangle import demangle_symbol

# C++ and legacy Rust, the same on Mach-O, Rust v0, MSVC. Other schemes' prefixes occur in C too.
_MANGLED = ("_Z", "__Z", "_R", "?")


def demangle(name: str) -> str:
    """The source form of a C++ or Rust symbol. Any other name comes back as it is."""
    return str(demangle_symbol(name)) if name.startswith(_MANGLED) else name


def shorten(text: str, width: int) -> str:
    """Cut the middle out, since both ends of a C++ name or a path tell it from others."""
    if len(text) <= width:
        return text
    tail = (width - 3) // 3
    return f"{text[: width - 3 - tail]}...{text[-tail:]}"
