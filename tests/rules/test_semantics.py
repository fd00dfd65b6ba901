"""The prover's meaning of each instruction, against LLVM's own constant folder."""

import random
import re
from functools import partial
from itertools import product

import pytest

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.ir.integers import wrap
from combench.llvm.calls import call_llvm
from combench.llvm.passes import text_after_iterations
from combench.rules.formulas import FALSE, TRUE, Datum, all_of, any_of, integer, unknown_integer
from combench.rules.instructions import FLAGS, FORMS, WITH_POISON_SWITCH
from combench.rules.proof.semantics import execute, is_undefined_behaviour
from combench.rules.proof.solver import Failure, Solver

# LLVM's folder ignores flags, so each promise is spelled out as its Language Reference defines it.
_BACK = "%s = {0} T A, B\n%t = {1} T %s, B\n%r = icmp ne T %t, A"
_OVERFLOW = (
    "%s = call {{T, i1}} @llvm.{}.with.overflow.T(T A, T B)\n%r = extractvalue {{T, i1}} %s, 1"
)
BROKEN = {
    **{(name, "nuw"): _OVERFLOW.format(f"u{name}") for name in ("add", "sub", "mul")},
    **{(name, "nsw"): _OVERFLOW.format(f"s{name}") for name in ("add", "sub", "mul")},
    ("shl", "nuw"): _BACK.format("shl", "lshr"),
    ("shl", "nsw"): _BACK.format("shl", "ashr"),
    **{(name, "exact"): _BACK.format(name, "shl") for name in ("lshr", "ashr")},
    **{(name, "exact"): _BACK.format(name, "mul") for name in ("udiv", "sdiv")},
    ("or", "disjoint"): "%s = and T A, B\n%r = icmp ne T %s, 0",
    ("zext", "nneg"): "%r = icmp slt T A, 0",
    ("trunc", "nuw"): "%s = trunc T A to U\n%t = zext U %s to T\n%r = icmp ne T %t, A",
    ("trunc", "nsw"): "%s = trunc T A to U\n%t = sext U %s to T\n%r = icmp ne T %t, A",
    ("icmp", "samesign"): "%s = icmp slt T A, 0\n%t = icmp slt T B, 0\n%r = xor i1 %s, %t",
}


def fold(snippets, width):
    """What LLVM makes of each snippet's `%r`: a signed number, or None for poison."""
    body = "".join(
        re.sub(r"%[rst]\b", rf"\g<0>{index}", f"{snippet}\ncall void @use(i{width} %r)\n")
        for index, snippet in enumerate(snippets)
    )
    module = f"declare void @use(i{width})\ndefine void @f() {{\n{body}ret void\n}}"
    folded = call_llvm(partial(text_after_iterations, module.encode(), 1))
    words = re.findall(r"call void @use\(i\d+ (\S+)\)", folded)
    special = {"true": -1, "false": 0, "poison": None}
    return [special[word] if word in special else int(word) for word in words]


