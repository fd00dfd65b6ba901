"""Each hand-written fold: on an example it does as real LLVM does, and on near misses no wrong."""

import re
from pathlib import Path
from random import Random

import pytest

from behaviour.examples import CORNERS, EXAMPLES, FOLDS, UNCOUNTED
from behaviour.mutants import mutant_module
from behaviour.oracle.machine import Module
from behaviour.real_llvm import instcombine, without_names
from behaviour.translation import Coverage, check_translation, combined, printed
from combench.combiner.catalogue import builtin_entries
from combench.combiner.options import CombinerOptions
from combench.rules.syntax import Fold

HERE = Path(__file__).parent


def test_every_fold_has_an_example():
    assert {entry.name for entry in builtin_entries() if isinstance(entry, Fold)} == FOLDS


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_result_is_llvms(name):
    before, coverage = printed("\n".join(EXAMPLES[name])), Coverage()
    ours, theirs = combined(before, CombinerOptions(), coverage), instcombine(before)
    ours, theirs = (without_names(Module(text).bodies[f"@{name}"]) for text in (ours, theirs))
    assert ours == theirs != without_names(EXAMPLES[name].body)
    assert name.partition(".")[0] in coverage.fired.keys() | UNCOUNTED


@pytest.mark.parametrize("name", [*EXAMPLES, *CORNERS])
def test_near_misses_are_refined(name):
    example = EXAMPLES.get(name) or CORNERS[name]
    coverage = check_translation(mutant_module(Random(name), *example, count=25))
    assert coverage.inputs > 0 or name in UNCOUNTED


def test_traps_are_avoided():
    assert check_translation((HERE / "traps.ll").read_text()).functions > 0


LEFT_ALONE = {
    "a result of another width": """
        declare i16 @strcmp(ptr, ptr)
        define i16 @f(ptr %p) {
          %r = call i16 @strcmp(ptr %p, ptr %p)
          ret i16 %r
        }""",
    "a call that must be a tail call": """
        @text = constant [2 x i8] c"a\\00"
        declare i64 @strlen(ptr)
        define i64 @f(ptr %p) {
          %r = musttail call i64 @strlen(ptr @text)
          ret i64 %r
        }""",
    "no bcmp to call": """
        declare i32 @memcmp(ptr, ptr, i64)
        define i1 @f(ptr %p, ptr %q, i64 %n) "no-builtin-bcmp" {
          %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
          %r = icmp eq i32 %order, 0
          ret i1 %r
        }""",
}


@pytest.mark.parametrize("reason", LEFT_ALONE)
def test_a_library_call_stays_as_in_llvm(reason):
    before = printed(f'target triple = "x86_64-unknown-linux-gnu"\n{LEFT_ALONE[reason]}')
    results = before, instcombine(before), combined(before, CombinerOptions(), Coverage())
    assert len({tuple(re.findall(r"call .*(@\w+)\(", text)) for text in results}) == 1
