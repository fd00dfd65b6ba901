"""What a comparison lets pass. Light to import, since the command line shows its defaults."""

from dataclasses import dataclass

from combench.errors import InputError


@dataclass(frozen=True)
class Gate:
    """The thresholds are percentages."""

    exact: bool = False
    threshold: float = 0.1
    gate_time: bool = False
    time_threshold: float = 2.0

    def __post_init__(self) -> None:
        for name in ("threshold", "time_threshold"):
            if not 0 <= (value := getattr(self, name)) < float("inf"):
                raise InputError(f"{name} is a percentage of 0 or more, not {value}.")
