"""Has LLVM check every module before any is measured, and links them on request."""

import json
import shlex
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from combench.corpus.cache import cached, file_digest, key_of
from combench.corpus.content import crashed_on_reading
from combench.corpus.modules import Corpus
from combench.errors import InputError
from combench.llvm.calls import LLVM_VERSION, call_llvm
from combench.llvm.modules import Survey, link, survey, too_new
from combench.processes.child import ChildDiedError
from combench.processes.pool import Workers, run_all
from combench.records.names import escape_bytes
from combench.records.scenario import Scenario

LINKED = "linked"
_CAUSES_SHOWN = 5
_OPTNONE = (
    "all its functions are optnone, as plain -O0 makes them, so no combiner touches them. "
    "Compile with -O2 -Xclang -disable-llvm-passes, or add -Xclang -disable-O0-optnone"
)
_CLANG_FLAGS = "-O3 -Xclang -disable-llvm-passes -emit-llvm -c"
_COMPILERS = {
    ".c": f"clang {_CLANG_FLAGS}",
    **dict.fromkeys((".cc", ".cpp", ".cxx"), f"clang++ {_CLANG_FLAGS}"),
    ".rs": "rustc -O -C no-prepopulate-passes --emit=llvm-bc --crate-type=lib",
}


class CheckedModule(NamedTuple):
    name: str
    path: Path
    sha256: str
    survey: Survey


@dataclass(frozen=True)
class CheckedCorpus:
    name: str
    default_scenario: Scenario
    modules: list[CheckedModule]
    rejected: dict[str, str]


def admit(
    corpus: Corpus, workers: Workers, *, linked: bool = False, trust_newer: bool = False
) -> CheckedCorpus:
    """Bad modules join `rejected`. A corpus of nothing but bad modules is an `InputError`.

    `trust_newer` lets in bitcode that our LLVM is too old for, when it has no part in the run.
    """
    modules: list[CheckedModule] = []
    rejected = dict(corpus.rejected)
    checks = [partial(_check, *module) for module in corpus.modules]
    for module, check in zip(corpus.modules, run_all(workers, checks, "Checking"), strict=True):
        try:
            modules.append(check.result())
        except (InputError, ChildDiedError) as error:
            newer = too_new(_head(module.path))
            if newer and trust_newer:
                modules.append(_unchecked(*module))
            elif isinstance(error, InputError):
                rejected[module.name] = str(error) + _advice_on_source(module.name)
            else:
                rejected[module.name] = newer or crashed_on_reading(error)
    if rejected and not modules:
        raise _refusal(corpus.name, rejected)
    if linked and len(modules) > 1:
        modules = [_link(corpus.name, modules)]
    modules = [module._replace(name=escape_bytes(module.name)) for module in modules]
    return CheckedCorpus(escape_bytes(corpus.name), corpus.default_scenario, modules, rejected)


def _check(name: str, path: Path) -> CheckedModule:
    def record(target: Path) -> None:
        target.write_text(json.dumps(call_llvm(partial(survey, path))))

    digest = file_digest(path)
    entry = cached(f"surveys/{key_of(digest, LLVM_VERSION)}.json", record)
    found = Survey(*json.loads(entry.read_bytes()))
    if found.has_definitions and not found.is_measurable:
        raise InputError(_OPTNONE)
    return CheckedModule(name, path, digest, found)


def _advice_on_source(name: str) -> str:
    compiler = _COMPILERS.get(Path(name).suffix.lower())
    if compiler is None:
        return ""
    return f"\nIf it is source code, get its bitcode with: {compiler} {shlex.quote(name)}"


def _unchecked(name: str, path: Path) -> CheckedModule:
    return CheckedModule(name, path, file_digest(path), Survey(path.stat().st_size, True, True))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.peek()


def _link(corpus: str, modules: list[CheckedModule]) -> CheckedModule:
    key = key_of([module.sha256 for module in modules], LLVM_VERSION)
    paths = [module.path for module in modules]
    try:
        linked = cached(f"linked/{key}.bc", lambda target: call_llvm(partial(link, paths, target)))
        return _check(LINKED, linked)
    except (InputError, ChildDiedError) as error:
        raise InputError(
            f"{corpus} does not link: {error}\n"
            "--link needs the modules of one program. Give just those, or leave it out."
        ) from None


def _refusal(corpus: str, rejected: dict[str, str]) -> InputError:
    if list(rejected) == [Path(corpus).name]:
        return InputError(f"{corpus}: {rejected[Path(corpus).name]}")
    causes = [f"{name}: {cause}" for name, cause in rejected.items()]
    if len(causes) > _CAUSES_SHOWN:
        causes[_CAUSES_SHOWN:] = [f"... and {len(causes) - _CAUSES_SHOWN} more"]
    return InputError("\n".join([f"no module of {corpus} can be measured.", *causes]))
