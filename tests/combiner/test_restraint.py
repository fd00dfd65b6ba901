"""Where a fold must hold back for a reason that the oracle cannot see, LLVM shows how far."""

import re

import pytest

import combench
from behaviour.oracle.machine import Module
from behaviour.real_llvm import instcombine, without_names
from behaviour.translation import Coverage, check_translation, combined, printed
from combench.combiner.options import CombinerOptions


def body(text):
    return without_names(Module(text).bodies["@f"])


def ours(text):
    return body(combined(printed(text), CombinerOptions(), Coverage()))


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


@pytest.mark.parametrize(
    "triple",
    [
        "x86_64-unknown-linux-gnu",
        "x86_64-unknown-linux5.10.0-gnu2.31.0",
        "armv7-unknown-linux-musleabihf",
        "aarch64-unknown-linux-android21",
        "x86_64-unknown-freebsd13",
        "arm64-apple-macosx14",
        "nvptx64-nvidia-cuda",
        "amdgcn-amd-amdhsa",
    ],
)
def test_only_the_targets_own_library_is_known(triple):
    text = f"""
        target triple = "{triple}"
        declare i32 @memcmp(ptr, ptr, i64)
        declare i32 @strcmp(ptr, ptr)
        define i1 @f(ptr %p, ptr %q, i64 %n) {{
          %same = call i32 @strcmp(ptr %p, ptr %p)
          %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
          %r = icmp eq i32 %order, %same
          ret i1 %r
        }}"""
    assert re.findall(r"@\w+", ours(text)) == re.findall(r"@\w+", llvms(text))


@pytest.mark.parametrize("volatile", ["false", "true"])
@pytest.mark.parametrize("call", ["memset.p0.i64(ptr %p, i8 0", "memcpy.p0.p0.i64(ptr %p, ptr %q"])
def test_a_volatile_block_may_lie_at_null(call, volatile):
    text = f"""
        define void @f(ptr %p, ptr align 8 %q) {{
          call void @llvm.{call}, i64 16, i1 {volatile})
          ret void
        }}"""
    assert ours(text) == llvms(text)


@pytest.mark.parametrize(("alignment", "size"), [("%n", 32), (16, "%n"), (3, 6), (16, 8), (16, 32)])
def test_an_aligned_allocation_may_have_to_fail(alignment, size):
    text = f"""
        declare ptr @aligned_alloc(i64, i64) allockind("alloc,aligned") "alloc-family"="malloc"
        define i1 @f(i64 %n) {{
          %p = call ptr @aligned_alloc(i64 {alignment}, i64 {size})
          %r = icmp eq ptr %p, null
          ret i1 %r
        }}"""
    assert ("ret i1 false" in ours(text)) == ("ret i1 false" in llvms(text))


LEAST_FLOAT = "0x36A0000000000000"


@pytest.mark.parametrize("mode", ["ieee,ieee", "preserve-sign,preserve-sign"])
@pytest.mark.parametrize("value", [LEAST_FLOAT, "%product"])
def test_a_subnormal_that_is_flushed_does_not_count_as_more_than_zero(value, mode):
    text = f"""
        define i1 @f() "denormal-fp-math"="{mode}" {{
          %product = fmul float {LEAST_FLOAT}, 0x4630000000000000
          %r = fcmp ogt float {value}, 0.0
          ret i1 %r
        }}"""
    assert ("ret i1 true" in ours(text)) == ("ret i1 true" in llvms(text))


@pytest.mark.parametrize("bound", [LEAST_FLOAT, "0x3810000000000000", "0.0"])
def test_a_compare_is_not_narrowed_to_a_subnormal_bound(bound):
    text = f"""
        define i1 @f(float %x) {{
          %wide = fpext float %x to double
          %r = fcmp oeq double %wide, {bound}
          ret i1 %r
        }}"""
    assert ours(text) == llvms(text)


def test_a_new_argument_does_not_inherit_the_promises_of_the_old():
    text = """
        define float @f(float %x) {
          %negated = fneg float %x
          %r = call float @llvm.fabs.f32(float nofpclass(ninf) %negated)
          ret float %r
        }"""
    assert ours(text) == llvms(text)


@pytest.mark.parametrize(("type", "intrinsic"), [("float", "fabs"), ("i1", "is.constant")])
def test_an_intrinsic_that_must_be_a_tail_call_stays(type, intrinsic):
    text = f"""
        define {type} @f(float %x) {{
          %r = musttail call {type} @llvm.{intrinsic}.f32(float -1.0)
          ret {type} %r
        }}"""
    assert ours(text) == body(printed(text))


@pytest.mark.parametrize(
    ("operation", "type", "constant"),
    [
        ("add nsw", "<2 x i8>", "<i8 1, i8 2>"),
        ("fadd", "half", "1.0"),
        ("fadd", "<2 x float>", "splat (float 1.0)"),
    ],
)
def test_a_constant_that_is_kept_as_text_needs_no_freeze(operation, type, constant):
    text = f"""
        define {type} @f({type} noundef %x) {{
          %sum = {operation} {type} %x, {constant}
          %r = freeze {type} %sum
          ret {type} %r
        }}"""
    assert ours(text) == llvms(text)


@pytest.mark.parametrize(
    "lane", ["poison", "undef", "ptrtoint (ptr getelementptr inbounds (i8, ptr @g, i64 9) to i8)"]
)
def test_a_doubtful_lane_keeps_its_freeze(lane):
    text = f"""
        @g = global i8 0
        define <2 x i8> @f() {{
          %r = freeze <2 x i8> <i8 1, i8 {lane}>
          ret <2 x i8> %r
        }}"""
    assert "freeze" in ours(text)


@pytest.mark.parametrize(
    ("disabled", "steps"),
    [
        ("resize_indices", "%i = add i4 %x, %y\n%q = getelementptr i16, ptr %p, i4 %i"),
        ("resize_indices", "%i = lshr exact i4 %x, 1\n%q = getelementptr i16, ptr %p, i4 %i"),
        (
            "resize_indices",
            "%m = getelementptr i8, ptr %p, i4 7\n%q = getelementptr i8, ptr %m, i4 7",
        ),
        ("idle_gep", "%q = getelementptr i16, ptr %p"),
    ],
)
def test_no_address_fold_relies_on_one_that_is_disabled(disabled, steps):
    text = f"""
        define ptr @f(ptr %p, i4 %x, i4 %y) {{
          {steps}
          ret ptr %q
        }}"""
    check_translation(text, CombinerOptions(disabled_rules=frozenset([disabled])))


def test_a_select_of_integers_takes_no_accuracy_from_one_of_floats():
    text = """
        define i32 @f(i1 %c, float %x) {
          %either = select i1 %c, float %x, float 1.0, !fpmath !0, !prof !1
          %r = fptosi float %either to i32
          ret i32 %r
        }
        !0 = !{float 2.5}
        !1 = !{!"branch_weights", i32 1, i32 9}"""
    verified = printed(combench.combine(text).text)
    assert re.search(r"select i1 %c, i32 \S+, i32 1, !prof !\d$", verified, re.MULTILINE)
