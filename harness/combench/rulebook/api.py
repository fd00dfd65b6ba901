"""`combench.prove`, `combench.check_rules` and `combench.missing_rules`."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from combench.combiner.catalogue import builtin_entries, distinct_names, entries_for
from combench.combiner.options import CombinerOptions, RuleFile
from combench.combiner.policies.fusion import fused_entries
from combench.corpus.content import read_user_text
from combench.drivers.settings import Settings
from combench.errors import InputError, explain_os_errors
from combench.ir.integers import MAX_WIDTH
from combench.processes.pool import LocalPool, run_all
from combench.rules.expression_parser import suggestion
from combench.rules.parser import parse_rules
from combench.rules.proof.verdicts import WIDTHS, Verdict
from combench.rules.syntax import Entry, Rule

if TYPE_CHECKING:
    from combench.corpus.inputs import Input
    from combench.rulebook.missing import Missing
    from combench.rulebook.termination import Check

File = str | os.PathLike[str]


def prove(
    *files: File,
    only: Sequence[str] = (),
    widths: Sequence[int] = WIDTHS,
    effort: int = 1,
    jobs: int | None = None,
) -> list[Verdict]:
    """Prove the rules in `files`, or else the built-in ones. Each alternative gets a verdict."""
    from combench.rules.proof.prover import prove_rule

    if not widths or not all(1 <= width <= MAX_WIDTH for width in widths):
        raise InputError(f"the combiner's widths run from 1 to {MAX_WIDTH}, so --width must too.")
    if effort < 1:
        raise InputError(f"--effort must be 1 or more, not {effort}.")
    rules = [
        entry for entry in _named(entries_in(files), _several(only)) if isinstance(entry, Rule)
    ]
    if not rules:
        raise InputError(
            f"{', '.join(map(str, _several(only) or files))}: there is no rule to prove."
        )
    tasks = [partial(prove_rule, rule, sorted(set(widths)), effort) for rule in rules]
    with LocalPool(jobs) as pool:
        return [outcome.result() for outcome in run_all(pool, tasks, "Proving")]


def check_rules(
    *files: File, disable_rules: Sequence[str] = (), jobs: int | None = None
) -> "Check":
    """Look for cycles and shadowed rules among those in `files` and the built-in ones together."""
    from combench.rulebook import termination

    with LocalPool(jobs) as pool:
        return termination.check_rules(_options(files, _several(disable_rules)), pool)


def missing_rules(
    *inputs: "Input", rank: bool = True, jobs: int | None = None, **settings: Any
) -> "Missing":
    """What real InstCombine still does to our output. `settings` are as for `combench.run`."""
    from combench.rulebook.missing import find_missing

    with explain_os_errors(), LocalPool(jobs) as pool:
        return find_missing(inputs, Settings(**settings), pool, rank=rank)


def entries_in(files: Sequence[File]) -> list[Entry]:
    """Those of the files alone, or the built-in ones if there is no file."""
    if not files:
        return [*builtin_entries(), *fused_entries()]
    return [e for file in _options(files).rule_files for e in parse_rules(file.text, file.path)]


def entries_with(files: Sequence[File]) -> list[Entry]:
    """Those of the files and the built-in ones, in the order in which they are tried."""
    return entries_for(_options(files))


def _options(files: Sequence[File], disabled: Sequence[str] = ()) -> CombinerOptions:
    with explain_os_errors():
        read = [
            RuleFile(path, read_user_text(Path(path))) for path in dict.fromkeys(map(str, files))
        ]
    return CombinerOptions(tuple(read), frozenset(disabled))


def _several(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _named(entries: list[Entry], names: Sequence[str]) -> list[Entry]:
    known = distinct_names(entries)
    for name in names:
        if name not in known:
            raise InputError(f"there is no rule `{name}`.{suggestion(name, known)}")
    return [entry for entry in entries if entry.name in names or not names]
