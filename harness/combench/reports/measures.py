"""The figures that summaries, plots and the page share, each as a small DataFrame."""

import pandas as pd

from combench.records.measures import FAILED
from combench.reports.parts import (
    EXECUTION,
    FUNCTION,
    Part,
    is_pipeline,
    parts_of,
    rows_not_in,
    share,
    total,
)
from combench.runs.stored import Run

AGREEMENT_COUNTS = {
    "iterations": "Same iterations",
    "worklist_initial": "Same initial worklist",
    "instructions_after": "Same final length",
}
FINDING = [*FUNCTION, "stage", "kind"]
IDLE_COSTS = ["visits", "seconds"]


def histogram(run: Run) -> pd.DataFrame:
    """Executions by iteration count (the index) and driver (the columns)."""
    counts = {p.label: p.column("executions", "iterations").value_counts() for p in parts_of(run)}
    return pd.DataFrame(counts).fillna(0).astype(int).sort_index().rename_axis("iterations")


def functions(part: Part) -> pd.DataFrame:
    """Each function's totals, the costliest first. `Part.named` gives the rows their names."""
    sums = ["iterations", "visits", "rewrites", "seconds"]
    executions = part.read("executions", [*sums, "instructions_before"]).reset_index(names="row")
    groups = executions.groupby(part.keys("executions", FUNCTION), sort=False)
    rows = groups[sums].sum(min_count=1)
    rows["row"] = groups["row"].first()
    rows["executions"] = groups.size()
    rows["max_iterations"] = groups["iterations"].max()
    rows["instructions"] = groups["instructions_before"].max()
    return rows.sort_values(["seconds", "visits", "iterations"], ascending=False)


def instructions_left(part: Part) -> float:
    """The functions' lengths at the end: of each stage, or of the whole pipeline."""
    lengths = part.column("executions", "instructions_after")
    if is_pipeline(part.run):
        lengths = lengths[~pd.Index(part.keys("executions", FUNCTION)).duplicated(keep="last")]
    return total(lengths)


def findings(part: Part) -> pd.DataFrame:
    """The errors, and the failed executions that have no row among them."""
    errors = part.read("errors", [*FINDING, "message"])
    reasons = part.column("executions", "stop_reason")
    failed = reasons[reasons.isin(FAILED)].to_frame("kind").reset_index(names="row")
    if failed.empty:
        return errors
    unlisted = rows_not_in(part.named(failed, [*FUNCTION, "stage"]), errors, FINDING)
    return pd.concat([errors, unlisted], ignore_index=True)


def driver_pairs(run: Run) -> list[tuple[Part, Part]]:
    """Each driver with the reference, which is the first real LLVM if the run has one."""
    parts = parts_of(run)
    reference = next((part for part in parts if part.driver != "python"), parts[0])
    return [(part, reference) for part in parts if part is not reference]


def paired_counts(part: Part, reference: Part, counts: list[str]) -> pd.DataFrame:
    """The executions that both drivers have. The reference's columns end in `_reference`."""

    def keyed(side: Part) -> pd.DataFrame:
        keys = side.keys("executions", EXECUTION)
        return side.read("executions", counts).assign(key=keys)

    return keyed(part).merge(keyed(reference), on="key", suffixes=("", "_reference"))


def agrees(pairs: pd.DataFrame, count: str) -> "pd.Series[bool]":
    """Null where either driver did not measure it."""
    return pairs[count] == pairs[f"{count}_reference"]


def agreement(run: Run) -> pd.DataFrame:
    """For each driver, the share of executions in which a count equals the reference's."""
    rows = []
    for part, reference in driver_pairs(run):
        pairs = paired_counts(part, reference, list(AGREEMENT_COUNTS))
        equal = [agrees(pairs, count).mean() for count in AGREEMENT_COUNTS]
        rows.append([part.label, reference.label, len(pairs), *equal])
    return pd.DataFrame(rows, columns=["driver", "reference", "executions", *AGREEMENT_COUNTS])


def idle_share(run: Run) -> pd.DataFrame:
    """For each driver, the share of iterations, visits and time in sweeps that changed nothing."""
    rows = []
    for part in parts_of(run):
        sweeps = part.read("iterations", ["changed", *IDLE_COSTS]).dropna(subset="changed")
        idle = sweeps[~sweeps["changed"].astype(bool)]
        costs = [share(idle[c].sum(), total(sweeps[c])) for c in IDLE_COSTS]
        rows.append([part.label, share(len(idle), len(sweeps)), *costs])
    return pd.DataFrame(rows, columns=["driver", "iterations", *IDLE_COSTS])


def time_totals(run: Run) -> pd.DataFrame:
    """For each driver (the index), seconds in all, in prepare, and folding constants by site."""
    columns = [
        "seconds",
        "prepare_seconds",
        "const_fold_seconds",
        "const_fold_instruction_seconds",
        "const_fold_operand_seconds",
        "const_fold_visit_seconds",
    ]
    rows = {p.label: [total(p.column("iterations", c)) for c in columns] for p in parts_of(run)}
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("driver")
