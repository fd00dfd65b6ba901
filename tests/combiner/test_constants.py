"""Undef, NaN and aggregates fold to the constants that LLVM gives."""

from itertools import product

import pytest

import combench
from behaviour.oracle.machine import Module
from behaviour.real_llvm import instcombine
from behaviour.translation import printed

OPERATIONS = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor"


def assert_as_in_llvm(expressions, preamble=""):
    text = printed(
        preamble
        + "\n".join(
            f"define {type} @f{number}(i8 %x) {{\n  %r = {expression}\n  ret {type} %r\n}}"
            for number, (type, expression) in enumerate(expressions)
        )
    )
    assert Module(printed(combench.combine(text).text)).bodies == Module(instcombine(text)).bodies


@pytest.mark.parametrize("operation", OPERATIONS.split())
def test_arithmetic_on_undef(operation):
    pairs = product(["undef", "poison", "%x", "0", "1", "3", "4", "-1"], repeat=2)
    assert_as_in_llvm(("i8", f"{operation} i8 {a}, {b}") for a, b in pairs if "undef" in (a, b))


def test_the_bits_of_a_nan():
    assert_as_in_llvm(
        [
            ("i64", "bitcast double 0x7FF8000000000001 to i64"),
            ("i32", "bitcast float 0xFFF4000020000000 to i32"),
        ]
    )


@pytest.mark.parametrize(
    ("type", "path"),
    [("{ i8, ptr }", "0"), ("<{ i16, i8 }>", "1"), ("[2 x i8]", "1"), ("{ i8, { i8 } }", "1, 0")],
)
def test_a_field_of_a_constant_is_replaced(type, path):
    cases = product(["poison", "undef", "zeroinitializer"], ["0", "7", "undef", "poison"])
    assert_as_in_llvm(
        (type, f"insertvalue {type} {whole}, i8 {field}, {path}") for whole, field in cases
    )


def test_pointers_that_are_numbers():
    pointers = ["null", "inttoptr (i64 19 to ptr)", "inttoptr (i64 -8 to ptr)"]
    cases = product(["eq", "ne", "ult", "sge"], pointers, pointers)
    assert_as_in_llvm(("i1", f"icmp {order} ptr {a}, {b}") for order, a, b in cases)


def test_a_constant_with_undefined_parts_is_read():
    parts = '[8 x i8] undef, [4 x i8] c"abcd", [4 x i8] undef, [8 x i8] poison'
    none = f"@none = constant <{{ [8 x i8], [4 x i8], [4 x i8], [8 x i8] }}> <{{ {parts} }}>\n"
    places = [("ptr", 0), ("i32", 8), ("i64", 8), ("i32", 12), ("i64", 16)]
    assert_as_in_llvm(
        [
            (type, f"load {type}, ptr getelementptr (i8, ptr @none, i64 {at})")
            for type, at in places
        ],
        none,
    )
