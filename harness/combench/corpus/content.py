"""The bytes of one module, as users save them, made fit for LLVM."""

import codecs
import os
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from pathlib import Path

from combench.errors import InputError
from combench.llvm.formats import is_archive, is_bitcode, is_native_object

# Ten times the largest module of the published study.
MAX_FILE_BYTES = 4 * 2**30
_CHUNK_BYTES = 2**20


def open_input(path: Path) -> BufferedReader:
    """An `InputError` about a module gives only the cause. Its caller adds the name."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from None
    if (size := os.fstat(file.fileno()).st_size) > MAX_FILE_BYTES:
        file.close()
        raise InputError(
            f"its {size / 2**30:.1f} GiB are past the size limit of {MAX_FILE_BYTES // 2**30} GiB "
            "for one file. Give its parts instead, which llvm-split can make"
        )
    return file


def read_user_text(path: Path) -> str:
    """A recipe or a rule file. Here, an `InputError` names the file."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from None


def as_file(content: bytes) -> BufferedReader:
    return BufferedReader(BytesIO(content))


def module_chunks(file: BufferedReader) -> Iterator[bytes]:
    """Bitcode as it is, and text without a byte order mark or carriage returns."""
    head = file.peek()
    if is_bitcode(head):
        return iter(lambda: file.read(_CHUNK_BYTES), b"")
    if not head:
        raise InputError("it is empty. Build or copy it again")
    if is_native_object(head) or is_archive(head):
        raise InputError("it is a native object or an archive, not one module of bitcode or text")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or _is_half_zeros(head[:16]):
        raise InputError("it is UTF-16 text, which LLVM does not read. Save it as UTF-8")
    if head.startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    return _text_chunks(file)


def crashed_on_reading(error: Exception) -> str:
    return f"it is damaged or nested too deeply, and LLVM crashed on reading it: {error}"


def _is_half_zeros(head: bytes) -> bool:
    even, odd = head[::2], head[1::2]
    return len(head) > 1 and ((all(even) and not any(odd)) or (all(odd) and not any(even)))


def _text_chunks(file: BufferedReader) -> Iterator[bytes]:
    while chunk := file.read(_CHUNK_BYTES) + file.readline(_CHUNK_BYTES):
        if b"\0" in chunk:
            raise InputError("it is neither LLVM bitcode nor text. Give a .bc or .ll file")
        yield chunk.replace(b"\r\n", b"\n")
