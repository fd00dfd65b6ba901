"""`combench.explain` and `combench.reduce`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from combench.corpus.inputs import Input
from combench.diagnose.explanation import Explanation, explain_subject
from combench.diagnose.selection import Choice, Source, measured, subject_of
from combench.errors import explain_os_errors
from combench.reports.options import EXPLAINED

if TYPE_CHECKING:
    from combench.diagnose.reduce.reduction import Reduction
    from combench.diagnose.survey import Survey


@overload
def explain(source: Source, function: str, **options: Any) -> Explanation: ...
@overload
def explain(source: Source, function: None = None, **options: Any) -> "Survey": ...
def explain(
    source: Source,
    function: str | None = None,
    *,
    driver: str | None = None,
    stage: str | int | None = None,
    module: str | None = None,
    inputs: Sequence[Input] = (),
    limit: int | None = EXPLAINED,
    jobs: int | None = None,
    **settings: Any,
) -> "Explanation | Survey":
    """Say why `function` iterates, or group all the late changes of `source` by cause.

    `source` is a run, or whatever `combench.run` takes. `settings` are the fields of `Settings`.
    """
    choice = Choice(driver, None if stage is None else str(stage), module, inputs, settings)
    with explain_os_errors():
        if function is not None:
            return explain_subject(subject_of(source, function, choice))
        from combench.diagnose.survey import survey

        return survey(*measured(source, choice), limit, jobs)


def reduce(
    source: Source,
    function: str,
    *,
    output: str | os.PathLike[str] | None = None,
    driver: str | None = None,
    stage: str | int | None = None,
    module: str | None = None,
    inputs: Sequence[Input] = (),
    **settings: Any,
) -> "Reduction":
    """Shrink `function` while it keeps its iteration count, hang or crash.

    `output` holds the smallest input so far all the while. The rest is as for `explain`.
    """
    from combench.diagnose.reduce.reduction import reduce_subject

    choice = Choice(driver, None if stage is None else str(stage), module, inputs, settings)
    with explain_os_errors():
        subject = subject_of(source, function, choice)
        return reduce_subject(subject, None if output is None else Path(output))
