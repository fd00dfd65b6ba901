"""Counts iterations in a stripped `opt`, from its pass manager's log.

Each InstCombine becomes several copies of one iteration each. A copy changed the function if it
invalidated an analysis that was asked for just before it.
"""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

from combench.ir.module import Module, unescape
from combench.llvm.opt import Opt
from combench.llvm.pass_manager_log import PassManagerLog
from combench.llvm.plan import O3, Plan
from combench.llvm.recovery import Exclusion, recover
from combench.llvm.watch import Attempt, fault_outside_combiner, patience, start_process
from combench.records.measures import Execution, Measurement

FIRST_LLVM = 18
_FIRST_WITH_RUN_TRACKING = 20
# Enough for nearly all real code. A pass that runs out gets this many times as many.
_COPIES = 4

# The log would call every function without a name the same.
_NAMING = "name-anon-globals"
_GIVEN_NAME = re.compile(r"anon\.[0-9a-f]{32}\.\d+")
# The printed pipeline leaves out the inliner's thresholds, and read back it has those of -O2.
_O3_INLINING = {"-inlinedefault-threshold": 250, "-locally-hot-callsite-threshold": 525}
_ASSUME = " @llvm.assume("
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
        recovery = recover(partial(self._attempt, module, pipeline, caps, copies))
        measurement = recovery.measurement()
        # Inside a pipeline, the text between two passes is not to be had at a bearable cost.
        if self.plan.visits and self.plan.passes is None and recovery.reached_the_end:
            before = self._count_assumes([f"-passes={_NAMING}"], module)
            after = self._count_assumes(self._flags(pipeline, copies, recovery.exclusions), module)
            measurement.executions = [
                _with_assumes(each, before, after) for each in measurement.executions
            ]
        if any(_GIVEN_NAME.fullmatch(each.function) for each in measurement.executions):
            _rename(measurement, self._original_names(module))
        return measurement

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
            flags = [*self._flags(pipeline, copies, exclusions), "-debug-pass-manager"]
            with start_process([*self.opt.command, *flags, "-disable-output"]) as process:
                process.send(module)
                process.end_input()
                attempt = process.follow(log, process.stderr, self.plan.limits.timeout, len(module))
            too_few = [index for index in log.unsettled if copies[index] < caps[index]]
            for index in too_few:
                copies[index] = min(copies[index] * _COPIES, caps[index])
            # After a hang another attempt follows anyway, which need not wait for it again.
            if not too_few or (attempt.fault and attempt.fault.execution):
                return attempt

    def _count_assumes(self, flags: list[str], module: bytes) -> dict[str, int]:
        functions = self._printed_functions(flags, module)
        return {name: text.count(_ASSUME) for name, text in functions.items()}

    def _original_names(self, module: bytes) -> dict[str, str]:
        """By the name in the log. A function that had none goes by the number printed for it."""
        given = self._printed_functions([f"-passes={_NAMING}"], module)
        return dict(zip(given, self._printed_functions([], module), strict=False))

    def _printed_functions(self, flags: list[str], module: bytes) -> dict[str, str]:
        """Each definition in the text that opt prints, by name. Empty if it prints none."""
        limit = self.plan.limits.timeout + patience(len(module))
        try:
            text = self.opt.run([*flags, "-S"], module, limit).stdout.decode(errors="replace")
        except subprocess.TimeoutExpired:
            return {}
        return {
            unescape(each.symbol_name).decode(errors="surrogateescape"): text[each.start : each.end]
            for each in Module(text).definitions
        }

    @property
    def _skips_repeated_runs(self) -> bool:
        return self.opt.major >= _FIRST_WITH_RUN_TRACKING and not any(
            re.fullmatch("--?disable-last-run-tracking(=1|=true)?", each)
            for each in self.opt.arguments
        )

    def _flags(
        self, pipeline: str, copies: list[int], exclusions: Sequence[Exclusion]
    ) -> list[str]:
        indices = count()
        expanded = _INSTCOMBINE.sub(
            lambda match: self._expand(match[1], index := next(indices), copies[index]), pipeline
        )
        # LLVM would skip each copy after the first. Told not to, it still keeps track, so the
        # log shows which passes it would have skipped. Invalidating its record between the copies
        # would also drop it at the end of each function pipeline, and add executions.
        must_not_skip = self._skips_repeated_runs and max(copies, default=0) > 1
        return [
            f"-passes={_NAMING},forceattrs,{expanded}",
            *(["-disable-last-run-tracking"] if must_not_skip else []),
            *(self.opt.unless_given(_O3_INLINING) if self.plan.passes == O3 else []),
            *(
                f"-force-attribute={each.function}:{attribute}"
                for each in exclusions
                for attribute in ("noinline", "optnone")
            ),
            # Lowering a debug declaration would pass for a change.
            "-instcombine-lower-dbg-declare=0",
            # The module is verified by now, and `optnone` clashes with some attributes.
            "-disable-verify",
        ]

    def _expand(self, options: str, index: int, copies: int) -> str:
        """As many markers as the pass's position, then its copies with a witness around each."""
        kept = [each for each in options.split(";") if not re.search("iterations|fixpoint", each)]
        own = [f"max-iterations={min(copies, 1)}", "no-verify-fixpoint"]
        copy = f"instcombine<{';'.join([*own, *kept])}>"
        witness = "require<no-op-function>"
        markers = ["invalidate<no-op-function>"] * (index + 1)
        return ",".join([*markers, witness, *[copy, witness] * max(copies, 1)])


def _with_assumes(execution: Execution, before: dict[str, int], after: dict[str, int]) -> Execution:
    ended = execution.instructions_after is not None
    return execution._replace(
        assumes_before=before.get(execution.function),
        assumes_after=after.get(execution.function) if ended else None,
    )


def _rename(measurement: Measurement, names: dict[str, str]) -> None:
    measurement.executions = [
        each._replace(function=names.get(each.function, each.function))
        for each in measurement.executions
    ]
    measurement.failures = [
        each._replace(function=each.function and names.get(each.function, each.function))
        for each in measurement.failures
    ]
