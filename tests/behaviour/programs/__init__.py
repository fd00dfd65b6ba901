"""Seeded random functions, shaped so that the combiner finds much to do in them."""

from random import Random

from behaviour.examples import CORNERS, EXAMPLES, LAYOUT
from behaviour.programs.statements import Statements

_SHARED = """
@shorts = constant [6 x i16] [i16 1, i16 -2, i16 300, i16 0, i16 7, i16 -32768], align 8
@record = constant { i32, [4 x i8], i64 } { i32 -7, [4 x i8] c"ab\\00c", i64 258 }, align 8
@word = constant [4 x i8] c"I\\05x\\00"
@empty = constant [1 x i8] zeroinitializer
declare i32 @strcmp(ptr, ptr)

define ptr @same(ptr %p) {
  ret ptr %p
}

define void @keep(ptr %p) {
  ret void
}

define void @touch(ptr %p) {
  %old = load i8, ptr %p, align 1
  %new = add i8 %old, 1
  store i8 %new, ptr %p, align 1
  ret void
}
"""


def random_module(seeds, small=False):
    """A function `@f<seed>` for each seed. A `small` one has few enough inputs to try them all."""
    examples, functions, declarations = (
        [*EXAMPLES.values(), *CORNERS.values()],
        [],
        {"declare i64 @strlen(ptr)"},
    )
    for seed in seeds:
        writer = Statements(Random(seed), small)
        functions.append(writer.function(f"@f{seed}", examples[seed % len(examples)]))
        declarations |= writer.declarations - {
            LAYOUT,
            "declare void @keep(ptr)",
            "declare ptr @same(ptr)",
        }
    return "\n".join([LAYOUT, _SHARED, *sorted(declarations), *functions])
