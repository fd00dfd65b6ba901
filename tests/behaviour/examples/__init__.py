"""A small function for each hand-written fold, named after it: `@fold` or `@fold.variant`."""

import re
from pathlib import Path
from typing import NamedTuple

from behaviour.oracle.machine import Module
from behaviour.translation import printed

# Widths of 2 and 4 bits count as native, so that retyping is tried where all inputs can be.
LAYOUT = 'target datalayout = "e-m:e-i64:64-i128:128-f80:128-n2:4:8:16:32:64-S128"'

# As in LLVM, these change the function without counting as a rewrite.
UNCOUNTED = {"before_unreachable"}


class Example(NamedTuple):
    preamble: str
    body: str


def _read(path):
    text = printed(f"{LAYOUT}\n{path.read_text()}")
    preamble = "\n".join(re.findall(r"^(?:target|@|declare [^#\n]*$).*", text, re.MULTILINE))
    return {name[1:]: Example(preamble, body) for name, body in Module(text).bodies.items()}


_FILES = {path.stem: _read(path) for path in sorted(Path(__file__).parent.glob("*.ll"))}
CORNERS = _FILES.pop("corners")
EXAMPLES = {name: example for file in _FILES.values() for name, example in file.items()}
FOLDS = {name.partition(".")[0] for name in EXAMPLES}
