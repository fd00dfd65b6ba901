"""Where a fold must hold back for a reason that the oracle cannot see, LLVM shows how far."""

import pytest

from behaviour.oracle.machine import Module
from behaviour.real_llvm import instcombine, without_names
from behaviour.translation import Coverage, combined, printed
from combench.combiner.options import CombinerOptions


def body(text):
    return without_names(Module(text).bodies["@f"])


def ours(text, *disabled):
    options = CombinerOptions(disabled_rules=frozenset(disabled))
    return body(combined(printed(text), options, Coverage()))


def llvms(text):
    return body(instcombine(printed(text)))


@pytest.mark.parametrize("attribute", ["", "local_unnamed_addr", "unnamed_addr"])
def test_functions_without_an_address_of_their_own_may_share_one(attribute):
    text = f"""
        declare void @g() {attribute}
        declare void @h() {attribute}
        define i1 @f() {{
          %r = icmp eq ptr @g, @h
          ret i1 %r
        }}"""
    assert ours(text) == llvms(text)


@pytest.mark.parametrize("interposing", [0, 1])
@pytest.mark.parametrize("keyword", ["", "dso_local", "internal", "hidden", "weak_odr", "weak"])
def test_a_constant_that_may_be_interposed_is_not_read(keyword, interposing):
    text = f"""
        @k = {keyword} constant i32 5
        define i32 @f() {{
          %r = load i32, ptr @k
          ret i32 %r
        }}
        !llvm.module.flags = !{{!0}}
        !0 = !{{i32 1, !"SemanticInterposition", i32 {interposing}}}"""
    assert ours(text) == llvms(text)
