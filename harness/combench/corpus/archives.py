"""Reads static archives and Rust's `.rlib` files, in the GNU, BSD and thin forms."""

import os
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

from combench.errors import InputError
from combench.llvm.formats import THIN_ARCHIVE

_HEADER_BYTES = 60
_LONG_NAMES = b"//"
_GNU_TABLES = (b"/", b"/SYM64/", _LONG_NAMES)
_DAMAGED = "the archive is truncated or damaged. Build it again"


def archive_members(file: BufferedReader, folder: Path) -> Iterator[tuple[str, bytes | Path]]:
    """Each member's name and content. A thin archive only names files, relative to `folder`."""
    is_thin = file.read(len(THIN_ARCHIVE)) == THIN_ARCHIVE
    long_names = b""
    while header := file.read(_HEADER_BYTES):
        if header[58:] != b"`\n" or not header[48:58].strip().isdigit():
            raise InputError(_DAMAGED)
        name, size = header[:16].rstrip(), int(header[48:58])
        content = _read_padded(file, size) if name in _GNU_TABLES or not is_thin else b""
        if name == _LONG_NAMES:
            long_names = content
        elif name not in _GNU_TABLES:
            full_name, content = _full_name(name, content, long_names)
            if not _is_metadata(full_name):
                yield full_name, folder / full_name if is_thin else content


def _read_padded(file: BufferedReader, size: int) -> bytes:
    content = file.read(size)
    if len(content) < size:
        raise InputError(_DAMAGED)
    file.read(size % 2)
    return content


def _full_name(name: bytes, content: bytes, long_names: bytes) -> tuple[str, bytes]:
    if name.startswith(b"#1/") and name[3:].isdigit():
        length = int(name[3:])
        name, content = content[:length].rstrip(b"\0"), content[length:]
    elif name.startswith(b"/") and name[1:].isdigit():
        start = int(name[1:])
        name = long_names[start : long_names.find(b"\n", start)]
    return os.fsdecode(name.removesuffix(b"/")), content


def _is_metadata(name: str) -> bool:
    return name.startswith(("__.SYMDEF", "lib.rmeta"))
