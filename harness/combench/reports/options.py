"""Choices and defaults that the command line shows. Light to import, to keep `--help` quick."""

from enum import StrEnum

# The percentage of rewrites that an advised cap must lose less than.
MAX_LOSS = 0.1
# How many functions a comparison lists.
TOP = 10
# How many executions `explain` samples for each driver of a run.
EXPLAINED = 500
# How much of a first iteration's diff it shows.
DIFF_LINES = 40
# How many times `growth` takes of each size.
GROWTH_REPEATS = 3


class TableFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    CSV = "csv"
    JSON = "json"
    LATEX = "latex"


class ReportFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"
