"""Whether a load may pass what stands between it and a store, or sink past it, as LLVM decides."""

import pytest

from behaviour.oracle.machine import Module
from behaviour.real_llvm import instcombine
from behaviour.translation import Coverage, combined, printed
from combench.combiner.options import CombinerOptions

SHARED = """
@first = global i128 0
@second = global i32 0
@same = alias i32, ptr @first
declare void @anything()
declare void @keep(ptr)
declare void @reads(ptr) memory(read)
declare void @writes_argument(ptr) memory(argmem: write)
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
"""
BETWEEN = [
    "store i32 1, ptr %q",
    "store i32 1, ptr %alone",
    "store i32 1, ptr %slot",
    "store i32 1, ptr @second",
    "store i32 1, ptr @same",
    "store i32 1, ptr %q, !tbaa !5",
    "store i32 1, ptr %q, !tbaa !6",
    "store i8 1, ptr %last_byte",
    "store i8 1, ptr %past",
    "store i8 1, ptr addrspace(1) %far",
    "store atomic i32 1, ptr @second seq_cst, align 4",
    "%old = atomicrmw add ptr %q, i32 1 seq_cst",
    "%seen = load atomic i32, ptr %q acquire, align 4",
    "fence seq_cst",
    "call void @anything()",
    "call void @reads(ptr %q)",
    "call void @writes_argument(ptr %q)",
    "call void @writes_argument(ptr @second)",
    "call void @llvm.memset.p0.i64(ptr %past, i8 0, i64 9, i1 false)",
    "call void @llvm.memset.p0.i64(ptr %last_byte, i8 0, i64 9, i1 false)",
]
PARAMETERS = "ptr %p, ptr %q, ptr noalias %alone, ptr addrspace(1) %far, i1 %c"


def both_results(body):
    before = printed(f"{SHARED}\ndefine i32 @f({PARAMETERS}) {{\n{body}\n}}")
    texts = combined(before, CombinerOptions(), Coverage()), instcombine(before)
    return [Module(text).bodies["@f"] for text in texts]


def start(place):
    return f"""
        %slot = alloca i128
        call void @keep(ptr %slot)
        %last_byte = getelementptr i8, ptr {place}, i64 3
        %past = getelementptr i8, ptr {place}, i64 4"""


@pytest.mark.parametrize("place", ["%p", "@first", "%slot"])
@pytest.mark.parametrize("between", BETWEEN)
def test_forwarding(between, place):
    ours, theirs = both_results(f"""{start(place)}
        store i32 7, ptr {place}, !tbaa !4
        {between}
        %r = load i32, ptr {place}, !tbaa !4
        ret i32 %r""")
    assert ("ret i32 7" in ours) == ("ret i32 7" in theirs)


@pytest.mark.parametrize("between", ["", *BETWEEN])
@pytest.mark.parametrize("load", ["load", "load volatile"])
def test_sinking(load, between):
    ours, theirs = both_results(f"""{start("%p")}
        %r = {load} i32, ptr %p
        {between}
        br i1 %c, label %then, label %else
      then:
        ret i32 %r
      else:
        ret i32 0""")
    assert ("%r = " in ours.partition("then:")[2]) == ("%r = " in theirs.partition("then:")[2])
