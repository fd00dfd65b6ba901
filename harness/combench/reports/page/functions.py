"""The page's list of functions, cut to a size that a browser opens at once."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

from combench.reports import measures
from combench.reports.escape import printable
from combench.reports.names import demangle, shorten
from combench.reports.parts import Part

BUDGET_BYTES = 3_000_000
LONGEST_NAME = 1000
# No row is shorter, which bounds how many are worth demangling.
_SHORTEST_ROW = 50

HEADINGS = {
    "name": "Function",
    "module": "Module",
    "driver": "Driver",
    "executions": "Executions",
    "iterations": "Iterations",
    "max_iterations": "Max",
    "instructions": "Instructions",
    "visits": "Visits",
    "rewrites": "Rewrites",
    "ms": "Time [ms]",
}


class FunctionList(TypedDict):
    headings: list[str]
    # The values under `headings`, then the symbol if it differs from the name.
    rows: list[list[Any]]
    total: int


def function_list(parts: Sequence[Part], name_runs: bool) -> FunctionList:
    """Each driver gets an equal share of the budget."""
    listed = FunctionList(headings=list(HEADINGS.values()), rows=[], total=0)
    for part in parts:
        functions = measures.functions(part)
        listed["total"] += len(functions)
        budget = BUDGET_BYTES // len(parts)
        driver = f"{part.run.path}:{part.label}" if name_runs else part.label
        notable = part.named(_most_notable(functions, budget // _SHORTEST_ROW))
        if part.inputs["corpus"].nunique() > 1:
            notable["module"] = notable["corpus"].astype(str) + ": " + notable["module"].astype(str)
        for row in _rows(notable, driver):
            budget -= len(htmlsafe_json_dumps(row)) + len(", ")
            if budget < 0:
                break
            listed["rows"].append(row)
    return listed


def _most_notable(functions: pd.DataFrame, limit: int) -> pd.DataFrame:
    """Take in turn from the costliest and from those with the most iterations."""
    by_cost = np.arange(len(functions))
    by_iterations = functions["max_iterations"].astype(float).rank(method="first", ascending=False)
    return functions.take(np.argsort(np.fmin(by_cost, by_iterations.to_numpy()))[:limit])


def _rows(functions: pd.DataFrame, driver: str) -> Iterator[list[Any]]:
    numbers = functions.assign(ms=(functions["seconds"] * 1000).round(3))[list(HEADINGS)[3:]]
    places = functions[["module", "function"]].astype(object).itertuples(index=False)
    all_values = json.loads(numbers.to_json(orient="values"))
    for (module, symbol), values in zip(places, all_values, strict=True):
        name = demangle(symbol)
        texts = [name, module, driver, "" if name == symbol else symbol]
        *shown, hidden = (shorten(printable(text), LONGEST_NAME) for text in texts)
        yield [*shown, *values, hidden]
