"""Stress inputs. They spell pointers with their types, which LLVM 10 to 22 all read."""

from collections.abc import Callable, Iterator
from numbers import Integral
from typing import NamedTuple

from combench.errors import InputError

MAX_SIZE = 1_000_000
# A load looks back six instructions for a store to forward.
_HIDING_CALLS = 8


def _ladder(rungs: int) -> Iterator[str]:
    yield f"; {rungs} iterations change this function, and one more finds nothing to do."
    yield "; Pure calls hide each store from its load. They die only once the rung below has"
    yield "; folded, and by then the load has been visited."
    yield "define void @ladder(i32* %p, i32 %x) {"
    above = "%x"
    for rung in range(rungs, 0, -1):
        yield "  store i32 0, i32* %p"
        hider = "%x"
        for call in range(_HIDING_CALLS if rung > 1 else 0):
            yield f"  %f{rung}.{call} = call i32 @pure(i32 {hider})"
            hider = f"%f{rung}.{call}"
        yield f"  %l{rung} = load i32, i32* %p"
        yield f"  %m{rung} = mul i32 {above}, %l{rung}"
        yield f"  call void @keep(i32 %m{rung})"
        above = hider
    yield "  ret void\n}"
    yield "declare i32 @pure(i32) readnone nounwind willreturn"
    yield "declare void @keep(i32)"


def _sinkable_loads(loads: int) -> Iterator[str]:
    yield f"; Each of {loads} loads sinks, after a scan of the rest of its block for a write."
    yield "define void @sinkable_loads(i8* %p, i1 %wanted) {\nentry:"
    for load in range(loads):
        yield f"  %a{load} = getelementptr i8, i8* %p, i64 {load + 1}"
        yield f"  %l{load} = load i8, i8* %a{load}"
    yield "  br i1 %wanted, label %then, label %done\nthen:"
    yield from (f"  call void @use(i8 %l{load})" for load in range(loads))
    yield "  br label %done\ndone:\n  ret void\n}"
    yield "declare void @use(i8)"


def _constant_loads(loads: int) -> Iterator[str]:
    buffer = f"[{loads + 1} x i32]"
    yield f"; {loads} loads whose addresses are constant expressions. The buffer's content is"
    yield "; unknown, so every attempt to fold one is wasted."
    yield f"@uniforms = external constant {buffer}"
    yield "define void @constant_loads() {"
    for load in range(loads):
        address = f"getelementptr inbounds ({buffer}, {buffer}* @uniforms, i64 0, i64 {load + 1})"
        yield f"  %l{load} = load i32, i32* {address}"
        yield f"  call void @use(i32 %l{load})"
    yield "  ret void\n}"
    yield "declare void @use(i32)"


class Generator(NamedTuple):
    lines: Callable[[int], Iterator[str]]
    # What `growth` measures unless told otherwise.
    sizes: tuple[int, ...]


GENERATORS = {
    "ladder": Generator(_ladder, (16, 32, 64, 128)),
    "sinkable-loads": Generator(_sinkable_loads, (1000, 2000, 4000, 8000)),
    "constant-loads": Generator(_constant_loads, (1000, 2000, 4000, 8000)),
}


def generator_of(kind: str) -> Generator:
    if kind not in GENERATORS:
        raise InputError(f"unknown kind of input {kind!r}. Choose {', '.join(GENERATORS)}.")
    return GENERATORS[kind]


def generate(kind: str, size: int) -> str:
    """LLVM text of one function: a `ladder`, `sinkable-loads` or `constant-loads` of that size."""
    generator = generator_of(kind)
    if not isinstance(size, Integral) or not 1 <= size <= MAX_SIZE:
        raise InputError(f"the size must be a whole number from 1 to {MAX_SIZE:,}, not {size}.")
    return "".join(f"{line}\n" for line in generator.lines(size))
