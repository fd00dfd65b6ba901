"""All that decides a run's counts, as the user chose it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Final, Literal

from combench.errors import InputError
from combench.records.limits import Limits
from combench.records.scenario import Scenario

# For `max_iterations`: each InstCombine keeps the cap that LLVM gives it.
NATIVE: Final = "native"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is an option of `combench run` and a keyword of `combench.run`."""

    drivers: Sequence[str] = ()
    scenario: str | None = None
    max_iterations: int | Literal["native"] | None = Limits.max_iterations
    fail_after: int = Limits.fail_after
    timeout: float = Limits.timeout
    # Each key has one value, or several in a list or joined by commas.
    policies: Mapping[str, object] = field(default_factory=dict)
    rules: Sequence[str | os.PathLike[str]] = ()
    disable_rules: Sequence[str] = ()
    passes: str | None = None
    opt_args: Sequence[str] = ()
    # None counts real LLVM's visits everywhere but in `pipeline`.
    visits: bool | None = None
    link: bool = False
    cc: str | None = None
    repeat: int = 1

    def __post_init__(self) -> None:
        for name in ("drivers", "rules", "disable_rules"):
            given = getattr(self, name)
            several = [given] if isinstance(given, str | os.PathLike) else given or ()
            object.__setattr__(self, name, tuple(dict.fromkeys(map(str, several))))
        is_capped = self.max_iterations not in (None, NATIVE)
        for name in ("fail_after", "repeat", *(["max_iterations"] if is_capped else [])):
            # NumPy's integers too, as a DataFrame gives them.
            if not isinstance(given := getattr(self, name), Integral):
                raise InputError(f"{name} takes a whole number, not {given!r}.")
            object.__setattr__(self, name, int(given))
        if not isinstance(self.timeout, Real):
            raise InputError(f"timeout takes a number of seconds, not {self.timeout!r}.")
        if not isinstance(self.policies or {}, Mapping):
            raise InputError(f'policies takes {{"KEY": "VALUE"}}, not {self.policies!r}.')
        # The manifest would store anything but JSON's own types as a text that no one reads back.
        if not isinstance(self.timeout, int):
            object.__setattr__(self, "timeout", float(self.timeout))
        policies = {
            key: list(values) if isinstance(values, range) else values
            for key, values in (self.policies or {}).items()
        }
        object.__setattr__(self, "policies", policies)
        flags = [self.opt_args] if isinstance(self.opt_args, str) else self.opt_args or ()
        object.__setattr__(self, "opt_args", tuple(flags))
        if self.passes is not None and self.scenario is None:
            object.__setattr__(self, "scenario", Scenario.PIPELINE)
        if self.scenario not in (None, *Scenario):
            raise InputError(f"unknown scenario {self.scenario!r}. Choose {', '.join(Scenario)}.")
        if self.repeat < 1:
            raise InputError(f"--repeat must be 1 or more, not {self.repeat}.")

    @property
    def limits(self) -> Limits:
        cap = None if self.max_iterations == NATIVE else self.max_iterations
        return Limits(cap, self.fail_after, self.timeout)

    @property
    def has_combiner_options(self) -> bool:
        return bool(self.policies or self.rules or self.disable_rules)
