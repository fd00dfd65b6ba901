"""The files of a run's folder, and its manifest on disk."""

import json
from pathlib import Path
from types import UnionType
from typing import cast, get_origin, get_type_hints

from combench.atomic import write_atomically
from combench.errors import InputError
from combench.records.manifest import FORMAT_VERSION, Manifest

MANIFEST = "manifest.json"
# Holds the work of a run under way, so that the finished run beside it stays whole.
UNFINISHED = "unfinished"


def table_path(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
        raise InputError(f"{folder} is not a run: {cause}. Make one with `combench run`.")
    try:
        manifest = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}. Measure again.") from error
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{folder} is not a run: its {MANIFEST} has no format_version.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} is in the newer format {version}, and this combench reads up to "
            f"{FORMAT_VERSION}. Upgrade combench."
        )
    if missing := sorted(Manifest.__required_keys__ - manifest.keys()):
        raise InputError(f"{path} is damaged: it lacks {', '.join(missing)}. Measure again.")
    for key, hint in get_type_hints(Manifest).items():
        kind = hint if isinstance(hint, UnionType) else get_origin(hint) or hint
        if key in manifest and not isinstance(manifest[key], kind):
            raise InputError(f"{path} is damaged: `{key}` has the wrong type. Measure again.")
    return cast(Manifest, manifest)
