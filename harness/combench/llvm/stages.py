"""Makes the three snapshots of the `staged` scenario from unoptimised bitcode."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from combench.llvm.calls import call_llvm
from combench.llvm.modules import read_module
from combench.llvm.passes import run_passes
from combench.processes.child import ChildDiedError, ChildTimeoutError
from combench.records.measures import Failure, StopReason


class Step(NamedTuple):
    passes: tuple[str, ...] | None  # None is the whole of -O3
    options: tuple[str, ...] = ()


_SCALAR = (
    "instruction_combine jump_threading simplify_cfg reassociate loop_rotate sccp new_gvn "
    "mem_copy_opt dead_store_elimination simplify_cfg"
)
STEPS = {
    "early": [Step(("sroa", "simplify_cfg"))],
    "scalar": [Step(tuple(_SCALAR.split()))],
    "inlined": [Step(("instruction_combine",)), Step(None, ("-opt-disable=instcombine",))],
}

# Far slower than LLVM ever is, so that only a hang meets the limit.
_BYTES_PER_SECOND = 10_000


def make_stages(module: Path, folder: Path, timeout: float) -> list[Failure]:
    """Write `STAGE.bc` into `folder` for each stage that can be made, and report the rest."""
    source = module
    limit = timeout + module.stat().st_size / _BYTES_PER_SECOND
    for stage, steps in STEPS.items():
        target = folder / f"{stage}.bc"
        try:
            for step in steps:
                task = partial(_transform, source, step.passes, target)
                call_llvm(task, options=step.options, timeout=limit)
                source = target
        except (ChildDiedError, ChildTimeoutError) as error:
            target.unlink(missing_ok=True)
            kind = StopReason.CRASH if isinstance(error, ChildDiedError) else StopReason.TIMEOUT
            return [Failure(kind, f"LLVM could not make this stage: {error}", stage=stage)]
    return []


def _transform(source: Path, passes: tuple[str, ...] | None, target: Path) -> None:
    # Going through bitcode after each step settles the order of use lists.
    with read_module(source) as module:
        run_passes(module, passes)
        target.write_bytes(module.as_bitcode())
