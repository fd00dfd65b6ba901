"""The versions of all that can change a count or a time."""

import hashlib
import pickle
import sys
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import version
from pathlib import Path
from typing import Any

import combench
from combench.errors import InputError
from combench.llvm.calls import LLVM_VERSION

_ROOT = Path(combench.__file__).parent
_SOURCE_SUFFIXES = (".py", ".rules", ".js", ".c")
_MEASURING_PACKAGES = ("ir", "facts", "rules", "combiner", "records", "llvm", "drivers")
_GENERATED = "builtin_matcher.py"


@cache
def tool_versions() -> dict[str, str]:
    return {
        "combench": combench.__version__,
        "source": _source_digest(),
        "core": core_form(),
        "python": "{}.{}".format(*sys.version_info),
        "llvmlite": version("llvmlite"),
        "llvm": LLVM_VERSION,
    }


def core_form() -> str:
    return "compiled" if any(_ROOT.glob(f"ir/*{EXTENSION_SUFFIXES[0]}")) else "interpreted"


def _source_digest() -> str:
    """Tells apart working copies that have the same version number."""
    digest = hashlib.sha256()
    for package in _MEASURING_PACKAGES:
        for path in sorted((_ROOT / package).rglob("*")):
            if path.suffix in _SOURCE_SUFFIXES and path.name != _GENERATED:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def require_same_versions(worker: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    differences = [
        f"{tool} is {theirs.get(tool)} there and {ours.get(tool)} here"
        for tool in ours | theirs
        if ours.get(tool) != theirs.get(tool)
    ]
    if differences:
        raise InputError(
            f"{worker} has other tool versions: {'; '.join(differences)}. "
            "Install the same wheel of combench on every machine."
        )


def run_with_versions(versions: dict[str, str], pickled_task: bytes) -> Any:
    """The task stays pickled until the check is done, since other code might not load it."""
    require_same_versions("a worker", tool_versions(), versions)
    return pickle.loads(pickled_task)()
