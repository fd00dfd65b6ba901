"""A run from start to end."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from combench.corpus.inputs import Input
from combench.drivers.selection import select_drivers
from combench.drivers.settings import Settings
from combench.errors import InputError
from combench.processes.pool import LocalPool, Workers
from combench.progress import note
from combench.records.manifest import Manifest
from combench.records.measures import Measurement
from combench.records.rows import tabulate
from combench.runs import folder
from combench.runs.jobs import Job, plan_jobs, prepare_jobs, run_jobs
from combench.runs.journal import Journal, open_journal
from combench.runs.provenance import describe_run
from combench.runs.snapshots import Material, collect_material

if TYPE_CHECKING:
    from combench.runs.stored import Run

# It brings in pandas and pyarrow, whose half second is best spent while the workers measure.
_import_stored = partial(import_module, "combench.runs.stored")


def measure(
    inputs: Sequence[Input],
    settings: Settings,
    out: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
) -> "Run":
    """Corpora are always built here. Only the shards go to the cluster of `scheduler`."""
    folder.check_destination(out)
    drivers = select_drivers(settings)
    with ExitStack() as stack:
        pool = stack.enter_context(LocalPool(jobs))
        workers = pool if scheduler is None else _connect(scheduler, stack)
        material = collect_material(inputs, settings, drivers, pool)
        manifest = describe_run(inputs, settings, material, drivers)
        stack.enter_context(folder.claimed(out))
        if resume and folder.is_finished(out, manifest):
            return _load(out)
        unfinished = folder.begin(out, manifest, resume=resume)
        with open_journal(unfinished) as journal:
            plan = plan_jobs(material.snapshots, drivers, settings.repeat)
            try:
                run_jobs(plan, prepare_jobs(plan, pool), workers, journal, _import_stored)
            except KeyboardInterrupt:
                note("Interrupted. To continue, repeat the command with --resume.")
                raise
            _write(unfinished, manifest, material, plan, journal)
            folder.finish(out, manifest)
        folder.tidy(out)
        return _load(out)


def _connect(scheduler: str, stack: ExitStack) -> Workers:
    try:
        from combench.runs.cluster import Cluster
    except ModuleNotFoundError as error:
        raise InputError(
            f"--scheduler needs the package {error.name}. Install combench's `cluster` extra."
        ) from None
    return stack.enter_context(Cluster(scheduler))


def _write(
    target: Path, manifest: Manifest, material: Material, plan: list[Job], journal: Journal
) -> None:
    from combench.runs.writer import Part, write_run

    failed = (
        Part(source, tabulate(Measurement(failures=[failure])))
        for source, failure in material.failures
    )
    measured = (Part(plan[job].source, rows, plan[job].repeat) for job, rows in journal.in_order())
    write_run(target, manifest, chain(failed, measured))


def _load(out: Path) -> "Run":
    from combench.runs.stored import load

    return load(out)
