"""What the prover says of a rule."""

from dataclasses import dataclass
from enum import StrEnum

from combench.rules.syntax import Rule

WIDTHS = (1, 8, 16, 32, 64)


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNPROVED = "unproved"
    CANNOT_FIRE = "cannot fire"


@dataclass(frozen=True)
class Counterexample:
    cause: str
    # What each name and guard of the rule stands for, as in {"x": "i8 -128", "nsw(a)": "true"}.
    given: dict[str, str]
    pattern: str
    result: str

    def __str__(self) -> str:
        lines = [f"{name} = {value}" for name, value in self.given.items()]
        lines += [f"the pattern gives {self.pattern}", f"the result gives {self.result}"]
        return "\n  ".join([f"counterexample, in which {self.cause}:", *lines])


@dataclass(frozen=True)
class Verdict:
    rule: Rule
    status: Status
    counterexample: Counterexample | None = None
    # Where the solver gave up, as in ("i64", "i32, i64").
    unproved_at: tuple[str, ...] = ()
    # The proof does not reach the case that one of these is undef.
    repeated_values: tuple[str, ...] = ()

    def __str__(self) -> str:
        details = [self.rule.text]
        if self.counterexample is not None:
            details += str(self.counterexample).splitlines()
        if self.status is Status.CANNOT_FIRE:
            details.append("no input of these widths meets its pattern and condition: see --width")
        details += [f"unproved at {widths}: the solver gave up" for widths in self.unproved_at]
        if self.status is Status.PROVED:
            details += [
                f"note: the result reads `{name}` more than once, so the proof takes it to be no "
                f"undef. `if not_poison({name})` ensures that."
                for name in self.repeated_values
            ]
        return "\n  ".join([f"{self.rule.place}: {self.status}", *details])
