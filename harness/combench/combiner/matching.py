"""Gives the matcher for a set of options: the compiled one if it fits, or a generated one."""

from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from mypy_extensions import mypyc_attr

from combench.combiner.options import CombinerOptions
from combench.combiner.policies.choices import CHOICES, chosen
from combench.combiner.rewriter import Rewriter
from combench.ir.values import Instruction

# The build generates this module and compiles it with the core.
BUILTIN_MATCHER = "combench.combiner.builtin_matcher"
# The policies that change what is generated.
_SHAPING = ("multi_use", "schedule", "matcher")


@mypyc_attr(allow_interpreted_subclasses=True)
class Matcher:
    """Offers an instruction to the rules. A policy may put its own around another."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def visit(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        raise NotImplementedError


def matchers_for(options: CombinerOptions) -> list[Matcher]:
    """One for each pass of the schedule."""
    policy = chosen(options.policies)
    shaping = tuple((key, policy[key]) for key in _SHAPING if policy[key] != CHOICES[key][0])
    return _matchers(CombinerOptions(options.rule_files, options.disabled_rules, shaping))


@lru_cache(maxsize=16)
def _matchers(options: CombinerOptions) -> list[Matcher]:
    if options == CombinerOptions() and find_spec(BUILTIN_MATCHER):
        return [import_module(BUILTIN_MATCHER).MATCHER]
    return [load_matcher(source) for source in _sources(options)]


def load_matcher(source: str) -> Matcher:
    module = ModuleType("matcher")
    exec(compile(source, "<generated matcher>", "exec"), module.__dict__)
    matcher: Matcher = module.MATCHER
    return matcher


def builtin_matcher_source() -> str:
    return _sources(CombinerOptions())[0]


def _sources(options: CombinerOptions) -> list[str]:
    # Imported late, since the compiled matcher needs none of the rule language.
    from combench.combiner.policies.generation import matcher_sources

    return matcher_sources(options)
