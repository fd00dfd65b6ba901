"""The oracle, held to LLVM. Its values are held to the JIT's wherever random functions run."""

import pytest

from behaviour.programs import random_module
from behaviour.real_llvm import instcombine
from behaviour.translation import Coverage, check_modules, printed


def test_it_accepts_what_real_instcombine_does():
    """Too much poison would refuse the flags that LLVM adds, and too little its folds."""
    before, coverage = printed(random_module(range(200), small=True)), Coverage()
    check_modules(before, instcombine(before), coverage)
    assert coverage.functions > 120


def function(body):
    lines = body.replace("; ", "\n")
    return printed(f"define i4 @f(i4 %x, i1 %c) {{\n{lines}\nret i4 %r\n}}")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("%r = add i4 %x, 1", "%r = add nsw i4 %x, 1"),
        ("%r = lshr i4 %x, 1", "%r = lshr exact i4 %x, 1"),
        ("%r = or i4 %x, 1", "%r = or disjoint i4 %x, 1"),
        ("%r = freeze i4 %x", "%r = or i4 %x, 0"),
        ("%r = select i1 %c, i4 %x, i4 0", "%m = sext i1 %c to i4; %r = and i4 %m, %x"),
        ("%r = sub i4 0, %x", "%r = sdiv i4 %x, -1"),
        ("%r = and i4 %x, 0", "%n = xor i4 %x, -1; %m = shl i4 0, %n; %r = or i4 %m, 0"),
        ("%r = zext i1 %c to i4", "br i1 %c, label %a, label %a; a:; %r = zext i1 %c to i4"),
    ],
)
def test_a_version_that_is_less_defined_is_refused_but_may_be_refined(right, wrong):
    check_modules(function(wrong), function(right), Coverage())
    with pytest.raises(AssertionError, match="became"):
        check_modules(function(right), function(wrong), Coverage())
