"""Checks a set of rules as a whole, for cycles and for rules that never get their turn."""

from dataclasses import dataclass
from functools import lru_cache, partial
from textwrap import indent

from combench.combiner.catalogue import entries_for
from combench.combiner.options import CombinerOptions
from combench.processes.pool import Workers, run_all
from combench.rulebook.cycles import Cycle, follow, is_endless
from combench.rules.measure import lowers_measure
from combench.rules.proof.shadows import shadowed_by
from combench.rules.proof.solver import Solver
from combench.rules.proof.witnesses import chain_witnesses, witnesses
from combench.rules.syntax import Entry, Operation, Rule, Source, subterms

# How many choices of widths and predicates give inputs: for a user's rule, and for a suspect.
_OWN_INSTANCES = 50
_SUSPECT_INSTANCES = 3


@dataclass(frozen=True)
class Shadow:
    rule: Rule
    by: tuple[Rule, ...]
    # To take over from a built-in rule is what a user's rule is often for.
    is_finding: bool

    def __str__(self) -> str:
        head = f"{self.rule.place}: {'shadowed' if self.is_finding else 'note: overridden'}"
        earlier = [f"{rule.place} comes first: {rule.text}" for rule in self.by]
        return "\n  ".join([head, self.rule.text, *earlier])


@dataclass(frozen=True)
class Check:
    cycles: list[Cycle]
    shadows: list[Shadow]
    # Each rule is in one of these two.
    lowering: list[Rule]
    searched: list[Rule]
    # The names of the searched rules that no input made fire.
    never_fired: list[str]
    inputs: int
    sources: dict[str, Source]

    @property
    def passed(self) -> bool:
        return not self.cycles and not any(shadow.is_finding for shadow in self.shadows)

    def __str__(self) -> str:
        lines = [*map(self._describe, self.cycles), *map(str, self.shadows)]
        lines.append(
            f"{len(self.lowering)} rules lower the measure, and {len(self.searched)} do not. "
            f"The search ran {self.inputs:,} inputs."
        )
        if self.never_fired:
            lines.append(f"Of those that do not, it never fired: {', '.join(self.never_fired)}.")
        shadowed = sum(shadow.is_finding for shadow in self.shadows)
        return "\n".join([*lines, f"Cycles: {len(self.cycles)}. Shadowed rules: {shadowed}."])

    def _describe(self, cycle: Cycle) -> str:
        sources = [self.sources[name] for name in cycle.rules if name in self.sources]
        lines = [f"cycle: {' -> '.join([*cycle.rules, *cycle.rules[:1]])}"]
        lines += [f"  {source.path}:{source.line}: {source.text}" for source in sources]
        return "\n".join([*lines, "  This input runs it:", indent(cycle.input, "    ")])


@dataclass(frozen=True)
class _Findings:
    lowers: bool
    shadowed_by: list[Rule]
    cycles: list[Cycle]
    fired: set[str]
    inputs: int


def check_rules(options: CombinerOptions, workers: Workers) -> Check:
    entries = _entries(options)
    rules = [entry for entry in entries if isinstance(entry, Rule)]
    tasks = [partial(_examine, options, index) for index in range(len(rules))]
    found = [outcome.result() for outcome in run_all(workers, tasks, "Checking")]
    pairs = list(zip(rules, found, strict=True))
    searched = [rule for rule, findings in pairs if not findings.lowers]
    fired = {name for findings in found for name in findings.fired}
    return Check(
        cycles=_distinct([cycle for findings in found for cycle in findings.cycles], options),
        shadows=[_shadow(rule, f.shadowed_by, options) for rule, f in pairs if f.shadowed_by],
        lowering=[rule for rule, findings in pairs if findings.lowers],
        searched=searched,
        never_fired=list(dict.fromkeys(r.name for r in searched if r.name not in fired)),
        inputs=sum(findings.inputs for findings in found),
        sources={entry.name: entry.source for entry in entries},
    )


@lru_cache(maxsize=1)
def _entries(options: CombinerOptions) -> list[Entry]:
    return entries_for(options)


def _is_own(rule: Rule, options: CombinerOptions) -> bool:
    return any(file.path == rule.source.path for file in options.rule_files)


def _examine(options: CombinerOptions, index: int) -> _Findings:
    rules = [entry for entry in _entries(options) if isinstance(entry, Rule)]
    rule, solver = rules[index], Solver()
    lowers, own = lowers_measure(rule), [each for each in rules if _is_own(each, options)]
    is_own = _is_own(rule, options)
    is_subject = is_own or not options.rule_files
    instances = _OWN_INSTANCES if is_own else 1 if lowers else _SUSPECT_INSTANCES
    inputs: list[str] = []
    # Even a rule that lowers the measure may undo a fold.
    if is_subject or not lowers:
        inputs += witnesses(rule, solver, instances)
    if is_own or not lowers:
        inputs += chain_witnesses(rule, rules, solver, _SUSPECT_INSTANCES if is_own else 1)
    elif _may_feed(rule, own):
        inputs += chain_witnesses(rule, own, solver, 1)
    outcomes = [follow(text, options) for text in dict.fromkeys(inputs)]
    has_rival = is_subject or any(each.pattern.opcode == rule.pattern.opcode for each in own)
    return _Findings(
        lowers,
        shadowed_by(rule, rules[:index], solver) if has_rival else [],
        [cycle for _, cycle in outcomes if cycle is not None],
        {name for fired, _ in outcomes for name in fired},
        len(outcomes),
    )


def _may_feed(rule: Rule, others: list[Rule]) -> bool:
    built = {term.opcode for term in subterms(rule.result) if isinstance(term, Operation)}
    return any(other.pattern.opcode in built for other in others)


def _shadow(rule: Rule, by: list[Rule], options: CombinerOptions) -> Shadow:
    overridden = not _is_own(rule, options) and any(_is_own(each, options) for each in by)
    return Shadow(rule, tuple(by), is_finding=not overridden)


def _distinct(suspects: list[Cycle], options: CombinerOptions) -> list[Cycle]:
    """The shortest input for each set of rules, leaving out sets that hold a smaller cycle."""
    cycles: list[Cycle] = []
    for cycle in sorted(suspects, key=lambda each: (len(each.rules), each.input.count("\n"))):
        is_new = not any(set(known.rules) <= set(cycle.rules) for known in cycles)
        if is_new and is_endless(cycle, options):
            cycles.append(cycle)
    return cycles
