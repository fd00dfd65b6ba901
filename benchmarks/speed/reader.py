"""Our IR reader against a walk through llvmlite's API. Both start from LLVM's parsed module."""

from collections.abc import Iterator
from functools import partial

import llvmlite.binding as llvm
from benchmarks.speed.race import race, seconds_of
from benchmarks.speed.results import Result, faster_by
from benchmarks.speed.setting import Setting, stage_paths

from combench.ir.module import Module
from combench.ir.reader import FunctionReader
from combench.llvm.modules import read_module
from combench.runs.tools import core_form


def against_llvmlite(setting: Setting) -> Iterator[Result]:
    with read_module(stage_paths(setting.sqlite)["early"]) as module:
        contenders = [partial(seconds_of, partial(each, module)) for each in (_read, _walk)]
        times = race(contenders, setting.rounds or 2)
    yield Result(
        f"IR reader, {core_form()}, SQLite's `early` stage",
        "a walk through llvmlite's API",
        *times,
        faster_by(4),
        "ours includes LLVM's printing",
    )


def _read(module: llvm.ModuleRef) -> list[object]:
    ours = Module(str(module))
    reader = FunctionReader(ours)
    return [reader.read(definition) for definition in ours.definitions]


def _walk(module: llvm.ModuleRef) -> list[object]:
    """The least that a reader needs: no flags, predicates, constants' values or use lists."""
    return [
        (each.opcode, each.name, str(each.type), [operand.name for operand in each.operands])
        for function in module.functions
        for block in function.blocks
        for each in block.instructions
    ]
