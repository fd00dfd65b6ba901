"""In a worker: combines one module, then sees what real InstCombine still finds to do."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions
from combench.diagnose.extraction import PrintedModule
from combench.diagnose.listing import tidy
from combench.drivers.filter import read_as_printed
from combench.ir.module import Module
from combench.llvm.calls import call_llvm
from combench.llvm.passes import text_after_iterations, text_at_fixpoint
from combench.llvm.stats import count_rewrites
from combench.llvm.stepping import iterate, with_names
from combench.llvm.watch import patience
from combench.records.limits import Limits
from combench.rulebook.rewrite_shapes import Rewrite, rewrites_in

_INSTRUCTION = re.compile(r"^  [^ \]]", re.MULTILINE)
_EVERY_VISIT = [range(2**60)]
# Each call takes a whole module through a build with assertions, perhaps on a busy machine.
_EXTRA_PATIENCE = 10


@dataclass
class Leftovers:
    rewrites_on_input: int
    rewrites_on_output: int
    removed_by_llvm: int
    removed_by_us: int
    # Each with its function.
    rewrites: list[tuple[str, Rewrite]] = field(default_factory=list)


def leftovers(path: Path, options: CombinerOptions, limits: Limits, *, trace: bool) -> Leftovers:
    """Rewrites are those of LLVM's first iteration. Instructions are counted at the fixpoint."""
    content = path.read_bytes()
    timeout = max(limits.timeout, _EXTRA_PATIENCE * patience(len(content)))
    given = read_as_printed(content)
    rewrites_on_input = count_rewrites(content, timeout)
    theirs = call_llvm(partial(text_at_fixpoint, content, limits.fail_after), timeout=timeout)
    ours = combine_module(given, options, limits).text
    result = Leftovers(
        rewrites_on_input,
        count_rewrites(ours.encode(), timeout),
        _length(given) - _length(theirs),
        _length(given) - _length(ours),
    )
    if trace and result.rewrites_on_output:
        result.rewrites = _traced(read_as_printed(ours), timeout)
    return result


def _length(text: str) -> int:
    return len(_INSTRUCTION.findall(text))


def _traced(text: str, timeout: float) -> list[tuple[str, Rewrite]]:
    """Each line of a trace costs a scan of its module, so changed functions are traced alone."""
    after = _bodies(call_llvm(partial(text_after_iterations, text.encode(), 1), timeout=timeout))
    module = PrintedModule(text)
    rewrites = []
    for name, body in _bodies(text).items():
        if body != after.get(name):
            named = with_names(module.alone(name), name, "v", "block")
            outcome = iterate(named, name, _EVERY_VISIT, timeout, trace=True)
            rewrites += [(name, rewrite) for rewrite in rewrites_in(outcome.stderr)]
    return rewrites


def _bodies(text: str) -> dict[str, str]:
    return {each.name: tidy(text[each.start : each.end]) for each in Module(text).definitions}
