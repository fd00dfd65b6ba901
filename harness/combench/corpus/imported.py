"""Corpora made by replaying a project's own compile commands."""

import os
import re
from functools import partial
from pathlib import Path

from combench.atomic import remove, replacing
from combench.corpus.cache import cache_root, lock
from combench.corpus.compile_commands import CompileCommand, read_compile_commands
from combench.corpus.compiler import Compiler, host_compiler, users_compiler
from combench.corpus.modules import Corpus, Module, UniqueNames, read_index, write_index
from combench.corpus.recipe import QUICK, shipped_recipes
from combench.corpus.replay import replay
from combench.errors import InputError
from combench.processes.child import ChildDiedError
from combench.processes.pool import Workers, run_all
from combench.records.scenario import Scenario

_INDEX = "index.json"
_NAME = re.compile(r"\w[\w.+-]{0,99}(?<!\.partial)")


def imported_corpora() -> dict[str, Path]:
    """The index of each imported corpus, by its name."""
    indexes = sorted((cache_root() / "imported").glob(f"*/{_INDEX}"))
    return {index.parent.name: index for index in indexes if _NAME.fullmatch(index.parent.name)}


def import_corpus(database: Path, name: str, workers: Workers, cc: str | None = None) -> Corpus:
    """Compile what `database` lists into the cache. A failed import leaves the former one."""
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} is no name for a corpus. Use letters, digits, `_`, `-`, `.`.")
    if name in (*shipped_recipes(), QUICK):
        raise InputError(f"{name} is the name of a shipped corpus. Choose another.")
    commands = read_compile_commands(database)
    compiler = host_compiler() if cc is None else users_compiler(cc)
    folder = cache_root() / "imported" / name
    with lock(f"imported/{name}"), replacing(folder) as fresh:
        fresh.mkdir(parents=True)
        corpus = _replay_all(name, commands, compiler, fresh, workers)
        if not corpus.modules:
            unit, cause = next(iter(corpus.rejected.items()))
            raise InputError(f"no unit of {database} compiles. The first, {unit}: {cause}")
        write_index(corpus, fresh / _INDEX)
        remove(folder)
    return read_index(name, folder / _INDEX)


def _replay_all(
    name: str, commands: list[CompileCommand], compiler: Compiler, folder: Path, workers: Workers
) -> Corpus:
    targets = [folder / f"{number}.bc" for number in range(len(commands))]
    tasks = [partial(replay, compiler, *pair) for pair in zip(commands, targets, strict=True)]
    outcomes = run_all(workers, tasks, f"Compiling {name}")
    corpus = Corpus(name, Scenario.STAGED)
    for unit, target, outcome in zip(_unit_names(commands), targets, outcomes, strict=True):
        try:
            outcome.result()
            corpus.modules.append(Module(unit, target))
        except (InputError, ChildDiedError) as error:
            corpus.rejected[unit] = f"it does not compile: {error}"
    return corpus


def _unit_names(commands: list[CompileCommand]) -> list[str]:
    root = os.path.commonpath([command.source.parent for command in commands])
    unique = UniqueNames()
    return [unique(str(command.source.relative_to(root))) for command in commands]
