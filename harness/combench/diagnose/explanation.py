"""Why one function takes the iterations that it does."""

from dataclasses import dataclass, field, replace

from combench.diagnose.causes import LateChange, late_changes
from combench.diagnose.extraction import without_debug_info
from combench.diagnose.history import History
from combench.diagnose.listing import Listing, diff
from combench.diagnose.llvm_stepper import LlvmStepper
from combench.diagnose.loops import repeats_since
from combench.diagnose.parsed import definition_of
from combench.diagnose.python_stepper import PythonStepper
from combench.diagnose.steps import Change, Stepper
from combench.diagnose.subject import Subject, label_of, limits_of
from combench.diagnose.symptom import observer
from combench.drivers.llvm import LlvmDriver
from combench.drivers.opt import OptDriver
from combench.drivers.python import PythonDriver
from combench.errors import InputError
from combench.ir.module import Module
from combench.llvm import stepping
from combench.processes.child import ChildDiedError, ChildTimeoutError
from combench.records.measures import StopReason

# Past this, a function that never settles has shown its pattern.
_ITERATIONS_SHOWN_WITHOUT_FIXPOINT = 5
_LAST_CHANGES = 6
# Following a combiner prints each instruction several times, and must not pass for a hang.
_SECONDS_PER_MB = 500


@dataclass(frozen=True)
class IterationDiff:
    number: int
    diff: list[str]
    # Empty in the first iteration, and for an `opt`.
    late: list[LateChange] = field(default_factory=list)


@dataclass
class Explanation:
    function: str
    driver: str
    module: str
    stage: str
    stop_reason: StopReason
    # The idle one is counted, and so is one that was cut short.
    count: int
    iterations: list[IterationDiff] = field(default_factory=list)
    # Whether a state came again, and the changes that lead back to it. An `opt` tells none.
    loops: bool = False
    cycle: list[Change] = field(default_factory=list)
    # What it was doing when it was stopped, if that is no cycle.
    last_changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def late(self) -> list[LateChange]:
        return [late for iteration in self.iterations for late in iteration.late]

    def __str__(self) -> str:
        from combench.diagnose.explanation_output import as_text

        return as_text(self)


def explain_subject(subject: Subject) -> Explanation:
    module = Module(subject.text)
    own = definition_of(module, subject.function)
    if "optnone" in module.symbol(own.symbol_name).behaviour.names:
        raise InputError(f"{subject.function!r} is optnone, so no combiner touches it.")
    if isinstance(subject.driver, OptDriver):
        explanation = _from_outside(subject, subject.driver)
    else:
        explanation = _from_inside(subject, subject.driver)
    if subject.iterations not in (None, explanation.count):
        explanation.notes.append(
            f"In the run it took {subject.iterations} iterations. Alone it lacks something that "
            "it had there, such as a pipeline's alias analysis of globals."
        )
    return explanation


def _blank(subject: Subject, reason: StopReason, count: int) -> Explanation:
    place = subject.module, subject.stage
    return Explanation(subject.function, label_of(subject.driver), *place, reason, count)


def _from_inside(subject: Subject, driver: PythonDriver | LlvmDriver) -> Explanation:
    # Debug information changes no fold, and would slow each experiment.
    text = stepping.ordered_text(without_debug_info(subject.text).encode())
    limits = limits_of(driver)
    limits = replace(limits, timeout=max(limits.timeout, _SECONDS_PER_MB * len(text) / 1e6))
    stepper: Stepper
    if isinstance(driver, PythonDriver):
        stepper = PythonStepper(text, subject.function, driver.options, limits)
    else:
        stepper = LlvmStepper(text, subject.function, limits.timeout)
    history = History(stepper, text, subject.function, limits.fail_after)
    explanation = _blank(subject, history.stop_reason, len(history.sweeps))
    explanation.loops, explanation.cycle = history.cycle is not None, history.cycle or []
    finished = [sweep for sweep in history.sweeps if sweep.changed and not sweep.cut_short]
    if history.stop_reason is StopReason.NO_FIXPOINT:
        del finished[_ITERATIONS_SHOWN_WITHOUT_FIXPOINT:]
    for sweep in finished:
        lines = diff(history.listing(history.start_of(sweep.number)), history.listing(sweep.text))
        late = late_changes(history, sweep.number) if sweep.number > 1 else []
        explanation.iterations.append(IterationDiff(sweep.number, lines, late))
    last = history.sweeps[-1]
    if last.cut_short and not explanation.loops:
        explanation.last_changes = last.changes[-_LAST_CHANGES:]
        if last.visited:
            explanation.notes.append(f"Its last visit, number {len(last.visited):,}, was to:")
            explanation.notes.append(f"  {last.visited[-1]}")
        explanation.notes += last.last_words.splitlines()
    return explanation


def _from_outside(subject: Subject, driver: OptDriver) -> Explanation:
    with observer(driver, subject.function) as observe:
        symptom = observe(subject.text)
    if symptom is None:
        raise InputError(f"{driver.opt.name} did not run InstCombine on {subject.function!r}.")
    explanation = _blank(subject, symptom.reason, symptom.iterations or 0)
    explanation.notes += filter(None, [symptom.crash])
    explanation.notes.append("An opt shows only the diffs. For causes and cycles: --driver llvm")
    before = Listing.of(subject.text, subject.function)
    seen: dict[int, list[int]] = {}
    settles = symptom.reason is StopReason.FIXPOINT
    for number in range(1, explanation.count if settles else driver.plan.limits.fail_after + 1):
        try:
            after = Listing.of(driver.ir_after(subject.text.encode(), number), subject.function)
        except (ChildDiedError, ChildTimeoutError):
            explanation.count = number
            break
        if settles or number <= _ITERATIONS_SHOWN_WITHOUT_FIXPOINT:
            explanation.iterations.append(IterationDiff(number, diff(before, after)))
        if not settles and repeats_since(seen, after.state, number) is not None:
            explanation.loops = True
            break
        before = after
    return explanation
