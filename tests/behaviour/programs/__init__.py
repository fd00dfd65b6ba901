"""Seeded random functions, shaped so that the combiner finds much to do in them."""

from random import Random

from behaviour.programs.statements import Statements

# Widths of 2 and 4 bits count as native, so that retyping is tried where all inputs can be.
LAYOUT = 'target datalayout = "e-m:e-i64:64-i128:128-f80:128-n2:4:8:16:32:64-S128"'

_SHARED = """
@table = constant [6 x i16] [i16 1, i16 -2, i16 300, i16 0, i16 7, i16 -32768], align 8
@record = constant { i32, [4 x i8], i64 } { i32 -7, [4 x i8] c"ab\\00c", i64 258 }, align 8
@word = constant [4 x i8] c"I\\05x\\00"
@empty = constant [1 x i8] zeroinitializer
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)

define void @touch(ptr %p) {
  %old = load i8, ptr %p, align 1
  %new = add i8 %old, 1
  store i8 %new, ptr %p, align 1
  ret void
}
"""


def random_module(seeds, small=False):
    """A function `@f<seed>` for each seed. A `small` one has few enough inputs to try them all."""
    writers = [Statements(Random(seed), small) for seed in seeds]
    functions = [writer.function(f"@f{seed}") for seed, writer in zip(seeds, writers, strict=True)]
    declarations = sorted({line for writer in writers for line in writer.declarations})
    return "\n".join([LAYOUT, _SHARED, *declarations, *functions])
