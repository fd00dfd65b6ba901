"""Sweeps a function until nothing changes."""

from time import perf_counter
from typing import Final

from mypy_extensions import i64

from combench.combiner.dead_code import is_dead
from combench.combiner.matching import Matcher
from combench.combiner.prepare import Filling, Folding, prepare
from combench.combiner.rewriter import Rewriter
from combench.combiner.sinking import Sinker
from combench.facts.dominators import analyse_blocks
from combench.ir import opcodes as op
from combench.ir.values import Block, Function, Instruction
from combench.records.limits import Limits
from combench.records.measures import Execution, Iteration, StopReason

# One sweep may make this many visits, and so many more for each instruction that the function had.
BASE_VISITS: Final = 10_000
VISITS_PER_INSTRUCTION: Final = 100

_VISITS_BETWEEN_CLOCK_READINGS: Final = 256  # a power of two


class Combiner:
    def __init__(self, rewriter: Rewriter, matcher: Matcher, limits: Limits) -> None:
        self.rewriter = rewriter
        self.limits = limits
        # The parts that policies replace:
        self.matcher = matcher
        self.folding = Folding()
        self.filling = Filling()
        self.sinker = Sinker()
        # Of the current execution:
        self.order: list[Block] = []
        self._visit_budget = 0
        self._deadline = 0.0
        self.interruption: StopReason | None = None
        # Of the current sweep:
        self._visits: i64 = 0
        self._rewrites = 0
        self._peak = 0

    def combine(self, function: Function) -> Execution:
        length, assumes = _census(function)
        self._start(length)
        iterations: list[Iteration] = []
        reason = self.converge(function, iterations)
        length_after, assumes_after = _census(function)
        return Execution(
            function.name, iterations, reason, length, length_after, assumes, assumes_after
        )

    def converge(self, function: Function, iterations: list[Iteration]) -> StopReason:
        """Sweep `function` until a sweep changes nothing or a limit is reached."""
        while (reason := self.interruption or self.limits.stop_reason(iterations)) is None:
            iterations.append(self.sweep(function))
        return reason

    def _start(self, length: int) -> None:
        self.order = []
        self._visit_budget = BASE_VISITS + VISITS_PER_INSTRUCTION * length
        self._deadline = perf_counter() + self.limits.timeout
        self.interruption = None

    def sweep(self, function: Function) -> Iteration:
        rewriter, listener = self.rewriter, self.rewriter.listener
        if listener is not None:
            listener.sweeping(function)
        started = perf_counter()
        self.order = self.order or analyse_blocks(function)
        rewriter.start_sweep()
        prepare(rewriter, function, self.order, self.folding, self.filling)
        prepared = perf_counter()
        initial = rewriter.worklist.size()
        if listener is not None:
            listener.prepared(function)
        self._drain()
        finished = perf_counter()
        if listener is not None:
            listener.swept(function)
        if finished > self._deadline and rewriter.changed:
            self.interruption = self.interruption or StopReason.TIMEOUT
        return self._record(initial, prepared - started, finished - started)

    def _drain(self) -> None:
        rewriter, worklist = self.rewriter, self.rewriter.worklist
        self._visits = self._rewrites = worklist.pushes = 0
        while self.interruption is None:
            if worklist.has_deferred:
                self._queue_deferred()
            instruction = worklist.pop()
            if instruction is None:
                if worklist.is_empty():
                    break
            elif not instruction.uses and instruction.opcode < op.BR and is_dead(instruction):
                rewriter.erase(instruction)
            elif instruction.block.rank >= 0:
                if instruction.uses:
                    self.sinker.offer(rewriter, instruction)
                self._offer(instruction)
        self._peak = worklist.peak
        worklist.clear()

    def _queue_deferred(self) -> None:
        rewriter, worklist = self.rewriter, self.rewriter.worklist
        while (instruction := worklist.pop_deferred()) is not None:
            if is_dead(instruction):
                rewriter.erase(instruction)
            else:
                worklist.push(instruction)

    def _offer(self, instruction: Instruction) -> None:
        """One visit."""
        rewriter, listener = self.rewriter, self.rewriter.listener
        self._visits += 1
        if not self._visits & (_VISITS_BETWEEN_CLOCK_READINGS - 1):
            self._check_limits()
        if listener is not None:
            listener.visiting(instruction)
        rewriter.place = instruction
        fired = self.matcher.visit(rewriter, instruction)
        # As in LLVM, a fold that just erases the instruction gives no result.
        if fired and not instruction.erased:
            self._rewrites += 1
            if is_dead(instruction):
                rewriter.erase(instruction)
            else:
                rewriter.push_users(instruction)
                rewriter.worklist.push(instruction)
        if listener is not None:
            listener.visited(instruction, rewriter.last_rule if fired else "")

    def _check_limits(self) -> None:
        if self._visits >= self._visit_budget:
            self.interruption = StopReason.VISIT_BUDGET
        elif perf_counter() > self._deadline:
            self.interruption = StopReason.TIMEOUT

    def _record(self, initial: int, prepare_seconds: float, seconds: float) -> Iteration:
        folder = self.rewriter.folder
        sites = (folder.at_instruction, folder.at_operand, folder.at_visit)
        return Iteration(
            changed=self.rewriter.changed,
            visits=self._visits,
            rewrites=self._rewrites,
            worklist_initial=initial,
            worklist_peak=self._peak,
            worklist_pushes=self.rewriter.worklist.pushes,
            seconds=seconds,
            prepare_seconds=prepare_seconds,
            const_fold_calls=sum(site.calls for site in sites),
            const_fold_seconds=sum(site.seconds for site in sites),
            const_fold_instruction_calls=folder.at_instruction.calls,
            const_fold_instruction_seconds=folder.at_instruction.seconds,
            const_fold_operand_calls=folder.at_operand.calls,
            const_fold_operand_seconds=folder.at_operand.seconds,
            const_fold_visit_calls=folder.at_visit.calls,
            const_fold_visit_seconds=folder.at_visit.seconds,
        )


def _census(function: Function) -> tuple[int, int]:
    """The number of instructions, and of assumes among them."""
    length = assumes = 0
    for block in function.blocks:
        instruction = block.first
        while instruction is not None:
            length += 1
            if instruction.call is not None and instruction.call.intrinsic == "assume":
                assumes += 1
            instruction = instruction.next
    return length, assumes
