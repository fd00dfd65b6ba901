"""Gives the matcher for a set of options: the compiled one if it fits, or a generated one."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from combench.combiner.options import CombinerOptions
from combench.combiner.rewriter import Rewriter
from combench.ir.values import Instruction

# The build generates this module and compiles it with the core.
BUILTIN_MATCHER = "combench.combiner.builtin_matcher"


class Matcher:
    """Offers an instruction to the rules. A policy may put its own around another."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def visit(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        raise NotImplementedError


class GeneratedMatcher(Matcher):
    def __init__(self, module: ModuleType) -> None:
        super().__init__(module.NAMES)
        self._visit: Callable[[Rewriter, Instruction], bool] = module.visit

    def visit(self, rewriter: Rewriter, instruction: Instruction) -> bool:
        return self._visit(rewriter, instruction)


@lru_cache(maxsize=8)
def matcher_for(options: CombinerOptions) -> Matcher:
    if not options.rule_files and not options.disabled_rules and find_spec(BUILTIN_MATCHER):
        return GeneratedMatcher(import_module(BUILTIN_MATCHER))
    module = ModuleType("matcher")
    exec(compile(matcher_source(options), "<generated matcher>", "exec"), module.__dict__)
    return GeneratedMatcher(module)


def builtin_matcher_source() -> str:
    return matcher_source(CombinerOptions())


def matcher_source(options: CombinerOptions) -> str:
    # Imported late, since the compiled matcher needs none of the rule language.
    from combench.combiner.catalogue import entries_for
    from combench.rules.generator import generate_matcher

    return generate_matcher(entries_for(options))
