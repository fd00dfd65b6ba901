"""The policies that enter when the matcher is generated."""

from combench.combiner.catalogue import FAMILIES, entries_for, family_entries
from combench.combiner.options import CombinerOptions
from combench.combiner.policies.choices import chosen
from combench.combiner.policies.fusion import with_fused
from combench.combiner.policies.linear import rules_in_turn
from combench.combiner.policies.multi_use import keeping_shared
from combench.rules.generator import decision_tree, generate_matcher
from combench.rules.syntax import Entry


def matcher_sources(options: CombinerOptions) -> list[str]:
    """One for each pass."""
    policy = chosen(options.policies)
    entries = entries_for(options)
    if policy["matcher"] == "fused":
        entries = with_fused(entries)
    if policy["multi_use"] == "keep":
        entries = [keeping_shared(entry) for entry in entries]
    strategy = rules_in_turn if policy["matcher"] == "linear" else decision_tree
    passes = [entries] if policy["schedule"] == "joint" else _by_file(entries)
    return [generate_matcher(rules, strategy, entries) for rules in passes]


def _by_file(entries: list[Entry]) -> list[list[Entry]]:
    """Every pass has the first family too, since all the others count on its normal form."""
    shared = {entry.name for entry in family_entries(FAMILIES[0])}
    paths = dict.fromkeys(entry.source.path for entry in entries if entry.name not in shared)
    return [
        [entry for entry in entries if entry.name in shared or entry.source.path == path]
        for path in paths
    ] or [entries]
