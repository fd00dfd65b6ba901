"""Runs each driver's shards on the workers, and journals what they yield."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from combench.drivers.protocol import Driver, PreparingDriver, Shard, Snapshot
from combench.errors import InputError
from combench.processes.child import ChildDiedError
from combench.processes.pool import ATTEMPTS, Workers, completed, run_all
from combench.progress import note, progress
from combench.records.manifest import DriverEntry
from combench.records.measures import Failure, Measurement, StopReason
from combench.records.rows import Source
from combench.runs.journal import Journal, ShardKey, pack


class Job(NamedTuple):
    """One driver on one snapshot, once."""

    driver: Driver
    snapshot: Snapshot
    source: Source
    repeat: int


def plan_jobs(snapshots: list[Snapshot], drivers: list[Driver], repeats: int) -> list[Job]:
    """The drivers alternate, so that a slow spell of the machine falls on all of them."""
    entries = [(driver, driver.describe()) for driver in drivers]
    return [
        Job(driver, each, Source(each.corpus, each.module, each.stage, *_label(entry)), repeat)
        for repeat in range(repeats)
        for each in snapshots
        for driver, entry in entries
    ]


def prepare_jobs(jobs: list[Job], workers: Workers) -> int:
    """Returns the number of shards to expect."""
    once = [job for job in jobs if job.repeat == 0]
    tasks = [
        partial(job.driver.prepare, job.snapshot)
        for job in once
        if isinstance(job.driver, PreparingDriver)
    ]
    shards = len(once) - len(tasks)
    for outcome in run_all(workers, tasks, "Cutting"):
        # A crash will come again in `_shards_of`, which records it.
        shards += 1 if isinstance(outcome.exception(), ChildDiedError) else outcome.result()
    return shards * len(jobs) // max(1, len(once))


def run_jobs(
    jobs: list[Job],
    expected: int,
    workers: Workers,
    journal: Journal,
    meanwhile: Callable[[], object],
) -> None:
    """`meanwhile` is called once the workers have their last shards."""
    finished = journal.finished()
    if finished:
        note(f"Resuming after {len(finished):,} finished shards")
    outcomes = completed(workers, _tasks(jobs, finished, meanwhile))
    for key, outcome in progress(outcomes, "Measuring", expected, initial=len(finished)):
        try:
            packed = outcome.result()
        except ChildDiedError as error:
            packed = pack(_crash(f"a shard's worker died {ATTEMPTS} times: {error}"))
        journal.add(key, packed)


def _label(entry: DriverEntry) -> tuple[str, str]:
    return entry["driver"], entry["variant"]


def _tasks(
    jobs: list[Job], finished: set[ShardKey], then: Callable[[], object]
) -> Iterator[tuple[ShardKey, Callable[[], bytes]]]:
    for job_number, job in _whole_modules_first(jobs):
        for shard_number, shard in enumerate(_shards_of(job)):
            if (key := ShardKey(job_number, shard_number)) not in finished:
                yield key, partial(_run_shard, shard)
    then()


def _whole_modules_first(jobs: list[Job]) -> Iterator[tuple[int, Job]]:
    """With their numbers. A snapshot's small shards fill the cores around its long ones."""
    for _, group in groupby(enumerate(jobs), lambda each: (each[1].repeat, each[1].snapshot)):
        yield from sorted(group, key=lambda each: isinstance(each[1].driver, PreparingDriver))


def _shards_of(job: Job) -> Iterator[Shard]:
    try:
        yield from job.driver.shards(job.snapshot)
    except ChildDiedError as error:
        yield partial(_crash, f"in cutting the module, {error}")


def _run_shard(shard: Shard) -> bytes:
    try:
        return pack(shard())
    except (InputError, OSError, ChildDiedError):
        raise
    except Exception as error:
        return pack(_crash(f"the driver failed with {error!r}"))


def _crash(message: str) -> Measurement:
    return Measurement(failures=[Failure(StopReason.CRASH, message)])
