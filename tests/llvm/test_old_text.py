"""LLVM 22 refuses each of these spellings as it stands."""

import pytest

from combench.errors import InputError
from combench.llvm.modules import parse_module, printed_text

PRELUDE = """
%pair = type { i64, i64 }
@w = extern_weak global i32
@table = constant { [3 x i8*] } zeroinitializer
declare void @make(%pair* noalias sret, void (i8, i8)*, { i8, i8 }* byval align 8)
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", "@make(ptr noalias sret(%pair), ptr, ptr byval({ i8, i8 }) align 8)"),
        (
            "%v = load i8*, i8** getelementptr inbounds ({ [3 x i8*] }, { [3 x i8*] }* @table, "
            "i32 0, inrange i32 0, i32 2)",
            "ptr @table, i32 0, i32 0, i32 2)",
        ),
        (
            'call void asm "", "=*m,r,*m,~{flags}"(i32* %p, i32* %p, i8* bitcast (i32* @w to i8*))',
            "(ptr elementtype(i32) %p, ptr %p, ptr elementtype(i8) @w)",
        ),
        (
            'call void asm "", "=*m,r,*m"(\n  i32* %p, i32* %p, \n  i32* @w)',
            "(ptr elementtype(i32) %p, ptr %p, ptr elementtype(i32) @w)",
        ),
        (
            "%v = add i64 1, add (i64 zext (i1 icmp ne (i32* @w, i32* null) to i64), i64 2) ; or (",
            "%c.1 = icmp ne ptr @w, null\n  %c.2 = zext i1 %c.1 to i64\n"
            "  %c.3 = add i64 %c.2, 2\n  %v = add i64 1, %c.3",
        ),
        (
            "br label %b\nb:\n  %v = phi i64 [ and (i64 ptrtoint (i32* @w to i64), i64 7), %a ]",
            "a:\n  %c.1 = and i64 ptrtoint (ptr @w to i64), 7\n  br label %b",
        ),
    ],
)
def test_an_old_spelling_is_upgraded(body, expected):
    text = f"{PRELUDE}define void @f(i32* %p) {{\na: ; first\n  {body}\n  ret void\n}}\n"
    assert expected in printed_text(text.encode()).replace("upgraded.constexpr", "c")


def test_an_error_in_old_text_keeps_its_line_number():
    with pytest.raises(InputError, match="line 6:1"):
        parse_module(f"{PRELUDE}nonsense".encode())
