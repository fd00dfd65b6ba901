"""Holds our reader, printer and combiner to LLVM's own reader and verifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path

from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions
from combench.corpus.inputs import Input, gather
from combench.corpus.modules import Corpus
from combench.corpus.stages import stages_of
from combench.drivers.combiner_variants import combiner_variants
from combench.drivers.filter import read_as_printed
from combench.drivers.settings import Settings
from combench.errors import InputError
from combench.processes.pool import Workers, run_all
from combench.records.limits import Limits
from combench.records.scenario import Scenario


@dataclass
class Conformance:
    passed: int = 0
    # Each of these is a message that begins with the module's name.
    failed: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    unsettled: list[str] = field(default_factory=list)


def check_conformance(inputs: Sequence[Input], settings: Settings, workers: Workers) -> Conformance:
    """Each module must come back unchanged from no iteration, and verify after them all."""
    variants = combiner_variants(settings)
    corpora = gather(inputs, workers)
    result = Conformance()
    checks = {
        f"{name} {variant}".strip(): partial(_check, path, options, settings.limits)
        for corpus in corpora
        for name, path in _files_of(corpus, settings.timeout, result.unreadable)
        for variant, options in variants.items()
    }
    result.unreadable += [f"{name}: {why}" for c in corpora for name, why in c.rejected.items()]
    outcomes = run_all(workers, list(checks.values()), "Combining")
    for name, outcome in zip(checks, outcomes, strict=True):
        match outcome.exception():
            case None:
                result.passed += 1
                result.unsettled += [f"{name}: {finding}" for finding in outcome.result()]
            case InputError() as error:
                result.unreadable.append(f"{name}: {error}")
            case error:
                result.failed.append(f"{name}: {type(error).__name__}: {error}")
    if not result.passed and not result.failed:
        raise InputError("\n".join(["LLVM reads none of the input.", *result.unreadable[:1]]))
    return result


class NonconformingError(Exception):
    """Our output is not what LLVM accepts."""


def _files_of(corpus: Corpus, timeout: float, skipped: list[str]) -> Iterator[tuple[str, Path]]:
    """A stage that LLVM cannot make is added to `skipped`."""
    for module in corpus.modules:
        name = corpus.name if len(corpus.modules) == 1 else f"{corpus.name}/{module.name}"
        if corpus.default_scenario is Scenario.STAGED:
            paths, failures = stages_of(module.path, timeout)
            skipped += [f"{name} ({f.stage}): {f.message}" for f in failures if f.function is None]
            for stage, path in paths.items():
                yield f"{name} ({stage})", path
        else:
            yield name, module.path


def _check(path: Path, options: CombinerOptions, limits: Limits) -> list[str]:
    """Returns the findings, which are no failure as long as the output is valid."""
    printed = read_as_printed(path.read_bytes())
    untouched = combine_module(printed, options, Limits(max_iterations=0)).text
    # Both go through LLVM again, since reading text reorders the `preds` comments.
    _require_same(read_as_printed(printed), _reread(untouched, "with no iteration"))
    combined = combine_module(printed, options, limits)
    _reread(combined.text, "after combining")
    findings = [each for each in combined.executions if each.stop_reason.is_finding]
    return [f"{each.function} stopped by {each.stop_reason}" for each in findings]


def _reread(text: str, when: str) -> str:
    try:
        return read_as_printed(text)
    except InputError as error:
        raise NonconformingError(f"{when}, {error}") from None


def _require_same(expected: str, found: str) -> None:
    for ours, theirs in zip_longest(found.split("\n"), expected.split("\n")):
        if ours != theirs:
            raise NonconformingError(f"with no iteration, {theirs!r} became {ours!r}")
