"""Reads the Python combiner's options as users give them."""

from itertools import product
from pathlib import Path

from combench.combiner.options import CombinerOptions, RuleFile
from combench.corpus.content import read_user_text
from combench.drivers.settings import Settings


def combiner_variants(settings: Settings) -> dict[str, CombinerOptions]:
    """Checked options for each combination of values, named by the keys that have several."""
    rule_files = tuple(RuleFile(str(path), read_user_text(Path(path))) for path in settings.rules)
    disabled = frozenset(settings.disable_rules)
    choices = {key: _values(given) for key, given in settings.policies.items()}
    variants = {}
    for values in product(*choices.values()):
        chosen = tuple(zip(choices, values, strict=True))
        name = ",".join(f"{key}={value}" for key, value in chosen if len(choices[key]) > 1)
        variants[name] = CombinerOptions(rule_files, disabled, chosen)
        variants[name].check()
    return variants


def _values(given: object) -> list[str]:
    joined = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    return list(dict.fromkeys(value.strip() for value in joined.split(",")))
