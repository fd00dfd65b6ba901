"""The cache. An entry is named by what it was made from, and appears whole or not at all."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from uuid import uuid4

from filelock import FileLock
from platformdirs import user_cache_path

from combench.atomic import remove, replacing

# All entries lie under this folder, so that clearing the cache touches nothing else.
_LAYOUT = "layout-1"


def cache_root() -> Path:
    chosen = os.environ.get("COMBENCH_CACHE")
    return (
        Path(chosen).expanduser() if chosen else user_cache_path("combench")
    ).absolute() / _LAYOUT


def key_of(*ingredients: object) -> str:
    return hashlib.sha256(json.dumps(ingredients, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached(entry: str, make: Callable[[Path], object]) -> Path:
    """The path of `entry`. If it is missing, `make` first creates a file or folder for it."""
    path = cache_root() / entry
    if not path.exists():
        with lock(entry):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as partial:
                    make(partial)
    return path


def store(chunks: Iterable[bytes], suffix: str) -> Path:
    """Keep a copy of a file under the hash of its content."""
    folder = cache_root() / "modules"
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    partial = folder / f"{uuid4()}.partial"
    try:
        with partial.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
        return partial.replace(folder / f"{digest.hexdigest()}{suffix}")
    finally:
        remove(partial)


def lock(entry: str) -> FileLock:
    locks = cache_root() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    return FileLock(locks / key_of(entry))


def cache_bytes() -> int:
    return sum(path.stat().st_size for path in cache_root().rglob("*") if path.is_file())


def clear_cache() -> None:
    remove(cache_root())
