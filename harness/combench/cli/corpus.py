"""`combench corpus`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from combench.cli import options

if TYPE_CHECKING:
    from combench.corpus.modules import Corpus

app = Typer(no_args_is_help=True, help="List, build, import or clear corpora.")


@app.command("list")
def list_() -> None:
    """Show the corpora, and which of them are cached."""
    from combench.corpus.cache import cache_bytes, cache_root
    from combench.corpus.catalogue import list_corpora

    rows = [("Name", "Quick", "Cached", "Description")]
    for name, description, is_quick, cached in list_corpora():
        rows.append(
            (name, "yes" if is_quick else "", _size(cached) if cached else "no", description)
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print(f"\nThe cache is {cache_root().parent} and holds {cache_bytes() / 1e6:,.0f} MB.")


@app.command()
def build(
    names: Annotated[list[str], Argument(metavar="CORPUS...", help="Names or recipe files.")],
    cc: options.Cc = None,
    jobs: options.Jobs = None,
) -> None:
    """Fetch, compile and stage corpora, so that later runs need no network."""
    from combench.drivers.settings import Settings
    from combench.processes.pool import LocalPool
    from combench.records.scenario import Scenario
    from combench.runs.snapshots import collect_material

    with LocalPool(jobs) as pool:
        material = collect_material(names, Settings(scenario=Scenario.STAGED, cc=cc), [], pool)
    for snapshot in material.snapshots:
        print(snapshot.corpus, snapshot.module, snapshot.stage, snapshot.path, sep="\t")
    _report({f"{at.corpus}: {at.module}": failure.message for at, failure in material.failures})


@app.command("import")
def import_(
    database: Annotated[
        Path, Argument(metavar="FILE", help="A compile_commands.json, or the folder that has it.")
    ],
    name: Annotated[str, Option("--name", metavar="NAME", help="What `run` will call the corpus.")],
    cc: options.Cc = None,
    jobs: options.Jobs = None,
) -> None:
    """Replay a project's compile commands to get its unoptimised bitcode."""
    from combench.corpus.imported import import_corpus
    from combench.processes.pool import LocalPool

    with LocalPool(jobs) as pool:
        corpus = import_corpus(database, name, pool, cc)
    print(f"Imported {_size(corpus)}. Measure with: combench run {name}")
    _report(corpus.rejected)


@app.command()
def clear(
    names: Annotated[
        list[str] | None, Argument(metavar="[CORPUS]...", help="Default: the whole cache.")
    ] = None,
) -> None:
    """Remove corpora from the cache, imported ones included."""
    from combench.corpus.cache import cache_bytes, clear_cache
    from combench.corpus.catalogue import forget_corpus

    before = cache_bytes()
    for name in names or ():
        forget_corpus(name)
    if not names:
        clear_cache()
    print(f"Freed {(before - cache_bytes()) / 1e6:,.1f} MB.")


def _size(corpus: "Corpus") -> str:
    count = len(corpus.modules)
    megabytes = sum(module.path.stat().st_size for module in corpus.modules) / 1e6
    return f"{count} module{'' if count == 1 else 's'}, {megabytes:.1f} MB"


def _report(failures: dict[str, str]) -> None:
    for module, cause in failures.items():
        print(f"failed: {module}: {cause}", file=sys.stderr)
    raise Exit(1 if failures else 0)
