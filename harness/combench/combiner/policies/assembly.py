"""Fits the chosen parts into a combiner."""

from combench.combiner.loop import Combiner
from combench.combiner.matching import Matcher
from combench.combiner.policies import assumes, const_fold, sinks, worklists
from combench.combiner.policies.rebase import Rebasing
from combench.combiner.policies.schedule import Passes, PhasedCombiner, SplitCombiner
from combench.combiner.policies.thorough import Staleness, ThoroughWorklist
from combench.combiner.rewriter import Rewriter
from combench.ir.module import Module
from combench.records.limits import Limits


def assemble(
    module: Module, matchers: list[Matcher], policy: dict[str, str], limits: Limits
) -> Combiner:
    passes = Passes(matchers)
    matcher = matchers[0] if policy["schedule"] == "joint" else passes
    if policy["assume"] == "consume":
        matcher = assumes.SelfProving(matcher)
    if policy["const_fold"] != "llvm22":
        matcher = const_fold.FoldBeforeVisit(matcher)

    rewriter = Rewriter(module, matcher.names)
    rewriter.depth = int(policy["depth"])
    if policy["multi_use"] == "keep":
        rewriter.max_inner_uses = 1

    combiner = PhasedCombiner(rewriter, matcher, limits)
    if policy["schedule"] != "joint":
        repeats = policy["schedule"] == "split-fixpoint"
        combiner = SplitCombiner(rewriter, matcher, limits, passes, repeats)
    _fit_folder(combiner, policy["const_fold"])
    _fit_worklist(combiner, policy["worklist"])
    _fit_sinker(combiner, policy["sink"], policy["assume"])
    if policy["rebase"] == "late":
        combiner.late_phases.append(Rebasing())
    return combiner


def _fit_folder(combiner: Combiner, value: str) -> None:
    rewriter = combiner.rewriter
    if value in ("reordered", "no-refold"):
        combiner.folding = const_fold.OperandsFirst()
    if value == "no-refold":
        rewriter.folder = const_fold.TrustingFolder(rewriter.module)
    elif value == "cached":
        rewriter.folder = const_fold.CachingFolder(rewriter.module)
    elif value != "llvm22":
        rewriter.folder = const_fold.CountingFolder(rewriter.module)


def _fit_worklist(combiner: Combiner, value: str) -> None:
    rewriter = combiner.rewriter
    name, _, seed = value.partition(":")
    if name == "llvm10":
        rewriter.worklist = worklists.Llvm10Worklist()
        combiner.filling = worklists.DepthFirstFilling()
    elif name == "fifo":
        rewriter.worklist = worklists.FifoWorklist()
        combiner.filling = worklists.ForwardFilling()
    elif name == "random":
        rewriter.worklist = worklists.RandomWorklist(int(seed or "0"))
    elif name == "thorough":
        rewriter.listener = staleness = Staleness(rewriter.depth)
        rewriter.worklist = ThoroughWorklist(staleness)


def _fit_sinker(combiner: PhasedCombiner, sink: str, assume: str) -> None:
    vetoes: list[sinks.Veto] = []
    if sink == "single-use":
        vetoes.append(sinks.has_several_uses)
    if assume == "preserve":
        vetoes.append(assumes.would_lose_a_fact)
    if sink in ("off", "after"):
        combiner.sinker = sinks.IdleSinker()
    elif vetoes:
        combiner.sinker = sinks.SelectiveSinker(vetoes)
    if sink == "after":
        combiner.late_phases.append(sinks.LateSinking(vetoes))
