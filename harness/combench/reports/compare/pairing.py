"""Decides which driver is compared with which, and refuses runs that cannot be compared."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from combench.errors import InputError
from combench.reports.keys import row_keys
from combench.reports.parts import Part, parts_of, scenario_of
from combench.runs.stored import Run, load

MODULE = ["corpus", "module"]
INPUTS_NAMED = 5

Side = Run | str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class RenamedPart(Part):
    """A part whose inputs go by the names that the same bytes have in another run."""

    renamed_inputs: pd.DataFrame

    @property
    def inputs(self) -> pd.DataFrame:
        return self.renamed_inputs

    def batches(self, table: str, columns: Sequence[str]) -> Iterator[pa.Table]:
        own = pd.Index(row_keys(_encoded(_by_content(super().inputs))))
        names = _encoded(self.renamed_inputs)
        for rows in super().batches(table, list({*columns, *MODULE})):
            positions = own.get_indexer(pd.Index(row_keys(rows.select(MODULE))))
            renamed = names.take(pa.array(positions, pa.int64(), mask=positions < 0))
            yield pa.table({c: (renamed if c in MODULE else rows)[c] for c in columns})


def _encoded(inputs: pd.DataFrame) -> pa.Table:
    return pa.table({c: pa.array(list(inputs[c]), pa.string()).dictionary_encode() for c in MODULE})


def pair_up(base: Side, new: Side) -> list[tuple[Part, Part]]:
    """Pair drivers of the same name, or the one driver that each side has."""
    (base_parts, base_picked), (new_parts, new_picked) = _select(base), _select(new)
    _require_comparable(base_parts[0], new_parts[0])
    if len(base_parts) == len(new_parts) == 1:
        return [(base_parts[0], _named_like(new_parts[0], base_parts[0]))]
    if new_picked and not base_picked:
        labels = {part.label for part in new_parts}
        base_parts = [part for part in base_parts if part.label in labels] or base_parts
    counterparts = {part.label: part for part in new_parts}
    if missing := [part.label for part in base_parts if part.label not in counterparts]:
        raise InputError(
            f"{new_parts[0].run.path} has no results from {', '.join(missing)}, which "
            f"{base_parts[0].run.path} has. Measure the same drivers, or pick one on each side "
            "as RUN:DRIVER."
        )
    return [(part, _named_like(counterparts[part.label], part)) for part in base_parts]


def _select(side: Side) -> tuple[list[Part], bool]:
    """The parts that `side` names, and whether it picked them as RUN:DRIVER."""
    if isinstance(side, Run):
        return parts_of(side), False
    path, wanted = _split(str(side))
    run = load(path)
    return (pick_parts(run, wanted), True) if wanted else (parts_of(run), False)


def pick_parts(run: Run, wanted: str) -> list[Part]:
    """By label, or else by driver, variant or an opt's path."""
    parts = parts_of(run)
    picked = [part for part in parts if wanted == part.label]
    picked = picked or [p for p in parts if wanted in (p.driver, p.variant, p.details.get("opt"))]
    if not picked:
        labels = ", ".join(part.label for part in parts)
        raise InputError(f"{run.path} has no driver {wanted!r}. It has: {labels}.")
    return picked


def _split(text: str) -> tuple[str, str]:
    """Cut RUN:DRIVER after the longest prefix that is a folder, since both may hold colons."""
    path = text
    while ":" in path and not Path(path).is_dir():
        path = path.rpartition(":")[0]
    return path, text[len(path) + 1 :]


def _require_comparable(base: Part, new: Part) -> None:
    for part in (base, new):
        if not any(
            len(rows) for t in ("executions", "errors") for rows in part.batches(t, ["stage"])
        ):
            raise InputError(f"{part.run.path} has no results from {part.label}. Measure again.")
    if scenario_of(base.run) != scenario_of(new.run):
        raise InputError(
            f"the scenarios differ: {base.run.path} is {scenario_of(base.run)} and {new.run.path} "
            f"is {scenario_of(new.run)}. Measure both with the same --scenario."
        )
    if Counter(base.inputs["sha256"]) != Counter(new.inputs["sha256"]):
        differences = [*_inputs_only_in(base, new), *_inputs_only_in(new, base)]
        raise InputError(
            "\n".join(["the inputs differ. Measure both sides on the same files.", *differences])
        )


def _inputs_only_in(part: Part, other: Part) -> list[str]:
    extra = Counter(part.inputs["sha256"]) - Counter(other.inputs["sha256"])
    inputs = part.inputs[part.inputs["sha256"].isin(extra)]
    lines = [
        f"  only in {part.run.path}: {row.module} of {row.corpus} (SHA-256 {row.sha256!s:.12})"
        for row in inputs.head(INPUTS_NAMED).itertuples()
    ]
    if len(inputs) > INPUTS_NAMED:
        lines.append(f"  and {len(inputs) - INPUTS_NAMED:,} more")
    return lines


def _named_like(part: Part, other: Part) -> Part:
    names = _by_content(other.inputs)
    if names[MODULE].equals(_by_content(part.inputs)[MODULE]):
        return part
    return RenamedPart(part.run, part.driver, part.variant, part.details, renamed_inputs=names)


def _by_content(inputs: pd.DataFrame) -> pd.DataFrame:
    return inputs.sort_values(["sha256", *MODULE], ignore_index=True)
