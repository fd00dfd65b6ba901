"""Builds a recipe into modules."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from combench.corpus.cache import cache_root, cached, file_digest, key_of
from combench.corpus.compiler import NO_PASSES, CompileError, Compiler, recipe_compiler
from combench.corpus.fetch import source_tree
from combench.corpus.modules import Corpus, Module, read_index, write_index
from combench.corpus.recipe import Build, Recipe, read_recipe
from combench.errors import InputError
from combench.processes.child import ChildDiedError
from combench.processes.pool import Workers, run_all
from combench.records.scenario import Scenario

_READY_MADE = (".bc", ".ll")


class Unit(NamedTuple):
    name: str
    directory: str
    files: list[str]
    flags: list[str]


def build_recipe(path: Path, workers: Workers, cc: str | None = None) -> Corpus:
    recipe, compiler = read_recipe(path), recipe_compiler(cc)
    if recipe.source is None:
        return _compile_all(path, recipe, path.parent.absolute(), compiler, workers)
    index = _index_entry(path.stem, recipe, compiler)
    if not (cache_root() / index).exists():
        corpus = _compile_all(path, recipe, source_tree(recipe.source), compiler, workers)
        if corpus.rejected:
            return corpus
        cached(index, partial(write_index, corpus))
    return read_index(path.stem, cache_root() / index)


def cached_build(path: Path) -> Corpus | None:
    """The recipe's corpus by the pinned compiler, if it has been built."""
    index = cache_root() / _index_entry(path.stem, read_recipe(path), recipe_compiler(None))
    return read_index(path.stem, index) if index.exists() else None


def built_folder(name: str) -> str:
    return f"corpora/{name}"


def _index_entry(name: str, recipe: Recipe, compiler: Compiler) -> str:
    ingredients = recipe.model_dump(include={"source", "build"})
    return f"{built_folder(name)}/{key_of(ingredients, compiler.identity)}.json"


def _compile_all(
    path: Path, recipe: Recipe, tree: Path, compiler: Compiler, workers: Workers
) -> Corpus:
    units = _list_units(path, recipe, tree)
    origin = key_of(recipe.source.model_dump()) if recipe.source else None
    compile_unit = partial(_compile, built_folder(path.stem), origin, tree, compiler)
    tasks = [partial(compile_unit, unit) for unit in units]
    outcomes = run_all(workers, tasks, f"Compiling {path.stem}")
    corpus = Corpus(path.stem, Scenario.STAGED)
    for unit, outcome in zip(units, outcomes, strict=True):
        try:
            corpus.modules.append(Module(unit.name, outcome.result()))
        except (CompileError, ChildDiedError) as error:
            corpus.rejected[unit.name] = f"it does not compile: {error}"
    return corpus


def _list_units(path: Path, recipe: Recipe, tree: Path) -> list[Unit]:
    units: dict[str, Unit] = {}
    for build in recipe.build:
        for unit in _units_of(path, build, tree / build.directory):
            name = unit.name if len(recipe.build) == 1 else str(Path(build.directory, unit.name))
            if name in units:
                raise InputError(f"{path} builds {name} twice. Exclude it from one [[build]].")
            units[name] = unit._replace(name=name)
    return list(units.values())


def _units_of(path: Path, build: Build, directory: Path) -> Iterator[Unit]:
    chosen = _matching(path, directory, build.files) - _matching(path, directory, build.exclude)
    if not chosen:
        raise InputError(f"{path}: `exclude` leaves none of {', '.join(build.files)} to build.")
    separate = _matching(path, directory, build.separate)
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for file in sorted(chosen):
        joins = build.unity and file not in separate
        groups[f"{Path(file).parent}/*{Path(file).suffix}" if joins else file].append(file)
    for name, files in groups.items():
        yield Unit(name, build.directory, files, build.flags)


def _matching(path: Path, directory: Path, patterns: list[str]) -> set[str]:
    files: set[str] = set()
    for pattern in patterns:
        if not Path(pattern).parts or Path(pattern).is_absolute():
            raise InputError(f"{path}: {pattern!r} must be a path relative to `directory`.")
        if any("**" in part and part != "**" for part in Path(pattern).parts):
            raise InputError(f"{path}: in {pattern!r}, ** must stand alone, as in src/**/*.c.")
        found = {str(f.relative_to(directory)) for f in directory.glob(pattern) if f.is_file()}
        if not found:
            raise InputError(f"{path}: no file matches {pattern!r} in {directory}.")
        files |= found
    return files


def _compile(folder: str, origin: str | None, tree: Path, compiler: Compiler, unit: Unit) -> Path:
    directory = tree / unit.directory
    *included, main = unit.files
    if (suffix := Path(main).suffix) in _READY_MADE:
        entry = f"{folder}/{file_digest(directory / main)}{suffix}"
        return cached(entry, partial(shutil.copyfile, directory / main))
    arguments = [*unit.flags, *(word for file in included for word in ("-include", file)), main]
    run = partial(compiler.run, cxx=suffix != ".c")
    if origin is None:
        # Local files change, and only the preprocessor knows which of them a unit reads.
        with tempfile.TemporaryDirectory(prefix="combench-") as scratch:
            run(["-E", "-w", *arguments], directory, Path(scratch) / "unit")
            origin = file_digest(Path(scratch) / "unit")
    key = key_of(origin, unit.directory, arguments, compiler.identity)
    return cached(f"{folder}/{key}.bc", partial(run, [*NO_PASSES, *arguments], directory))
