"""What a user can choose about the Python combiner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RuleFile:
    """A user's rules, with their text, so that a worker needs no access to the file."""

    path: str
    text: str


@dataclass(frozen=True)
class CombinerOptions:
    rule_files: tuple[RuleFile, ...] = ()
    disabled_rules: frozenset[str] = frozenset()
    policies: tuple[tuple[str, str], ...] = ()

    def check(self) -> None:
        """Raise `InputError` for a mistake, before any work is done."""
        from combench.combiner.matching import matchers_for

        matchers_for(self)
