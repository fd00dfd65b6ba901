"""Shows how an instruction combiner reaches its fixpoint."""

from importlib import import_module
from typing import TYPE_CHECKING

from combench.errors import InputError

if TYPE_CHECKING:
    from combench.api import combine, run
    from combench.caps_advice import caps
    from combench.diagnose.api import explain, reduce
    from combench.diagnose.generators import generate
    from combench.diagnose.growth import growth
    from combench.reports.compare.comparison import compare
    from combench.reports.history import history
    from combench.reports.page.build import report
    from combench.reports.table import table
    from combench.rulebook.api import check_rules, missing_rules, prove
    from combench.runs.stored import Run, load

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Run",
    "caps",
    "check_rules",
    "combine",
    "compare",
    "explain",
    "generate",
    "growth",
    "history",
    "load",
    "missing_rules",
    "prove",
    "reduce",
    "report",
    "run",
    "table",
]

# Each is imported when it is first used, since pandas alone takes longer than most commands.
_HOMES = {
    "Run": "combench.runs.stored",
    "caps": "combench.caps_advice",
    "check_rules": "combench.rulebook.api",
    "combine": "combench.api",
    "compare": "combench.reports.compare.comparison",
    "explain": "combench.diagnose.api",
    "generate": "combench.diagnose.generators",
    "growth": "combench.diagnose.growth",
    "history": "combench.reports.history",
    "load": "combench.runs.stored",
    "missing_rules": "combench.rulebook.api",
    "prove": "combench.rulebook.api",
    "reduce": "combench.diagnose.api",
    "report": "combench.reports.page.build",
    "run": "combench.api",
    "table": "combench.reports.table",
}


def __getattr__(name: str) -> object:
    if name == "plots":
        return import_module("combench.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'combench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "plots"]
