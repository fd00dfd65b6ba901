"""Goes back from rows of a run to the drivers and functions that they measured."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from combench.corpus.inputs import Input
from combench.diagnose.pipeline_inputs import Wanted, pipeline_inputs
from combench.diagnose.subject import (
    AnyDriver,
    Subject,
    combiner_alone,
    extract,
    label_of,
    printed_for,
)
from combench.diagnose.symptom import iterations_of
from combench.drivers.protocol import Snapshot
from combench.drivers.python import PythonDriver
from combench.drivers.selection import select_drivers
from combench.drivers.settings import Settings
from combench.errors import InputError
from combench.processes.pool import LocalPool
from combench.records.manifest import driver_label, given_inputs
from combench.records.measures import StopReason
from combench.records.scenario import STAGES, Scenario
from combench.runs.snapshots import collect_material

if TYPE_CHECKING:
    import pandas as pd

    from combench.runs.stored import Run

_WAY_OUT = "Work in the folder where it was made, or name its inputs with --input."


class Found(NamedTuple):
    """An execution of a run."""

    function: str
    stage: str
    iterations: int | None
    instructions: int | None


class Batch(NamedTuple):
    """Executions that share a driver and a snapshot."""

    driver: AnyDriver
    # The same, as it is tried on one function.
    alone: AnyDriver
    snapshot: Snapshot
    executions: list[Found]


def batches_of(
    run: "Run", rows: "pd.DataFrame", inputs: Sequence[Input], given: dict[str, Any]
) -> list[Batch]:
    """`inputs` tells where they are now, and `given` may hold other limits."""
    import pandas as pd

    if rows.empty:
        return []
    settings = _run_settings(run)
    names = inputs or given_inputs(run.manifest)
    try:
        drivers = cast(list[AnyDriver], select_drivers(settings))
        snapshots = snapshots_of(list(names), settings, drivers, like=run)
    except InputError as error:
        raise InputError(
            f"cannot go back to what {run.path} measured: {error}\n{_WAY_OUT}"
        ) from None
    # A run's low --fail-after would cut short just what is to be explained.
    limits = {"fail_after": max(settings.fail_after, Settings.fail_after)}
    limits |= {k: v for k, v in given.items() if k in ("timeout", "fail_after")}
    by_label = {label_of(driver): driver for driver in drivers}
    by_place = {(each.corpus, each.module, each.stage): each for each in snapshots}
    batches: dict[tuple[str, Snapshot], Batch] = {}
    for row in rows.to_dict("records"):
        entry = run.manifest["drivers"][row["part"]]
        label = driver_label(entry["driver"], entry["variant"])
        stage = row["stage"] if row["stage"] in STAGES else ""
        snapshot = by_place.get((row["corpus"], row["module"], stage))
        if label not in by_label or snapshot is None:
            raise InputError(f"{run.path} had {label} on {row['module']}, and it is not there now.")
        counts = [row["iterations"], row["instructions_before"]]
        iterations, length = (None if pd.isna(count) else int(count) for count in counts)
        settled = iterations if row["stop_reason"] == StopReason.FIXPOINT else None
        driver = by_label[label]
        blank = Batch(driver, combiner_alone(driver, **limits), snapshot, [])
        batch = batches.setdefault((label, snapshot), blank)
        batch.executions.append(Found(row["function"], row["stage"], settled, length))
    return list(batches.values())


def subjects_of(batch: Batch) -> Iterator[Subject]:
    driver, alone, snapshot, executions = batch

    def subject(found: Found, text: str) -> Subject:
        place = snapshot.corpus, snapshot.module, found.stage
        return Subject(alone, found.function, text, *place, found.iterations)

    content = snapshot.path.read_bytes()
    if isinstance(driver, PythonDriver) or driver.plan.passes is None:
        module = printed_for(driver, content)
        yield from (subject(each, extract(driver, module, each.function)) for each in executions)
        return
    wanted = [Wanted(each.function, each.instructions) for each in executions]
    texts: dict[Wanted, list[str]] = {}
    for each, dump in pipeline_inputs(driver, content, wanted):
        texts.setdefault(each, []).append(extract(alone, printed_for(alone, dump), each.function))
    for found, each in zip(executions, wanted, strict=True):
        if candidates := texts.get(each):
            same = (
                t for t in candidates if iterations_of(alone, t, each.function) == found.iterations
            )
            text = next(same, candidates[0]) if len(candidates) > 1 else candidates[0]
            candidates.remove(text)
            yield subject(found, text)


def _run_settings(run: "Run") -> Settings:
    stored = run.manifest["settings"]
    # A run of files and corpora together has left the scenario to each.
    scenario = stored["scenario"] if stored["scenario"] in list(Scenario) else None
    changes: dict[str, Any] = {"scenario": scenario}
    return Settings(**stored | changes)


def snapshots_of(
    inputs: Sequence[Input], settings: Settings, drivers: list[AnyDriver], like: "Run | None" = None
) -> list[Snapshot]:
    """Inputs are told by their content, so they may have moved since the run `like`."""
    with LocalPool() as pool:
        material = collect_material(inputs, settings, drivers, pool)
    if like is None:
        return material.snapshots
    digests = {(each["corpus"], each["module"]): each["sha256"] for each in material.inputs}
    by_content: dict[str, list[Snapshot]] = {}
    for snapshot in material.snapshots:
        by_content.setdefault(digests[snapshot.corpus, snapshot.module], []).append(snapshot)
    present = set(digests.values())
    if changed := [e["module"] for e in like.manifest["inputs"] if e["sha256"] not in present]:
        raise InputError(f"{changed[0]} has changed or gone.")
    return [
        replace(snapshot, corpus=entry["corpus"], module=entry["module"])
        for entry in like.manifest["inputs"]
        for snapshot in by_content.get(entry["sha256"], [])
    ]
