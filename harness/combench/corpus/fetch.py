"""Gets a recipe's package with its registry's ordinary client, so that mirrors just work."""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from combench.corpus.cache import cached, file_digest, key_of
from combench.corpus.recipe import Source
from combench.corpus.unpack import path_inside, unpack
from combench.errors import InputError
from combench.processes.tether import run_tethered
from combench.progress import note

_CLIENT_MESSAGE_LINES = 8


def source_tree(source: Source) -> Path:
    """The package, checked and unpacked in the cache."""
    return cached(f"sources/{key_of(source.model_dump())}", partial(_fetch, source))


def _fetch(source: Source, tree: Path) -> None:
    note(f"Fetching {source.package} {source.version} from {source.registry}")
    with tempfile.TemporaryDirectory(prefix="combench-") as scratch:
        archive = _download(source, Path(scratch))
        if (found := file_digest(archive)) != source.sha256:
            raise _wrong_hash(source, found)
        if source.inner_archive:
            outer = Path(scratch) / "outer"
            unpack(archive, outer)
            archive = path_inside(outer, source.inner_archive)
        unpack(archive, tree)
    for name, content in source.generated.items():
        path = path_inside(tree, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")


def _download(source: Source, scratch: Path) -> Path:
    destination = scratch / "download"
    destination.mkdir()
    client = _pip_command if source.registry == "pypi" else _npm_command
    result = run_tethered(client(source, destination))
    if result.returncode == 0:
        return next(destination.iterdir())
    lines = result.stderr.decode(errors="replace").strip().splitlines()
    if found := [line.split()[1] for line in lines if line.strip().startswith("Got ")]:
        raise _wrong_hash(source, found[0])
    said = "\n".join(f"  {line}" for line in lines[-_CLIENT_MESSAGE_LINES:])
    raise InputError(
        f"could not fetch {source.package} {source.version} from {source.registry}:\n{said}\n"
        "Check the network, the client's mirror and proxy settings, and the recipe's package and "
        "version. Only a corpus's first run needs the network."
    )


def _pip_command(source: Source, destination: Path) -> list[str | Path]:
    # pip runs a source package's build script, so it must check the hash first.
    requirement = destination.with_name("requirement.txt")
    requirement.write_text(f"{source.package}=={source.version} --hash=sha256:{source.sha256}\n")
    kind = (
        ["--only-binary=:all:", f"--platform={source.wheel}"]
        if source.wheel
        else [f"--no-binary={source.package}"]
    )
    pip = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input"]
    download = ["download", "--retries=2", "--no-deps", "--require-hashes"]
    return [*pip, *download, *kind, "--requirement", requirement, "--dest", destination]


def _npm_command(source: Source, destination: Path) -> list[str | Path]:
    if (npm := shutil.which("npm")) is None:
        raise InputError(f"{source.package} comes from npm, which is not on PATH. Install Node.js.")
    quietly = ["--ignore-scripts", "--loglevel=error", "--fetch-retries=0"]
    name = f"{source.package}@{source.version}"
    return [npm, "pack", *quietly, "--pack-destination", destination, name]


def _wrong_hash(source: Source, found: str) -> InputError:
    return InputError(
        f"{source.package} {source.version} has the wrong hash: its SHA-256 is {found}, and the "
        f"recipe expects {source.sha256}. Check your mirror, or correct the recipe's sha256."
    )
