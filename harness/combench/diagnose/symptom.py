"""What a function does to a combiner: so many iterations, a hang or a crash."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from combench.combiner.module import make_combiner
from combench.diagnose.parsed import ParsedFunction
from combench.diagnose.subject import AnyDriver
from combench.drivers.python import PythonDriver
from combench.records.measures import Execution, Measurement, StopReason

_HANGS = (StopReason.TIMEOUT, StopReason.VISIT_BUDGET)
# How a process ended, and the assertion or fatal error. The rest of its last words name values.
_CRASH_SITE = re.compile(r"^.*?(?=:|$)|Assertion `.*' failed|LLVM ERROR: [^\d%@'\n]*")


class Symptom(NamedTuple):
    """Two are equal if they show the same trouble."""

    reason: StopReason
    iterations: int | None = None
    crash: str = ""

    @property
    def is_hang(self) -> bool:
        return self.reason is StopReason.TIMEOUT

    def __str__(self) -> str:
        match self.reason:
            case StopReason.FIXPOINT:
                return f"takes {self.iterations} iteration{'s' * (self.iterations != 1)}"
            case StopReason.NO_FIXPOINT:
                return f"has no fixpoint after {self.iterations} iterations"
            case StopReason.CRASH:
                return f"crashes ({self.crash})"
            case _:
                return "hangs"


@contextmanager
def observer(driver: AnyDriver, function: str) -> Iterator[Callable[[str], Symptom | None]]:
    """Gives the symptom in a module's text, or None if the driver never gets to `function`."""
    if isinstance(driver, PythonDriver):
        yield lambda text: _in_python(driver, text, function)
    else:
        with closing(driver.meter()) as meter:
            yield lambda text: _in_measurement(meter.measure(text.encode()), function)


def iterations_of(driver: AnyDriver, text: str, function: str) -> int | None:
    """How many iterations it takes to its fixpoint, if it has one."""
    with observer(driver, function) as observe:
        symptom = observe(text)
    return symptom.iterations if symptom and symptom.reason is StopReason.FIXPOINT else None


def _in_python(driver: PythonDriver, text: str, name: str) -> Symptom:
    try:
        parsed = ParsedFunction(text, name)
        combiner = make_combiner(parsed.module, driver.options, driver.limits)
        return _of(combiner.combine(parsed.function))
    except Exception as error:
        return Symptom(StopReason.CRASH, crash=re.sub(r"[%@][-\w$.]+", "_", repr(error)))


def _in_measurement(measurement: Measurement, function: str) -> Symptom | None:
    for failure in measurement.failures:
        if failure.function == function and failure.kind == StopReason.CRASH:
            return Symptom(StopReason.CRASH, crash=": ".join(_CRASH_SITE.findall(failure.message)))
    return next((_of(each) for each in measurement.executions if each.function == function), None)


def _of(execution: Execution) -> Symptom:
    if execution.stop_reason in _HANGS:
        return Symptom(StopReason.TIMEOUT)
    return Symptom(execution.stop_reason, len(execution.iterations))
