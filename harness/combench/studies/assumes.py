"""Real code with many assumes, of which the corpora themselves have hardly any."""

import os
import re
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

from combench.combiner.options import CombinerOptions
from combench.errors import InputError
from combench.ir.module import Module
from combench.studies.samples import Inputs, Row, tabulate

# The lines after which each kind of fact is stated, and its text. LLVM drops an alignment that it
# can prove, which loses nothing, so this one is too large for that.
_FACTS = {
    "bundles": (
        re.compile(r"^  (%[\w.]+) = getelementptr [^<\n]*?, ptr [%@].*\n", re.MULTILINE),
        '  call void @llvm.assume(i1 true) [ "align"(ptr {value}, i64 4096) ]\n',
    ),
    "conditions": (
        re.compile(r"^  (%[\w.]+) = load i32,.*\n", re.MULTILINE),
        "  %assumed.{n} = icmp ne i32 {value}, 7777\n  call void @llvm.assume(i1 %assumed.{n})\n",
    ),
}


def with_assumes(
    inputs: Inputs, kind: str, folder: str | os.PathLike[str], stages: Sequence[str] = ()
) -> Path:
    """Writes the modules to `folder`, with a fact stated wherever a value is defined.

    `bundles` aligns each GEP, and `conditions` rules out one value of each 32-bit load. The facts
    are made up, so this is code to combine and not to run.
    """
    if kind not in _FACTS:
        raise InputError(f"unknown kind of assume {kind!r}. Choose {', '.join(_FACTS)}.")
    texts = tabulate(partial(_measure, kind=kind), inputs, stages=stages)["text"]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        Path(folder, f"{number}.ll").write_text(text, encoding="utf-8")
    return Path(folder)


def _measure(module: Module, options: CombinerOptions, *, kind: str) -> list[Row]:
    definition, fact = _FACTS[kind]
    numbers = count()
    text = definition.sub(
        lambda line: line[0] + fact.format(value=line[1], n=next(numbers)), module.text
    )
    return [{"text": text}]