def widths_of(opcode, width):
    """Of the operands, and of the result."""
    width = -(-width // 16) * 16 if opcode == op.BSWAP else width
    if op.is_cast(opcode):
        return ([width + 2], width) if opcode == op.TRUNC else ([width], width + 2)
    if opcode in WITH_POISON_SWITCH:
        return [width, 1], width
    operands = [1, width, width] if opcode == op.SELECT else [width] * FORMS[opcode].arity
    return operands, 1 if opcode == op.ICMP else width


def samples(name, widths):
    """All inputs of a small width, and edges and random ones of a large."""
    if name in ("sdiv", "srem") and widths == [1, 1]:
        return [(0, 0), (-1, 0), (0, -1)]  # -1 / -1 overflows, which LLVM may fold to anything
    if sum(widths) <= 9:
        return list(product(*[range(-1 << w - 1, 1 << w - 1) for w in widths]))
    draw = random.Random(0)

    def number(w):
        edges = [0, 1, -1, w - 1, w, 1 << w - 1, (1 << w - 1) - 1]
        return wrap(draw.choice([*edges, draw.getrandbits(w), draw.getrandbits(w // 2 + 1)]), w)

    return [tuple(map(number, widths)) for _ in range(120)]


def spell(opcode, widths, result, predicate, numbers):
    name, typed = op.NAMES[opcode], [f"i{w} {n}" for w, n in zip(widths, numbers, strict=True)]
    if op.is_pure_intrinsic(opcode):
        return f"%r = call i{result} @llvm.{name.replace('_', '.')}.i{result}({', '.join(typed)})"
    if op.is_cast(opcode):
        return f"%r = {name} {typed[0]} to i{result}"
    if opcode == op.SELECT:
        return f"%r = select {', '.join(typed)}"
    return f"%r = {name} {predicates.INTEGER_NAMES.get(predicate, '')} {typed[0]}, {numbers[1]}"


def run(opcode, widths, result, predicate, numbers, flags=None):
    operands = [Datum(number, width) for number, width in zip(numbers, widths, strict=True)]
    datum = execute(opcode, operands, result, flags or {}, predicate)
    return datum.signed, datum.poison | is_undefined_behaviour(datum)


def differs(value, is_poison, expected):
    return ~is_poison if expected is None else is_poison | ~value.equals(expected)


INSTRUCTIONS = [(op.NAMES[opcode], 0) for opcode in FORMS if opcode != op.ICMP]
INSTRUCTIONS += [("icmp", code) for code in predicates.INTEGER.values()]


@pytest.mark.parametrize("width", [1, 3, 64])
@pytest.mark.parametrize(("name", "predicate"), INSTRUCTIONS)
def test_values_and_poison_are_llvms(name, predicate, width):
    shape = (op.BY_NAME[name], *widths_of(op.BY_NAME[name], width), predicate)
    inputs = samples(name, shape[1])
    expected = fold([spell(*shape, numbers) for numbers in inputs], shape[2])
    for numbers, wanted in zip(inputs, expected, strict=True):
        assert differs(*run(*shape, map(integer, numbers)), wanted) is FALSE, numbers
    if width == 3:  # and as Z3 gets it, with nothing folded
        unknowns = [unknown_integer(f"x{index}", w) for index, w in enumerate(shape[1])]
        outcome = run(*shape, unknowns)
        mismatches = [
            all_of(*map(type(unknowns[0]).equals, unknowns, numbers), differs(*outcome, wanted))
            for numbers, wanted in zip(inputs, expected, strict=True)
        ]
        assert Solver().solve(any_of(*mismatches)) is Failure.NO_SOLUTION


@pytest.mark.parametrize("width", [1, 3, 64])
@pytest.mark.parametrize(
    ("name", "flag"),
    [(op.NAMES[o], word) for o in FORMS for word, bit in FLAGS.items() if FORMS[o].flags & bit],
)
def test_a_flag_makes_poison_just_where_its_promise_is_broken(name, flag, width):
    widths, result = widths_of(op.BY_NAME[name], width)
    shape = (op.BY_NAME[name], widths, result, predicates.EQ if name == "icmp" else 0)
    inputs = samples(name, widths)

    def filled(numbers):
        given = {"T": f"i{widths[0]}", "U": f"i{result}", "A": numbers[0], "B": numbers[-1]}
        return re.sub("[TUAB]", lambda hole: str(given[hole[0]]), BROKEN[name, flag])

    plain = fold([spell(*shape, numbers) for numbers in inputs], result)
    for numbers, value, broken in zip(inputs, plain, fold(map(filled, inputs), 1), strict=True):
        outcome = run(*shape, map(integer, numbers), {FLAGS[flag]: TRUE})
        assert differs(*outcome, value if broken == 0 else None) is FALSE, numbers


@pytest.mark.parametrize(("name", "predicate"), INSTRUCTIONS)
def test_poison_spreads_as_in_llvm(name, predicate):
    opcode = op.BY_NAME[name]
    widths, result = widths_of(opcode, 8)
    # LLVM may fold a funnel shift of poison to less than the poison that it is defined to give.
    places = [0] if opcode in WITH_POISON_SWITCH else [2] if "fsh" in name else range(len(widths))
    for place in places:
        numbers = ["poison" if index == place else 1 for index in range(len(widths))]
        (wanted,) = fold([spell(opcode, widths, result, predicate, numbers)], result)
        operands = [
            Datum(integer(1).wrap(w), w, TRUE if index == place else FALSE)
            for index, w in enumerate(widths)
        ]
        datum = execute(opcode, operands, result, {}, predicate)
        assert differs(datum.signed, datum.poison, wanted) is FALSE
