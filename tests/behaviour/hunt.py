"""Looks for miscompiles for as long as you let it: `make hunt ARGS=--help`."""

import argparse
import itertools
import re
import sys
import time
import traceback
from pathlib import Path
from random import Random

from behaviour.claims import check_claims
from behaviour.examples import LAYOUT
from behaviour.mutants import mutant_module, narrowed
from behaviour.oracle.machine import Module
from behaviour.oracle.syntax import UnsupportedError
from behaviour.programs import random_module
from behaviour.random_functions import check_random_functions
from behaviour.translation import Coverage, check_translation, printed
from combench.combiner.catalogue import builtin_entries
from combench.combiner.options import CombinerOptions

_BATCH = 50


def random_checks(first, options, coverage):
    """Each check comes with the words that name it."""
    for start in itertools.count(first, _BATCH):
        seeds = range(start, start + _BATCH)
        yield seeds, lambda seeds=seeds: check_random_functions(options, seeds, coverage)
        text = random_module(seeds, small=True)
        yield f"small {seeds}", lambda text=text: check_translation(text, options, coverage)
        yield f"claims {seeds}", lambda text=text: check_claims(text)


def file_checks(paths, seed, mutants, options, coverage):
    """Each function that the oracle can run: as it is, at small widths, and mutated."""
    random, functions = Random(seed), [each for path in paths for each in _functions_in(path)]
    random.shuffle(functions)
    for label, preamble, body in functions:
        for version in dict.fromkeys([body, body if "ptr" in body else narrowed(body)]):
            text = mutant_module(random, preamble, version, mutants)
            yield label, lambda text=text: check_translation(text, options, coverage, limit=100)


def _functions_in(path):
    text = printed(path.read_text(encoding="utf-8", errors="replace"))
    module = Module(text)
    shared = re.findall(
        r"^(?:declare [^#\n]*|@[\w.]+ = [^@%\n]*|!\d+ = !{[^!\n]*)$", text, re.MULTILINE
    )
    for name, body in module.bodies.items():
        try:
            module.function(name)
        except UnsupportedError:
            continue
        names = set(re.findall(r"[@!][\w.]+", body))
        needed = [line for line in shared if re.search(r"[@!][\w.]+|$", line)[0] in names]
        yield f"{path.name} {name}", "\n".join([LAYOUT, *needed]), body


def main():
    parser = argparse.ArgumentParser(description="Random functions, or mutants of those in files.")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--mutants", type=int, default=10, help="of each function in the files")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    options = CombinerOptions(policies=tuple(tuple(each.split("=", 1)) for each in arguments.set))
    coverage, faults, deadline = Coverage(), 0, time.monotonic() + arguments.seconds
    checks = random_checks(arguments.seed, options, coverage)
    if arguments.files:
        checks = file_checks(arguments.files, arguments.seed, arguments.mutants, options, coverage)
    for label, check in itertools.takewhile(lambda _: time.monotonic() < deadline, checks):
        try:
            check()
        except Exception:
            faults += 1
            print(f"FAULT in {label}\n{traceback.format_exc(limit=-2)}", flush=True)
    idle = sorted({entry.name for entry in builtin_entries()} - coverage.fired.keys())
    print(f"Never fired: {' '.join(idle)}")
    print(f"{faults} faults in {coverage.functions} functions, on {coverage.inputs} inputs")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
