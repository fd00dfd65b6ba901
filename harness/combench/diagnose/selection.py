"""From what the user named, a file or a run, to the executions to look into."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from combench import api
from combench.corpus.inputs import Input
from combench.diagnose.revisit import batches_of, snapshots_of, subjects_of
from combench.diagnose.subject import (
    AnyDriver,
    Subject,
    extract,
    printed_for,
    resolve_name,
)
from combench.drivers.protocol import Snapshot
from combench.drivers.selection import select_drivers
from combench.drivers.settings import Settings
from combench.errors import InputError, about
from combench.records.measures import FAILED
from combench.records.scenario import STAGES, Scenario
from combench.runs.layout import MANIFEST

if TYPE_CHECKING:
    import pandas as pd

    from combench.runs.stored import Run

Source: TypeAlias = "Run | Input | list[Input]"

_COLUMNS = ["corpus", "module", "stage", "function", "iterations", "instructions_before"]
_TIMEOUT_SECONDS = 10.0


@dataclass(frozen=True)
class Choice:
    """What narrows a source down. `settings` are for a source that is not yet measured."""

    driver: str | None
    stage: str | None
    module: str | None
    inputs: Sequence[Input]
    settings: dict[str, Any]


def subject_of(source: Source, function: str, choice: Choice) -> Subject:
    """Of several executions of `function`, the one that failed or else took most iterations."""
    if not _is_run(source) and choice.stage is None and choice.module is None:
        settings = _own_settings(choice)
        driver, *others = cast(list[AnyDriver], select_drivers(settings))
        if others:
            raise InputError("one function is tried on one combiner. Give each --set one value.")
        snapshots = snapshots_of(_inputs(source), settings, [driver])
        if len(snapshots) == 1:
            return _only_subject(driver, snapshots[0], function)
    run, choice = measured(source, choice)
    rows = executions_of(run, choice)
    name = resolve_name(function, list(rows["function"].unique()), _title(source))
    rows = rows[rows["function"] == name]
    worst = rows.sort_values(["failed", "iterations"], ascending=False, kind="stable").head(1)
    for subject in subjects_of(batches_of(run, worst, choice.inputs, choice.settings)[0]):
        return subject
    raise InputError(f"LLVM's pipeline did not come to {name!r} in the same state again.")


def measured(source: Source, choice: Choice) -> tuple["Run", Choice]:
    """`source` if it is a run, and else a run of it."""
    from combench.runs.stored import Run, load

    if not _is_run(source):
        given = _inputs(source)
        run = api.run(given, **vars(_own_settings(choice)))
        return run, replace(choice, driver=None, inputs=given)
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
    return rows.assign(failed=rows["stop_reason"].isin(FAILED))


def _is_run(source: Source) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.path.exists(Path(source, MANIFEST))  # noqa: PTH110, as long names raise
    return hasattr(source, "manifest")


def _inputs(source: Source) -> list[Input]:
    return source if isinstance(source, list) else [cast(Input, source)]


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


def _only_subject(driver: AnyDriver, snapshot: Snapshot, function: str) -> Subject:
    with about(snapshot.corpus):
        module = printed_for(driver, snapshot.path.read_bytes())
    name = resolve_name(function, list(module.functions), snapshot.corpus)
    text = extract(driver, module, name)
    return Subject(driver, name, text, snapshot.corpus, snapshot.module, snapshot.stage)
