"""Finds a build's symbols and checks the hooks on them, once for each build."""

import hashlib
import json
import os
from contextlib import closing, suppress
from pathlib import Path
from typing import TypedDict

from filelock import FileLock

from combench.atomic import write_atomically
from combench.llvm import known_answer
from combench.llvm.known_answer import by_iteration, outline
from combench.llvm.plan import O3, Plan
from combench.llvm.probe.attach import (
    ProbeError,
    attach,
    frida_errors,
    read_source,
    require_permission,
)
from combench.llvm.probe.meter import ProbeMeter, Program
from combench.llvm.probe.symbols import FOLDS, PATTERNS, REQUIRED, VISITS, Symbol, Symbols
from combench.llvm.watch import start_process
from combench.records.limits import Limits
from combench.records.measures import Measurement


class Survey(TypedDict):
    # A rebuild can change a library and leave `opt` itself as it was.
    stamps: dict[str, list[int] | None]
    found: dict[str, Symbol]


def trusted_symbols(program: Program, origin: Path, cache: Path) -> Symbols:
    """Raise `ProbeError` unless the probe measures `program` rightly.

    `program` must run InstCombine alone, and `origin` is the file that it stands for.
    """
    require_permission()
    path = cache / _entry_name(origin)
    survey = _load(path)
    if survey is None:
        cache.mkdir(parents=True, exist_ok=True)
        # The workers of a cluster all come here at once, and would remove each other's file.
        with FileLock(path.with_suffix(".lock")):
            survey = _load(path) or _renew(program, origin, path)
    symbols = Symbols(survey["found"])
    if not symbols.has(REQUIRED):
        raise ProbeError("it is stripped of its symbols")
    return symbols


def _renew(program: Program, origin: Path, path: Path) -> Survey:
    survey = _survey(program, origin)
    if Symbols(survey["found"]).has(REQUIRED):
        survey["found"] = _checked(program, Symbols(survey["found"])).found
    write_atomically(path, json.dumps(survey).encode())
    return survey


def _entry_name(origin: Path) -> str:
    recipe = [
        str(origin),
        os.environ.get("LD_LIBRARY_PATH"),
        PATTERNS,
        read_source("agent.js"),
        read_source("hooks.c"),
    ]
    return f"{hashlib.sha256(json.dumps(recipe).encode()).hexdigest()}.json"


def _load(path: Path) -> Survey | None:
    with suppress(OSError, ValueError):
        survey: Survey = json.loads(path.read_bytes())
        if all(_stamp(file) == stamp for file, stamp in survey["stamps"].items()):
            return survey
    return None


def _stamp(file: str) -> list[int] | None:
    with suppress(OSError):
        status = Path(file).stat()
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return None


def _survey(program: Program, origin: Path) -> Survey:
    with start_process(program.command) as process, frida_errors():
        files, found = attach(process, b"0").survey(PATTERNS)
    stamps = {file: _stamp(file) for file in [*files, str(origin)]}
    return Survey(stamps=stamps, found=Symbols(found).in_whole_groups().found)


def _checked(program: Program, symbols: Symbols) -> Symbols:
    """`symbols` without those that this build inlined, so that their measures stay null."""
    if symbols.cap_location() is None:
        raise ProbeError("its InstCombine takes the iteration cap in a way that the probe lacks")
    # The command decides the passes. Naming some here only asks for their positions.
    free = _measure(program, symbols, Plan(passes=O3, visits=True))
    capped = _measure(program, symbols, Plan(Limits(max_iterations=1)))
    if (
        outline(free) != known_answer.TO_A_FIXPOINT
        or outline(capped) != known_answer.CAPPED_AT_ONE
        or by_iteration(free, "worklist_initial") != known_answer.WORKLIST_INITIAL
        or any(execution.stage != "1" for execution in free.executions)
    ):
        raise ProbeError("the probe gives a wrong answer on a known input")
    if by_iteration(free, "rewrites") != known_answer.REWRITES:
        symbols = symbols.without(VISITS)
    if not by_iteration(free, "const_fold_instruction_calls")[0]:
        symbols = symbols.without(FOLDS)
    return symbols


def _measure(program: Program, symbols: Symbols, plan: Plan) -> Measurement:
    with closing(ProbeMeter(program, symbols, plan)) as meter:
        return meter.measure(known_answer.MODULE)
