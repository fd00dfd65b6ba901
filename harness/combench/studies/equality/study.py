"""Sets the greedy fixpoint of each expression beside the cheapest form that the rules can reach."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from time import process_time
from typing import TYPE_CHECKING

from combench.combiner.catalogue import entries_for
from combench.combiner.listener import Listener
from combench.combiner.module import functions_of, make_combiner
from combench.combiner.options import CombinerOptions
from combench.errors import InputError
from combench.ir.module import Module
from combench.ir.values import Instruction
from combench.records.limits import Limits
from combench.rules.syntax import Rule
from combench.studies.equality.terms import Term, expressions_in
from combench.studies.equality.workbench import greedy_form
from combench.studies.samples import Inputs, Row, tabulate

if TYPE_CHECKING:
    import pandas as pd

NODE_LIMIT = 200


def saturation(
    inputs: Inputs,
    stages: Sequence[str] = (),
    *,
    node_limit: int = NODE_LIMIT,
    rules: Sequence[str | os.PathLike[str]] = (),
) -> pd.DataFrame:
    """A row for each distinct expression of each module. docs/experiments.md lists the columns."""
    for package in ("egglog", "z3"):
        if find_spec(package) is None:
            raise InputError(f"saturation needs {package}. Install combench's `saturate` extra.")
    if node_limit < 1:
        raise InputError(f"the node limit must be 1 or more, not {node_limit}.")
    return tabulate(partial(_measure, node_limit=node_limit), inputs, None, stages, rules)


def _measure(module: Module, options: CombinerOptions, *, node_limit: int) -> list[Row]:
    from combench.studies.equality.refinement import is_proved
    from combench.studies.equality.saturator import saturate

    found = Counter(term for _, each in functions_of(module) for term in expressions_in(each))
    combiner = make_combiner(module, options, Limits())
    rules = [entry for entry in entries_for(options) if isinstance(entry, Rule)]
    started = process_time()
    greedy = {term: form for term in found if (form := greedy_form(term, combiner)) is not None}
    combined = process_time()
    # With the greedy form in the graph, saturation has the use of the hand-written folds too.
    results = saturate(module, rules, list(greedy.items()), node_limit)
    saturated = process_time()

    rows: dict[Term, Row] = {}
    missed: dict[Term, int] = {}
    for (term, form), (best, nodes, is_saturated) in zip(greedy.items(), results, strict=True):
        cheapest = best.without_flags()
        is_cheaper = cheapest.cost < form.cost
        is_missed = is_cheaper and is_proved(term, cheapest)
        if is_missed:
            missed[term] = form.cost
        rows[term] = {
            "expression": str(term),
            "occurrences": found[term],
            "greedy": str(form),
            "cheapest": str(cheapest if is_missed else form),
            "cost_before": term.cost,
            "cost_greedy": form.cost,
            "cost_cheapest": cheapest.cost if is_missed else form.cost,
            "unproved": is_cheaper and not is_missed,
            "nodes": nodes,
            "saturated": is_saturated,
            "culprit": None,
            "instead": None,
            "greedy_seconds": (combined - started) / len(greedy),
            "saturation_seconds": (saturated - combined) / len(greedy),
        }
    for term, (culprit, instead) in _blame(module, options, missed).items():
        rows[term] |= {"culprit": culprit, "instead": instead}
    return list(rows.values())


class _Trace(Listener):
    def __init__(self) -> None:
        self.rules: list[str] = []

    def visited(self, instruction: Instruction, rule: str) -> None:
        if rule:
            self.rules.append(rule)


def _blame(
    module: Module, options: CombinerOptions, missed: dict[Term, int]
) -> dict[Term, tuple[str, str | None]]:
    """The first rule without which greedy does better, and the one that then fires instead."""

    def attempt(term: Term, disabled: frozenset[str]) -> tuple[Term | None, list[str]]:
        trace = _Trace()
        without = replace(options, disabled_rules=options.disabled_rules | disabled)
        return greedy_form(term, make_combiner(module, without, Limits(), trace)), trace.rules

    traces = {term: attempt(term, frozenset())[1] for term in missed}
    blamed: dict[Term, tuple[int, str, str | None]] = {}
    # Rule by rule, since each needs a matcher of its own.
    for rule in sorted({rule for trace in traces.values() for rule in trace}):
        for term in (term for term in missed if rule in traces[term]):
            form, fired = attempt(term, frozenset([rule]))
            if form is not None and form.cost < missed[term]:
                step = traces[term].index(rule)
                blame = (step, rule, fired[step] if step < len(fired) else None)
                blamed[term] = min(blamed.get(term, blame), blame)
    return {term: blame[1:] for term, blame in blamed.items()}
