"""`schedule`: each family of rules as a pass of its own. Also the phases after the last pass."""

from time import perf_counter

from combench.combiner.loop import Combiner
from combench.combiner.matching import Matcher
from combench.combiner.rewriter import Rewriter
from combench.ir import opcodes as op
from combench.ir.values import Block, Function, Instruction
from combench.records.limits import Limits
from combench.records.measures import Iteration, StopReason


class Phase:
    """A pass over the function that is no sweep."""

    def run(self, rewriter: Rewriter, order: list[Block]) -> None:
        """`order` is the reachable blocks in reverse post-order."""
        raise NotImplementedError


class PhasedCombiner(Combiner):
    """The time of its late phases is added to that of the last iteration."""

    def __init__(self, rewriter: Rewriter, matcher: Matcher, limits: Limits) -> None:
        super().__init__(rewriter, matcher, limits)
        self.late_phases: list[Phase] = []

    def converge(self, function: Function, iterations: list[Iteration]) -> StopReason:
        reason = self.run_passes(function, iterations)
        if self.late_phases and iterations and not reason.is_finding:
            started = perf_counter()
            for phase in self.late_phases:
                phase.run(self.rewriter, self.order)
            self.rewriter.worklist.clear()
            last = iterations[-1]
            iterations[-1] = last._replace(seconds=(last.seconds or 0) + perf_counter() - started)
        return reason

    def run_passes(self, function: Function, iterations: list[Iteration]) -> StopReason:
        return super().converge(function, iterations)


class Passes(Matcher):
    """Offers an instruction to the rules of the current pass alone."""

    def __init__(self, matchers: list[Matcher]) -> None:
        super().__init__(matchers[0].names)
        self.matchers = matchers
        self.current = matchers[0]

    def visit(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        if self.current.visit(rewriter, instruction):
            return True
        # The fold for branches notes their conditions, but every pass has a right to them.
        if instruction.opcode == op.BR and instruction.operands:
            rewriter.conditions.register(instruction)
        return False


class SplitCombiner(PhasedCombiner):
    """Runs each pass to its own fixpoint: once, or in rounds until none has anything to do."""

    def __init__(
        self, rewriter: Rewriter, matcher: Matcher, limits: Limits, passes: Passes, repeats: bool
    ) -> None:
        super().__init__(rewriter, matcher, limits)
        self._passes = passes
        self._repeats = repeats

    def run_passes(self, function: Function, iterations: list[Iteration]) -> StopReason:
        matchers = self._passes.matchers
        finished = 0
        # The passes in a row that have seen the function as it now is.
        settled = 0
        while (settled if self._repeats else finished) < len(matchers):
            reason = self.interruption or self.limits.exhausted(len(iterations))
            if reason is not None:
                return reason
            self._passes.current = matchers[finished % len(matchers)]
            iterations.append(self.sweep(function))
            if iterations[-1].changed:
                settled = 0
            else:
                finished += 1
                settled += 1
        return self.interruption or StopReason.FIXPOINT
