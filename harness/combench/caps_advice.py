"""Cap advice: predicted where executions are independent, and measured in a pipeline."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from combench import api
from combench.errors import InputError
from combench.progress import note
from combench.records.manifest import given_inputs
from combench.reports.caps import CapAdvice, caps_from_runs, predict_caps
from combench.reports.parts import is_pipeline, parts_of
from combench.runs.stored import Run, Stored, as_run

if TYPE_CHECKING:
    from combench.corpus.inputs import Input

_WAY_OUT = "Work in the folder where it was made, or name its inputs with `caps --input`."


def caps(run: Stored, inputs: "Sequence[Input]" = ()) -> list[CapAdvice]:
    """For each driver of `run`, what each iteration cap saves and loses.

    A pipeline run is measured again, on `inputs` or else on the corpora that it names.
    """
    run = as_run(run)
    if not is_pipeline(run):
        if inputs:
            raise InputError(f"{run.path} is no pipeline run, so it needs no inputs to advise on.")
        return predict_caps(run)
    names = list(inputs or given_inputs(run.manifest))

    def measure(cap: int | None) -> Run:
        note(f"Measuring with {f'a cap of {cap}' if cap else 'no cap'}")
        try:
            measured = api.run(*names, **_settings(run, cap))
        except InputError as error:
            raise InputError(f"cannot measure {run.path} again: {error}\n{_WAY_OUT}") from error
        if _contents(measured) != _contents(run):
            raise InputError(f"the inputs are not those that {run.path} measured. {_WAY_OUT}")
        return measured

    # The stored run may have had a cap, no count of visits, or another machine.
    return caps_from_runs(measure(None), measure)


def _settings(run: Run, cap: int | None) -> dict[str, Any]:
    can_count = all(part.details.get("method") == "probe" for part in parts_of(run))
    changes: dict[str, Any] = {"max_iterations": cap, "repeat": 1}
    return run.manifest["settings"] | changes | ({"visits": True} if can_count else {})


def _contents(run: Run) -> list[str]:
    return sorted(entry["sha256"] for entry in run.manifest["inputs"])
