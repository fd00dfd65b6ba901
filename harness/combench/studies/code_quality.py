"""What the combined code is like: its size, its live values, and what x86 makes of it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING

import llvmlite.binding as llvm

from combench.combiner.module import combine_module, functions_of
from combench.combiner.options import CombinerOptions
from combench.facts.dominators import analyse_blocks
from combench.facts.liveness import Liveness
from combench.ir import opcodes as op
from combench.ir.module import Module
from combench.ir.values import Function
from combench.llvm.calls import configure_llvm
from combench.llvm.modules import printed_text
from combench.records.limits import Limits
from combench.studies.samples import Inputs, Policies, Row, tabulate

if TYPE_CHECKING:
    import pandas as pd

_FUNCTION = re.compile(r"# -- Begin function (.*?)\n(.*?)# -- End function", re.DOTALL)
# Comments and the numbers of attributes and metadata depend on the other functions.
_NAME = re.compile(r"%(?P<local>[\w.]+)|^(?P<label>[\w.]+):| *;.*|[#!]\d+", re.MULTILINE)
# With LLVM's comments on, which are all that tell a spill from any other store.
_MACHINE_COUNTS = {
    "machine_instructions": re.compile(r"^\t[a-z]", re.MULTILINE),
    "moves": re.compile(r"^\tmov(?:[bwlq]|aps|apd|dqa)\t%\w+, %\w+(?:\s|$)", re.MULTILINE),
    "spills": re.compile(r"-byte (?:Folded )?Spill"),
    "reloads": re.compile(r"-byte (?:Folded )?Reload"),
}


def code_quality(
    inputs: Inputs, policies: Policies = None, stages: Sequence[str] = (), *, x86: bool = False
) -> pd.DataFrame:
    """For each `function`: `visits`, `instructions`, `peak_live_values`, and two digests. `code`
    ignores only names, and `operations` ignores order, operands and flags too.

    With `x86`, also `machine_instructions`, `moves` between registers, `spills` and `reloads`, as
    LLVM's code generator leaves them at `-O2`. They are null for another target's module.
    """
    return tabulate(partial(_measure, x86=x86), inputs, policies, stages)


def _measure(module: Module, options: CombinerOptions, *, x86: bool) -> list[Row]:
    combined = combine_module(module.text, options, Limits())
    text = printed_text(combined.text.encode())
    bodies = dict(_FUNCTION.findall(_assembly(text))) if x86 else {}
    rows: list[Row] = []
    for (at, function), execution in zip(
        functions_of(Module(text)), combined.executions, strict=True
    ):
        row = _of_function(function)
        row["visits"] = sum(sweep.visits or 0 for sweep in execution.iterations)
        row["code"] = _digest(_without_names(text[at.start : at.end]))
        if x86:
            body = bodies.get(function.name)
            row |= {
                name: None if body is None else len(pattern.findall(body))
                for name, pattern in _MACHINE_COUNTS.items()
            }
        rows.append(row)
    return rows


def _of_function(function: Function) -> Row:
    order = analyse_blocks(function)
    reachable = [instruction for block in order for instruction in block.instructions()]
    # The address of a stack slot takes no register.
    values = [*function.arguments, *(each for each in reachable if each.opcode != op.ALLOCA)]
    operations = Counter((each.opcode, each.type.text, each.predicate) for each in reachable)
    return {
        "function": function.name,
        "instructions": len(function.instructions()),
        "peak_live_values": Liveness(order).peak(values),
        "operations": _digest(repr(sorted(operations.items()))),
    }


def _without_names(definition: str) -> str:
    numbers: dict[str, int] = {}

    def renamed(match: re.Match[str]) -> str:
        name = match["local"] or match["label"]
        return "" if name is None else str(numbers.setdefault(name, len(numbers)))

    return _NAME.sub(renamed, definition)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _assembly(text: str) -> str:
    configure_llvm([])
    llvm.initialize_native_asmparser()  # for inline assembly
    module = llvm.parse_assembly(text, llvm.create_context())
    triple = module.triple or "x86_64-linux-gnu"
    if not triple.startswith("x86_64"):
        return ""
    machine = llvm.Target.from_triple(triple).create_target_machine(
        opt=2, reloc="pic", codemodel="small"
    )
    machine.set_asm_verbosity(True)
    return str(machine.emit_assembly(module))
