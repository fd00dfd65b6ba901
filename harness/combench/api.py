"""`combench.run` and `combench.combine`."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from combench.drivers.settings import Settings
from combench.errors import InputError, explain_os_errors

if TYPE_CHECKING:
    from combench.combiner.module import Combined
    from combench.corpus.inputs import Input
    from combench.runs.stored import Run


def run(
    *inputs: "Input | list[Input]",
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    **settings: Any,
) -> "Run":
    """Measure corpora, recipes, files, folders, archives or llvmlite modules.

    `settings` are the fields of `Settings`, such as `drivers=["python", "llvm"]`. Without `out`,
    the run lies in a temporary folder for as long as the result is in use.
    """
    from combench.runs.measure import measure

    flat = [one for each in inputs for one in (each if isinstance(each, list | tuple) else [each])]
    if out is None and resume:
        raise InputError("resume needs `out`, the folder of the interrupted run.")
    with explain_os_errors(), ExitStack() as cleanup:
        if out is None:
            out = tempfile.mkdtemp(prefix="combench-")
            cleanup.callback(shutil.rmtree, out, ignore_errors=True)
        chosen = Settings(**settings)
        result = measure(flat, chosen, Path(out), jobs=jobs, scheduler=scheduler, resume=resume)
        weakref.finalize(result, cleanup.pop_all().close)
        return result


def combine(
    module: str | bytes | os.PathLike[str],
    *,
    max_iterations: int | None = None,
    fail_after: int = Settings.fail_after,
    timeout: float = Settings.timeout,
    policies: Mapping[str, object] | None = None,
    rules: Sequence[str | os.PathLike[str]] = (),
    disable_rules: Sequence[str] = (),
) -> "Combined":
    """Run the Python combiner on LLVM text, bitcode, an llvmlite module or the file at a `Path`.

    The result has `.text`, `.executions` and `.rules`.
    """
    from combench.drivers.filter import combine_given

    settings = Settings(
        max_iterations=max_iterations,
        fail_after=fail_after,
        timeout=timeout,
        policies=policies or {},
        rules=rules,
        disable_rules=disable_rules,
    )
    with explain_os_errors():
        return combine_given(module, settings)
