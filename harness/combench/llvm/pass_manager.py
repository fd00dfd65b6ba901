"""Counts iterations in a stripped `opt`, from its pass manager's log.

Each InstCombine becomes several copies of one iteration each. A copy changed the function if it
invalidated an analysis that was asked for just before it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

from combench.llvm.opt import Opt
from combench.llvm.pass_manager_log import PassManagerLog
from combench.llvm.plan import Plan
from combench.llvm.recovery import Exclusion, recover
from combench.llvm.watch import Attempt, fault_outside_combiner, start_process
from combench.records.measures import Measurement

FIRST_LLVM = 18
_FIRST_WITH_RUN_TRACKING = 20
# Enough for nearly all real code. A pass that runs out gets this many times as many.
_COPIES = 4

_INSTCOMBINE = re.compile(r"(?<![\w-])instcombine<([^>]*)>")


@dataclass(frozen=True)
class PassManagerMeter:
    opt: Opt
    plan: Plan

    def measure(self, module: bytes) -> Measurement:
        # Targets add passes of their own, so the pipeline depends on the module.
        arguments = [*self.opt.pass_arguments(self.plan.passes), "-print-pipeline-passes"]
        printed = self.opt.run([*arguments, "-disable-output"], module)
        if printed.returncode:
            fault = fault_outside_combiner(printed.returncode, printed.stderr)
            return recover(lambda _: Attempt([], fault)).measurement()
        pipeline = printed.stdout.decode().strip().removesuffix("verify").rstrip(",")
        caps = [self._cap(options) for options in _INSTCOMBINE.findall(pipeline)]
        copies = [min(cap, _COPIES) for cap in caps]
        return recover(partial(self._attempt, module, pipeline, caps, copies)).measurement()

    def close(self) -> None:
        """No process outlasts its module."""

    def _cap(self, options: str) -> int:
        own = re.search(r"max-iterations=(\d+)", options)
        return min(int(own[1]), self.plan.cap) if own and self.plan.native_cap else self.plan.cap

    def _attempt(
        self,
        module: bytes,
        pipeline: str,
        caps: list[int],
        copies: list[int],
        exclusions: Sequence[Exclusion],
    ) -> Attempt:
        """Run until every pass has had `copies` enough, which grows in place."""
        while True:
            log = PassManagerLog(self.plan, copies, tracks_runs=self._skips_repeated_runs)
            with start_process(self._command(pipeline, copies, exclusions)) as process:
                process.send(module)
                process.end_input()
                attempt = process.follow(log, process.stderr, self.plan.limits.timeout, len(module))
            too_few = [index for index in log.unsettled if copies[index] < caps[index]]
            for index in too_few:
                copies[index] = min(copies[index] * _COPIES, caps[index])
            # After a hang another attempt follows anyway, which need not wait for it again.
            if not too_few or (attempt.fault and attempt.fault.execution):
                return attempt

    @property
    def _skips_repeated_runs(self) -> bool:
        return self.opt.major >= _FIRST_WITH_RUN_TRACKING and not any(
            re.fullmatch("--?disable-last-run-tracking(=1|=true)?", each)
            for each in self.opt.arguments
        )

    def _command(
        self, pipeline: str, copies: list[int], exclusions: Sequence[Exclusion]
    ) -> list[str]:
        indices = count()
        expanded = _INSTCOMBINE.sub(
            lambda match: self._expand(match[1], index := next(indices), copies[index]), pipeline
        )
        return [
            *self.opt.command,
            f"-passes=name-anon-globals,forceattrs,{expanded}",
            *(
                f"-force-attribute={each.function}:{attribute}"
                for each in exclusions
                for attribute in ("noinline", "optnone")
            ),
            "-debug-pass-manager",
            # Lowering a debug declaration would pass for a change.
            "-instcombine-lower-dbg-declare=0",
            # The module is verified by now, and `optnone` clashes with some attributes.
            "-disable-verify",
            "-disable-output",
        ]

    def _expand(self, options: str, index: int, copies: int) -> str:
        """As many markers as the pass's position, then its copies with a witness around each."""
        kept = [each for each in options.split(";") if not re.search("iterations|fixpoint", each)]
        own = [f"max-iterations={min(copies, 1)}", "no-verify-fixpoint"]
        copy = f"instcombine<{';'.join([*own, *kept])}>"
        witness = "require<no-op-function>"
        between = witness
        if self.opt.major >= _FIRST_WITH_RUN_TRACKING:
            between += ",invalidate<last-run-tracking>"
        markers = ["invalidate<no-op-function>"] * (index + 1)
        return ",".join([*markers, witness, f",{between},".join([copy] * max(copies, 1)), witness])
