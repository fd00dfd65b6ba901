"""The cache. An entry is named by what it was made from, and appears whole or not at all."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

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


def lock(entry: str) -> FileLock:
    locks = cache_root() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    return FileLock(locks / key_of(entry))


def cache_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def clear_cache() -> None:
    remove(cache_root())
