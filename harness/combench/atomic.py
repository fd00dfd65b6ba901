"""Files and folders that appear whole or not at all. Rival writers must hold a lock."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a name at which to make a file or folder. It becomes `path` if the block succeeds."""
    partial = path.with_name(f"{path.name}.partial")
    remove(partial)  # left by a process that was killed
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, os.fspath(partial)):
            error.filename = os.fspath(path)
        raise
    finally:
        remove(partial)


def write_atomically(path: Path, content: bytes) -> None:
    if path.is_symlink() or path.is_char_device() or path.is_fifo():
        # Renaming would put a file in the place of /dev/null or /dev/stdout.
        path.write_bytes(content)
        return
    with replacing(path) as partial:
        partial.write_bytes(content)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
