"""Debug information survives combining, and changes no count."""

import re
from pathlib import Path

from behaviour.translation import printed
from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions
from combench.corpus.compiler import NO_PASSES, host_compiler
from combench.corpus.stages import stages_of
from combench.drivers.filter import read_as_printed
from combench.records.limits import Limits

SOURCE = Path(__file__).parents[1] / "behaviour/workloads/zstd.c"


def combined_stages(folder, flag):
    target = folder / f"unit{flag}.bc"
    host_compiler().run([*NO_PASSES, "-O2", flag, str(SOURCE)], folder, target, cxx=False)
    texts = map(read_as_printed, stages_of(target, Limits().timeout).paths.values())
    return [combine_module(text, CombinerOptions(), Limits()) for text in texts]


def counts(combined):
    return [(each.visits, each.rewrites) for one in combined.executions for each in one.iterations]


def test_a_build_with_debug_information(tmp_path, empty_cache):
    stages = zip(combined_stages(tmp_path, "-g"), combined_stages(tmp_path, "-g0"), strict=True)
    for debug, plain in stages:
        assert counts(debug) == counts(plain)
        # LLVM would drop all of it if any were invalid.
        assert re.search(r"#dbg_value\(i\d+ %", printed(debug.text))
