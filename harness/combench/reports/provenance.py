"""How a run was made, as flat facts that can be listed or set side by side."""

from collections.abc import Mapping
from typing import Any

from combench.reports.parts import Part
from combench.runs.stored import Run

# These say what to measure, and the drivers' details and the table already show that.
_SELECTIONS = ("inputs", "drivers", "policies", "rules", "disable_rules")


def run_facts(run: Run) -> dict[str, str]:
    manifest = run.manifest
    settings = {key: v for key, v in manifest["settings"].items() if key not in _SELECTIONS}
    return flatten({**settings, **manifest["tools"], "commit": manifest["commit"]})


def driver_facts(part: Part) -> dict[str, str]:
    return flatten({key: value for key, value in part.details.items() if key != "notes"})


def facts_of(part: Part) -> dict[str, str]:
    return run_facts(part.run) | driver_facts(part)


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Nested keys become `outer.inner`. What is unset or empty is left out."""
    facts: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            facts |= flatten(value, f"{prefix}{key}.")
        elif value not in (None, "", []):
            facts[prefix + key] = ", ".join(map(str, value)) if type(value) is list else str(value)
    return facts
