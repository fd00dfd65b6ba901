"""Combines every function of a module, one at a time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from combench.combiner.listener import Listener, joined
from combench.combiner.loop import Combiner
from combench.combiner.matching import matchers_for
from combench.combiner.options import CombinerOptions
from combench.combiner.policies.choices import chosen
from combench.combiner.rewriter import Rewriter
from combench.ir.module import Definition, Module
from combench.ir.printer import print_function
from combench.ir.reader import FunctionReader
from combench.ir.values import Function
from combench.records.limits import Limits
from combench.records.measures import Execution, RuleCount


@dataclass(frozen=True)
class Combined:
    text: str
    executions: list[Execution]
    rules: list[RuleCount]


def make_combiner(
    module: Module, options: CombinerOptions, limits: Limits, listener: Listener | None = None
) -> Combiner:
    matchers = matchers_for(options)
    if options.policies:
        from combench.combiner.policies.assembly import assemble

        combiner = assemble(module, matchers, chosen(options.policies), limits)
    else:
        combiner = Combiner(Rewriter(module, matchers[0].names), matchers[0], limits)
    if listener is not None:
        combiner.rewriter.listener = joined(combiner.rewriter.listener, listener)
    return combiner


def combine_module(
    text: str, options: CombinerOptions, limits: Limits, *, emit: bool = True
) -> Combined:
    """`text` is LLVM's own printed text."""
    module = Module(text)
    combiner = make_combiner(module, options, limits)
    executions: list[Execution] = []
    pieces: list[str] = []
    copied = 0
    with _collector_paused():
        for definition, function in functions_of(module):
            executions.append(combiner.combine(function))
            if emit:
                pieces += [text[copied : definition.start], print_function(function)]
                copied = definition.end
            _collect_if_due()
    if emit:
        pieces += [text[copied:], *[f"{line}\n" for line in module.added_declarations]]
    tallies = combiner.rewriter.tallies
    counts = [RuleCount(tally.name, tally.tried, tally.fired) for tally in tallies if tally.tried]
    return Combined("".join(pieces), executions, counts)


def functions_of(module: Module) -> Iterator[tuple[Definition, Function]]:
    """Each lasts until the next is read. As in LLVM, `optnone` functions are passed over."""
    reader = FunctionReader(module)
    for definition in module.definitions:
        if "optnone" not in module.symbol(definition.symbol_name).behaviour.names:
            function = reader.read(definition)
            yield definition, function
            function.dismantle()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A collection inside a sweep would be timed with it, and would walk the whole function."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _collect_if_due() -> None:
    """Erased instructions can form cycles of their own, in the two youngest generations."""
    if gc.get_count()[0] > 20_000:
        gc.collect(1)
