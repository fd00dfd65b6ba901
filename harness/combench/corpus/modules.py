"""A corpus, once its modules lie in the cache."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from combench.records.scenario import Scenario


class Module(NamedTuple):
    name: str
    path: Path


@dataclass
class Corpus:
    name: str
    default_scenario: Scenario
    modules: list[Module] = field(default_factory=list)
    # Why each module that is not among `modules` could not be used, by its name.
    rejected: dict[str, str] = field(default_factory=dict)


class UniqueNames:
    """Tells namesakes apart as `name`, `name#2`, ..."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._namesakes: Counter[str] = Counter()

    def __call__(self, name: str) -> str:
        unique = name
        # An input may itself be called `name#2`.
        while unique in self._taken:
            self._namesakes[name] += 1
            unique = f"{name}#{self._namesakes[name] + 1}"
        self._taken.add(unique)
        return unique


def write_index(corpus: Corpus, path: Path) -> None:
    """List a corpus whose modules lie in the same folder as `path`."""
    modules = {module.name: module.path.name for module in corpus.modules}
    path.write_text(json.dumps({"modules": modules, "rejected": corpus.rejected}, indent=2))


def read_index(name: str, path: Path) -> Corpus:
    index = json.loads(path.read_bytes())
    modules = [Module(module, path.parent / file) for module, file in index["modules"].items()]
    return Corpus(name, Scenario.STAGED, modules, index["rejected"])
