"""The keys and values of `--set`."""

import re
from typing import Final

from combench.errors import InputError
from combench.facts.known_bits import DEFAULT_DEPTH

# Among shared values a query's time can double with each level. Past this, real code hangs.
MAX_DEPTH: Final = 64

# The first value of each is the default, and is what LLVM 22 does.
CHOICES: Final = {
    "const_fold": ["llvm22", "legacy", "reordered", "no-refold", "cached"],
    "worklist": ["llvm22", "llvm10", "fifo", "random", "thorough"],
    "multi_use": ["rewrite", "keep"],
    "depth": [str(DEFAULT_DEPTH)],
    "rebase": ["off", "late"],
    "sink": ["same-block", "single-use", "off", "after"],
    "assume": ["llvm22", "preserve", "consume"],
    "schedule": ["joint", "split", "split-fixpoint"],
    "matcher": ["tree", "linear", "fused"],
}


def chosen(policies: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """The value of every key. Raises `InputError` for one that does not exist."""
    values = {key: choices[0] for key, choices in CHOICES.items()}
    for key, value in policies:
        _check(key, value)
        values[key] = value
    return values


def _check(key: str, value: str) -> None:
    if key not in CHOICES:
        raise InputError(f"unknown policy {key!r}. Choose {', '.join(CHOICES)}.")
    if key == "depth":
        if not re.fullmatch("[0-9]{1,9}", value) or int(value) > MAX_DEPTH:
            raise InputError(f"depth must be a whole number from 0 to {MAX_DEPTH}, not {value!r}.")
    elif value not in CHOICES[key] and not _is_seeded(key, value):
        seeded = ", or random:SEED with a whole number" if key == "worklist" else ""
        raise InputError(
            f"unknown value {value!r} for {key}. Choose {', '.join(CHOICES[key])}{seeded}."
        )


def _is_seeded(key: str, value: str) -> bool:
    return key == "worklist" and re.fullmatch("random:[0-9]{1,20}", value) is not None
