"""Cap advice: predicted where executions are independent, and measured in a pipeline."""

from combench.reports.caps import CapAdvice, predict_caps
from combench.runs.stored import Run


def caps(run: Run) -> list[CapAdvice]:
    """For each driver of `run`, what each iteration cap saves and loses."""
    return predict_caps(run)
