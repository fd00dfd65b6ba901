"""Where executions come from."""

from enum import StrEnum


class Scenario(StrEnum):
    AS_IS = "as-is"
    STAGED = "staged"
    PIPELINE = "pipeline"


STAGES = ("early", "scalar", "inlined")
