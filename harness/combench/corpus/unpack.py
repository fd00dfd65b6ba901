"""Unpacks a downloaded archive, which is not trusted to stay inside its folder."""

import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from combench.atomic import remove
from combench.errors import InputError


def unpack(archive: Path, folder: Path) -> None:
    """Write the archive's files under `folder`, without the one top folder that they may share.

    Links become copies of the members they name, so nothing is ever written through one.
    """
    staging = folder.with_name(f"{folder.name}.unpacking")
    try:
        remove(staging)
        staging.mkdir()
        for name, content in _members(archive):
            target = path_inside(staging, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            with content, target.open("wb") as file:
                shutil.copyfileobj(content, file)
        top = list(staging.iterdir())
        (top[0] if len(top) == 1 and top[0].is_dir() else staging).rename(folder)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, InputError) as error:
        raise InputError(f"cannot unpack {archive.name}: {error}") from None
    finally:
        remove(staging)


def path_inside(folder: Path, name: str) -> Path:
    relative = PurePosixPath(name)
    if relative.is_absolute() or ".." in relative.parts:
        raise InputError(f"{name} lies outside the package's folder, so it is refused.")
    return folder / relative


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix in (".whl", ".zip"):
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                if not info.is_dir():
                    yield info.filename, zipped.open(info)
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            try:
                content = tar.extractfile(member)
            except (KeyError, RecursionError):
                continue  # a link that leads to no member
            if content is not None:
                yield member.name, content
