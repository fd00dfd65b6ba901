"""The workers of a Dask cluster, behind the same interface as the local pool."""

import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import cache, partial
from typing import Any, Self, TypeVar

import distributed

from combench.errors import InputError
from combench.processes.child import ChildDiedError
from combench.processes.pool import LocalPool
from combench.runs.tools import require_same_versions, run_with_versions, tool_versions

T = TypeVar("T")

_PATIENCE_SECONDS = 10
_WORKER_PATIENCE_SECONDS = 60
# Only a bound: a Dask worker has as many children at work as it has threads.
_MOST_CHILDREN = 1024


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._client: distributed.Client = distributed.Client(
                address, timeout=_PATIENCE_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address}: {error}. Start one with `dask scheduler`."
            ) from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._client.close()

    @property
    def size(self) -> int:
        """Asked anew each time, since workers come and go."""
        try:
            return max(1, sum(self._client.nthreads().values()))
        except (OSError, RuntimeError, AttributeError) as error:
            raise self._lost() from error

    def submit(self, task: Callable[[], T]) -> Future[T]:
        outcome: Future[T] = Future()
        # Each task checks the versions too, since a worker may have joined late.
        checked = pickle.dumps(partial(run_with_versions, tool_versions(), pickle.dumps(task)))
        remote = self._client.submit(_run_in_child, checked, pure=False)
        remote.add_done_callback(partial(self._deliver, outcome))
        return outcome

    def _deliver(self, outcome: Future[T], remote: Any) -> None:
        try:
            outcome.set_result(remote.result())
        except distributed.KilledWorker as error:
            outcome.set_exception(ChildDiedError(str(error)))
        except CancelledError:
            outcome.set_exception(self._lost())
        except Exception as error:
            outcome.set_exception(error)

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_PATIENCE_SECONDS)
            found = self._client.run(tool_versions)
        except TimeoutError:
            raise InputError(
                f"{self._address} has no workers. Start some with `dask worker {self._address}`."
            ) from None
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"a worker of {self._address} cannot run combench: {error}. Install it there."
            ) from None
        for worker, theirs in found.items():
            require_same_versions(f"the worker {worker}", theirs, tool_versions())

    def _lost(self) -> InputError:
        return InputError(f"lost the scheduler at {self._address}. Continue with --resume.")


def _run_in_child(task: bytes) -> Any:
    """A child keeps the worker's threads from sharing one lock, and a crash from ending it."""
    return _children().submit(pickle.loads(task)).result()


@cache
def _children() -> LocalPool:
    return LocalPool(_MOST_CHILDREN)
