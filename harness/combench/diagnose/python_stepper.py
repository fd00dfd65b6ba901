"""Follows the Python combiner through its listener."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from combench.combiner.listener import Listener, joined
from combench.combiner.module import make_combiner
from combench.combiner.options import CombinerOptions
from combench.diagnose.listing import tidy
from combench.diagnose.parsed import ParsedFunction
from combench.diagnose.steps import Moment, Sweep
from combench.ir.printer import print_instruction
from combench.ir.values import Function, Instruction, Value
from combench.records.limits import Limits
from combench.records.measures import Execution, StopReason


class _Enough(Exception):  # noqa: N818, since it is no error
    """Leaves the combiner in the middle of a sweep."""


class _Trial(ParsedFunction):
    """A fresh copy of the function, and a combiner for it."""

    def __init__(self, text: str, name: str, options: CombinerOptions, limits: Limits) -> None:
        super().__init__(text, name)
        self.combiner = make_combiner(self.module, options, limits)

    def run(self, listener: Listener) -> Execution | None:
        rewriter = self.combiner.rewriter
        rewriter.listener = joined(rewriter.listener, listener)
        with suppress(_Enough):
            return self.combiner.combine(self.function)
        return None


class PythonStepper:
    def __init__(self, text: str, function: str, options: CombinerOptions, limits: Limits) -> None:
        self._text, self._function = text, function
        self._options, self._limits = options, limits

    def sweeps(self, visit_budget: int) -> Iterator[Sweep]:
        trial = self._trial(self._text, self._options)
        recorder = _Recorder(trial, visit_budget)
        try:
            execution = trial.run(recorder)
        except Exception as error:
            recorder.sweep.cut_short, recorder.sweep.last_words = StopReason.CRASH, repr(error)
        else:
            if execution and execution.stop_reason in (StopReason.VISIT_BUDGET, StopReason.TIMEOUT):
                recorder.sweep.cut_short = execution.stop_reason
        return iter(recorder.sweeps)

    def text_at(self, moment: Moment) -> str:
        # From the very start, since text does not keep the order of use lists.
        trial = self._trial(self._text, self._options)
        trial.run(_Stopper(moment))
        return trial.text

    def visit_only(self, text: str, indices: Sequence[int]) -> str:
        # The chosen visits must come in turn, whatever order the policy would give them.
        policies = tuple(each for each in self._options.policies if each[0] != "worklist")
        trial = self._trial(text, replace(self._options, policies=policies))
        trial.run(_Chooser(trial, indices))
        return trial.text

    def _trial(self, text: str, options: CombinerOptions) -> _Trial:
        return _Trial(text, self._function, options, self._limits)


def _shown(value: Value) -> str:
    if isinstance(value, Instruction):
        return tidy(print_instruction(value) + value.attachments.text)
    return repr(value)


class _Recorder(Listener):
    def __init__(self, trial: _Trial, visit_budget: int) -> None:
        self.sweeps: list[Sweep] = []
        self._trial, self._visit_budget = trial, visit_budget
        self._is_draining = False
        # Of the visit under way:
        self._visited: Instruction | None = None
        self._before = ""
        self._replacement: Value | None = None
        self._erased: list[str] = []

    @property
    def sweep(self) -> Sweep:
        return self.sweeps[-1]

    def sweeping(self, function: Function) -> None:
        self.sweeps.append(Sweep(len(self.sweeps) + 1))

    def prepared(self, function: Function) -> None:
        self._is_draining = True

    def swept(self, function: Function) -> None:
        self._is_draining = False
        self.sweep.changed = self._trial.combiner.rewriter.changed
        self.sweep.text = self._trial.text

    def moving(self, instruction: Instruction, before: Instruction) -> None:
        if self._is_draining and self._visited is None:
            self.sweep.sink(_shown(instruction))

    def visiting(self, instruction: Instruction) -> None:
        self._visited, self._before = instruction, _shown(instruction)
        self._replacement, self._erased = None, []
        self.sweep.visit(self._before)

    def changing(self, instruction: Instruction) -> None:
        if self._visited is not None:
            self.sweep.touch(self._before)

    def replacing(self, instruction: Instruction, value: Value) -> None:
        self.changing(instruction)
        if instruction is self._visited:
            self._replacement = value

    def erasing(self, instruction: Instruction) -> None:
        if self._visited is None and self._is_draining:
            self.sweep.erase(_shown(instruction))
        elif instruction is not self._visited:
            self._erased.append(_shown(instruction))

    def visited(self, instruction: Instruction, rule: str) -> None:
        self._visited = None
        if instruction.erased and self._replacement is None:
            self.sweep.erase(self._before, rule)
        elif rule or self._replacement:
            self.sweep.rewrite(self._before, _shown(self._replacement or instruction), rule)
        for erased in self._erased:
            self.sweep.erase(erased)
        if len(self.sweep.visited) >= self._visit_budget:
            self.sweep.cut_short = StopReason.VISIT_BUDGET
            raise _Enough


class _Stopper(Listener):
    """Stops at a moment, once the dead code that its visit left has gone."""

    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self._iteration = self._visits = 0
        self._is_due = False

    def sweeping(self, function: Function) -> None:
        self._iteration += 1
        self._visits = 0

    def prepared(self, function: Function) -> None:
        self._is_due = self._moment == (self._iteration, self._visits)

    def visited(self, instruction: Instruction, rule: str) -> None:
        self._visits += 1
        self._is_due = self._moment == (self._iteration, self._visits)

    def _stop_if_due(self, *_event: object) -> None:
        if self._is_due:
            raise _Enough

    visiting = changing = moving = swept = _stop_if_due  # type: ignore[assignment]


class _Chooser(_Stopper):
    """Leaves only the chosen instructions on the first worklist."""

    def __init__(self, trial: _Trial, indices: Sequence[int]) -> None:
        super().__init__(Moment(1, len(indices)))
        instructions = trial.function.instructions()
        self._chosen = [instructions[index] for index in indices]
        self._worklist = trial.combiner.rewriter.worklist

    def prepared(self, function: Function) -> None:
        super().prepared(function)
        self._worklist.clear()
        for instruction in reversed(self._chosen):
            if not instruction.erased:
                self._worklist.push(instruction)

    def sweeping(self, function: Function) -> None:
        if self._iteration:
            raise _Enough
        super().sweeping(function)
