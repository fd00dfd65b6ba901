"""From what the user named, a file or a run, to the executions to look into."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from combench import api
from combench.corpus.inputs import Input
from combench.diagnose.pipeline_inputs import Wanted, pipeline_inputs
from combench.diagnose.subject import (
    AnyDriver,
    Subject,
    combiner_alone,
    extract,
    label_of,
    printed_for,
    resolve_name,
)
from combench.diagnose.symptom import iterations_of
from combench.drivers.protocol import Snapshot
from combench.drivers.python import PythonDriver
from combench.drivers.selection import select_drivers
from combench.drivers.settings import Settings
from combench.errors import InputError, about
from combench.processes.pool import LocalPool
from combench.records.measures import StopReason
from combench.records.scenario import STAGES, Scenario
from combench.runs.snapshots import collect_material

if TYPE_CHECKING:
    import pandas as pd

    from combench.runs.stored import Run

Source: TypeAlias = "Run | Input"

_COLUMNS = ["corpus", "module", "stage", "function", "iterations", "instructions_before"]
_TIMEOUT_SECONDS = 10.0
_WAY_OUT = "Work in the folder where it was made, or name its inputs with --input."


@dataclass(frozen=True)
class Choice:
    """What narrows a source down. `settings` are for a source that is not yet measured."""

    driver: str | None
    stage: str | None
    module: str | None
    inputs: Sequence[Input]
    settings: dict[str, Any]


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


def subject_of(source: Source, function: str, choice: Choice) -> Subject:
    """Of several executions of `function`, the one that failed or else took most iterations."""
    if not _is_run(source) and choice.stage is None:
        settings = _own_settings(choice)
        driver, *others = cast(list[AnyDriver], select_drivers(settings))
        if others:
            raise InputError("one function is tried on one combiner. Give each --set one value.")
        snapshots = _snapshots([cast(Input, source)], settings, [driver])
        if len(snapshots) == 1:
            return _only_subject(driver, snapshots[0], function)
    run, choice = measured(source, choice)
    rows = executions_of(run, choice)
    name = resolve_name(function, list(rows["function"].unique()), _title(source))
    rows = rows[rows["function"] == name]
    worst = rows.sort_values(["failed", "iterations"], ascending=False, kind="stable").head(1)
    for subject in subjects_of(batches_of(run, worst, choice)[0]):
        return subject
    raise InputError(f"LLVM's pipeline did not come to {name!r} in the same state again.")


def measured(source: Source, choice: Choice) -> tuple["Run", Choice]:
    """`source` if it is a run, and else a run of it."""
    from combench.runs.stored import Run, load

    if not _is_run(source):
        given = cast(Input, source)
        run = api.run(given, **vars(_own_settings(choice)))
        return run, replace(choice, driver=None, inputs=[given])
    if any(
        choice.settings.get(name) for name in ("policies", "rules", "disable_rules", "opt_args")
    ):
        raise InputError("a run has its own combiner options. To try others, name its input.")
    return source if isinstance(source, Run) else load(cast(Path, source)), choice


def executions_of(run: "Run", choice: Choice) -> "pd.DataFrame":
    """The rows that `choice` leaves. `part` numbers their driver."""
    import pandas as pd

    from combench.reports.compare.pairing import pick_parts
    from combench.reports.parts import parts_of

    parts = parts_of(run)
    chosen = pick_parts(run, choice.driver) if choice.driver else parts
    frames = [
        part.read("executions", [*_COLUMNS, "stop_reason"]).assign(part=parts.index(part))
        for part in chosen
    ]
    rows = pd.concat(frames, ignore_index=True)
    for column, wanted in {"stage": choice.stage, "module": choice.module}.items():
        if wanted is not None:
            known = list(rows[column].unique())
            if wanted not in known:
                listed = ", ".join(sorted(filter(None, known))[:10]) or "none"
                raise InputError(f"there is no {column} {wanted!r}. The run has: {listed}.")
            rows = rows[rows[column] == wanted]
    findings = [reason.value for reason in StopReason if reason.is_finding]
    return rows.assign(failed=rows["stop_reason"].isin(findings))


def batches_of(run: "Run", rows: "pd.DataFrame", choice: Choice) -> list[Batch]:
    """Finds the run's drivers and inputs again."""
    import pandas as pd

    if rows.empty:
        return []
    settings = _run_settings(run)
    names = choice.inputs or dict.fromkeys(entry["corpus"] for entry in run.manifest["inputs"])
    try:
        drivers = cast(list[AnyDriver], select_drivers(settings))
        snapshots = _snapshots(list(names), settings, drivers, like=run)
    except InputError as error:
        raise InputError(
            f"cannot go back to what {run.path} measured: {error}\n{_WAY_OUT}"
        ) from None
    # A run's low --fail-after would cut short just what is to be explained.
    limits = {"fail_after": max(settings.fail_after, Settings.fail_after)}
    limits |= {k: v for k, v in choice.settings.items() if k in ("timeout", "fail_after")}
    by_label = {label_of(driver): driver for driver in drivers}
    by_place = {(each.corpus, each.module, each.stage): each for each in snapshots}
    batches: dict[tuple[str, Snapshot], Batch] = {}
    for row in rows.to_dict("records"):
        entry = run.manifest["drivers"][row["part"]]
        label = ":".join(filter(None, [entry["driver"], entry["variant"]]))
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


def _is_run(source: Source) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.path.exists(Path(source, "manifest.json"))  # noqa: PTH110, as long names raise
    return hasattr(source, "manifest")


def _title(source: Source) -> object:
    return (
        source if isinstance(source, str | os.PathLike) else getattr(source, "path", "the module")
    )


def _own_settings(choice: Choice) -> Settings:
    if choice.inputs:
        raise InputError(
            "--input tells where a run's inputs are, and this is no run. Leave it out."
        )
    settings = Settings(**{"timeout": _TIMEOUT_SECONDS, **choice.settings}, visits=False)
    default = "python" if settings.has_combiner_options else "llvm"
    scenario = None
    if choice.stage is not None:
        if choice.stage not in STAGES and not choice.stage.isdigit():
            raise InputError(
                f"unknown stage {choice.stage!r}. Choose {', '.join(STAGES)}, "
                "or an InstCombine's position in -O3."
            )
        scenario = Scenario.STAGED if choice.stage in STAGES else Scenario.PIPELINE
    return replace(settings, drivers=[choice.driver or default], scenario=scenario)


def _run_settings(run: "Run") -> Settings:
    stored = run.manifest["settings"]
    # A run of files and corpora together has left the scenario to each.
    scenario = stored["scenario"] if stored["scenario"] in list(Scenario) else None
    changes: dict[str, Any] = {"scenario": scenario}
    return Settings(**stored | changes)


def _snapshots(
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
    if changed := [
        e["module"] for e in like.manifest["inputs"] if e["sha256"] not in digests.values()
    ]:
        raise InputError(f"{changed[0]} has changed or gone.")
    return [
        replace(snapshot, corpus=entry["corpus"], module=entry["module"])
        for entry in like.manifest["inputs"]
        for snapshot in by_content.get(entry["sha256"], [])
    ]


def _only_subject(driver: AnyDriver, snapshot: Snapshot, function: str) -> Subject:
    with about(snapshot.corpus):
        module = printed_for(driver, snapshot.path.read_bytes())
    name = resolve_name(function, list(module.functions), snapshot.corpus)
    text = extract(driver, module, name)
    return Subject(driver, name, text, snapshot.corpus, snapshot.module, snapshot.stage)
