"""Reduces one function, and keeps the best result on disk all the while."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from combench.atomic import write_atomically
from combench.diagnose.extraction import without_use_order
from combench.diagnose.listing import Listing
from combench.diagnose.reduce.run_line import heading
from combench.diagnose.reduce.search import Search
from combench.diagnose.subject import AnyDriver, Subject, combiner_alone, label_of, limits_of
from combench.diagnose.symptom import Symptom, observer
from combench.drivers.opt import OptDriver
from combench.errors import InputError
from combench.llvm import pass_manager
from combench.llvm.stepping import text_if_valid
from combench.progress import note, progress_bar
from combench.records.measures import StopReason

# What passes for a hang during the search. The result must then hang for the whole timeout.
_QUICK_HANG_SECONDS = 0.3
_QUICK_HANG_SECONDS_PER_MB = 3.0
_ORIGIN = re.compile(r"^(?:; ModuleID|source_filename) = .*\n", re.MULTILINE)


@dataclass(frozen=True)
class Reduction:
    text: str
    function: str
    symptom: Symptom
    instructions_before: int
    instructions: int
    attempts: int

    def __str__(self) -> str:
        return self.text


def reduce_subject(subject: Subject, out: Path | None) -> Reduction:
    driver = subject.driver
    symptom = _symptom(driver, subject.text, subject.function)
    if symptom is None or (symptom.reason is StopReason.FIXPOINT and symptom.iterations in (1, 2)):
        does = symptom or "is passed over, as optnone functions are"
        raise InputError(
            f"nothing to reduce: on {label_of(driver)}, {subject.function!r} {does}. "
            "It takes a change after the first iteration, a hang or a crash."
        )
    if out is not None and out.suffix.lower() == ".bc":
        raise InputError(f"{out} names bitcode, and the result is text with a RUN line. Use .ll.")
    if out is not None and out.exists() and not out.is_file():
        raise InputError(f"{out} is no regular file, and each better result replaces the last.")
    best = _Best(subject, symptom, out)
    try:
        best.search(quick := _quick(driver, symptom, len(subject.text)))
        if quick is not driver and _symptom(driver, best.text, subject.function) != symptom:
            best.search(driver)
    except KeyboardInterrupt:
        if out is not None:
            note(f"Interrupted. {out} holds the smallest input so far.")
        raise
    if best.text is subject.text:
        note("It could not be reduced: the trouble depends on the order of its use lists.")
    return best.result


def _symptom(driver: AnyDriver, text: str, function: str) -> Symptom | None:
    with observer(driver, function) as observe:
        return observe(text)


def _quick(driver: AnyDriver, symptom: Symptom, size: int) -> AnyDriver:
    """A faster stand-in for the search."""
    if symptom.is_hang:
        seconds = _QUICK_HANG_SECONDS + _QUICK_HANG_SECONDS_PER_MB * size / 1e6
        driver = combiner_alone(driver, timeout=min(seconds, limits_of(driver).timeout))
    if isinstance(driver, OptDriver) and driver.opt.major >= pass_manager.FIRST_LLVM:
        return replace(driver, obstacle="attaching the probe to each attempt would be slow")
    return driver


class _Best:
    def __init__(self, subject: Subject, symptom: Symptom, out: Path | None) -> None:
        self._subject, self._symptom, self._out = subject, symptom, out
        self._attempts = 0
        self._keep(subject.text)

    @property
    def result(self) -> Reduction:
        subject = self._subject
        before, after = self._length(subject.text), self._length(self.text)
        return Reduction(self._file, subject.function, self._symptom, before, after, self._attempts)

    def search(self, driver: AnyDriver) -> None:
        function = self._subject.function
        self._keep(self._subject.text)
        with (
            observer(driver, function) as observe,
            progress_bar("Reducing", 0, unit=" attempts") as bar,
        ):

            def attempt(candidate: str) -> str | None:
                self._attempts += 1
                bar.update()
                printed = _printed(driver, candidate)
                if printed is None or observe(printed) != self._symptom:
                    return None
                self._keep(printed)
                bar.set_postfix(instructions=self._length(printed), refresh=False)
                return printed

            if start := attempt(without_use_order(self._subject.text)):
                Search(start, function, attempt).run()

    def _keep(self, text: str) -> None:
        self.text = text
        self._file = f"{heading(self._subject, self._symptom)}\n{_ORIGIN.sub('', text).lstrip()}"
        if self._out is not None:
            write_atomically(self._out, self._file.encode())

    def _length(self, text: str) -> int:
        return len(Listing.of(text, self._subject.function))


def _printed(driver: AnyDriver, text: str) -> str | None:
    """`text` as the driver's LLVM prints it, if it is valid."""
    if isinstance(driver, OptDriver):
        result = driver.opt.run(["-S"], text.encode())
        return None if result.returncode else result.stdout.decode(errors="replace")
    return text_if_valid(text)
