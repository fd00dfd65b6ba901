"""Finds the modules in users' files, folders, archives and objects."""

import os
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from pathlib import Path

from combench.corpus.archives import archive_members
from combench.corpus.cache import cache_root, store
from combench.corpus.content import as_file, module_chunks, open_input
from combench.corpus.modules import Corpus, Module, UniqueNames
from combench.errors import InputError
from combench.llvm.calls import call_llvm
from combench.llvm.formats import is_archive, is_bitcode, is_native_object, split_bitcode
from combench.llvm.modules import embedded_bitcode
from combench.processes.child import ChildDiedError
from combench.records.scenario import Scenario

_SUFFIXES = (".bc", ".ll", ".o", ".obj", ".a", ".rlib")
_NATIVE = (
    "it is a native object with no bitcode in it. Compile with -emit-llvm, -flto or "
    "-fembed-bitcode, or use `combench corpus import`"
)


def corpus_at(path: Path) -> Corpus:
    finder = _Finder(str(path))
    if path.is_dir():
        for file in _each_once(_walk(path)):
            finder.add(file.relative_to(path).as_posix(), file)
        if not (finder.corpus.modules or finder.corpus.rejected):
            raise InputError(f"{path} holds no file that ends in {', '.join(_SUFFIXES)}.")
    else:
        finder.add(path.name, path)
    return finder.corpus


def corpus_of(name: str, content: bytes) -> Corpus:
    finder = _Finder(name)
    finder.add(name, content)
    return finder.corpus


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(f for f in folders if Path(parent, f).absolute() != cache_root())
        paths = (Path(parent, name) for name in sorted(files) if name.lower().endswith(_SUFFIXES))
        yield from (path for path in paths if not path.is_fifo())


def _each_once(paths: Iterator[Path]) -> Iterator[Path]:
    """Builds link a library under a second name, as Cargo does, and it must not count twice."""
    seen = set()
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            yield path  # to be rejected, with the cause
            continue
        if (identity := (status.st_dev, status.st_ino)) not in seen:
            seen.add(identity)
            yield path


class _Finder:
    """Copies each module into the cache, so that a rebuild cannot change it in mid-run."""

    def __init__(self, name: str) -> None:
        self.corpus = Corpus(name, Scenario.AS_IS)
        self._unique = UniqueNames()

    def add(self, name: str, source: Path | bytes, *, in_archive: bool = False) -> None:
        try:
            with open_input(source) if isinstance(source, Path) else as_file(source) as file:
                if is_archive(file.peek()) and isinstance(source, Path) and not in_archive:
                    for member, content in archive_members(file, source.parent):
                        self.add(f"{name}({member})", content, in_archive=True)
                elif is_native_object(file.peek()):
                    for content in _modules_in_object(file.read()):
                        self._add_module(name, as_file(content))
                else:
                    self._add_module(name, file)
        except InputError as error:
            self.corpus.rejected[self._unique(name)] = str(error)

    def _add_module(self, name: str, file: BufferedReader) -> None:
        suffix = ".bc" if is_bitcode(file.peek()) else ".ll"
        path = store(module_chunks(file), suffix)
        self.corpus.modules.append(Module(self._unique(name), path))


def _modules_in_object(content: bytes) -> list[bytes]:
    try:
        section = call_llvm(partial(embedded_bitcode, content))
    except ChildDiedError:
        raise InputError("it is a damaged object file. Build it again") from None
    if section is None or not is_bitcode(section):
        raise InputError(_NATIVE)
    return split_bitcode(section)
