"""`multi_use`, `depth` and `rebase`."""

import pytest

from behaviour.translation import check_translation
from combench import studies
from combench.combiner.options import CombinerOptions

# Rebasing %low frees %word in `left`, but keeps %field alive beside it in `right`.
TRADE = """
declare void @use(i32)
declare void @work()
define void @f(i32 %word, i1 %c) {{
entry:
  %field = and i32 %word, 4095
  call void @use(i32 %field)
  br i1 %c, label %left, label %right, !prof !0
left:
  call void @work()
  call void @work()
  %low = and i32 %word, 15
  call void @use(i32 %low)
  call void @use(i32 %field)
  ret void
right:
  call void @work()
  call void @work()
  %lower = and i32 %word, 7
  call void @use(i32 %lower)
  call void @use(i32 %word)
  ret void
}}
!0 = !{{!"branch_weights", i32 {left}, i32 {right}}}
"""


def test_keep_leaves_a_shared_mask_alone(combine, cases):
    assert "%low = and i32 %word, 15" in combine(cases / "shared_mask.ll").text
    assert "%low = and i32 %field, 15" in combine(cases / "shared_mask.ll", multi_use="keep").text


@pytest.mark.parametrize(
    ("inner", "outer", "type"),
    [
        ("add i32 %x, 3", "add i32 %a, 4", "i32"),
        ("zext i16 %h to i32", "icmp eq i32 %a, 4", "i1"),
        ("add nsw i32 %x, 3", "icmp slt i32 %a, 9", "i1"),
        ("getelementptr i8, ptr %p, i64 3", "getelementptr i8, ptr %a, i64 4", "ptr"),
    ],
)
def test_keep_holds_back_only_what_is_shared(combine, inner, outer, type):
    def is_kept(other_use, **policies):
        text = f"""define {type} @f(i32 %x, i16 %h, ptr %p) {{
          %a = {inner}
          {other_use}
          %b = {outer}
          ret {type} %b
        }}"""
        return outer in combine(text, **policies).text

    store = f"store {'ptr' if type == 'ptr' else 'i32'} %a, ptr %p"
    assert is_kept(store, multi_use="keep")
    assert not is_kept(store)
    assert not is_kept("", multi_use="keep")


def test_keep_still_folds_to_a_constant(combine):
    text = """define i32 @f(i32 %x, ptr %p) {
      %not = xor i32 %x, -1
      store i32 %not, ptr %p
      %sum = add i32 %x, %not
      ret i32 %sum
    }"""
    assert "ret i32 -1" in combine(text, multi_use="keep").text


@pytest.mark.parametrize("links", [2, 5, 9])
def test_depth_is_how_far_known_bits_look(combine, links):
    """The sign of a chain of quotients is known only from the shift at its far end."""
    chain = "".join(f"  %v{n + 1} = udiv i32 %v{n}, %y\n" for n in range(links))
    text = f"""define i64 @f(i32 %x, i32 %y) {{
      %v0 = lshr i32 %x, 1
      {chain}
      %wide = sext i32 %v{links} to i64
      ret i64 %wide
    }}"""
    assert "sext" in combine(text, depth=links).text
    assert "sext" not in combine(text, depth=links + 1).text
    assert ("sext" in combine(text).text) == (links >= 6)


def test_rebase_undoes_the_rewrite_of_a_shared_mask(combine, cases):
    assert "%low = and i32 %field, 15" in combine(cases / "shared_mask.ll", rebase="late").text


def test_rebase_follows_the_branch_weights(combine):
    assert "%low = and i32 %field" in combine(TRADE.format(left=99, right=1), rebase="late").text
    assert "%low = and i32 %word" in combine(TRADE.format(left=1, right=99), rebase="late").text


@pytest.mark.parametrize(
    ("first", "second", "rebased"),
    [
        ("add nsw i4 %x, 3", "add nuw i4 %x, 5", "add i4 %a, 2"),
        ("xor i4 %x, 3", "xor i4 %x, 5", "xor i4 %a, 6"),
        ("or disjoint i4 %x, 1", "or disjoint i4 %x, 5", "or i4 %a, 5"),
        ("shl nuw i4 %x, 1", "shl i4 %x, 3", "shl i4 %a, 2"),
        ("lshr exact i4 %x, 1", "lshr i4 %x, 2", "lshr i4 %a, 1"),
        ("ashr i4 %x, 1", "ashr i4 %x, 2", "ashr i4 %a, 1"),
        ("zext nneg i4 %x to i8", "icmp ugt i4 %x, -3", "icmp ugt i8 %a, 13"),
        ("sext i4 %x to i8", "icmp ult i4 %x, -3", "icmp ult i8 %a, -3"),
        ("zext i4 %x to i8", "icmp slt i4 %x, 3", "icmp slt i4 %x, 3"),
        ("and i4 %x, 3", "and i4 %x, 6", "and i4 %x, 6"),
        ("lshr i4 %x, 2", "lshr i4 %x, 1", "lshr i4 %x, 1"),
    ],
)
def test_rebasing_keeps_every_result(combine, first, second, rebased):
    wide = "i8" if "ext" in first else "i4"
    result = "i1" if "icmp" in second else "i4"
    text = f"""declare void @use({wide})
    define {result} @f(i4 %x) {{
      %a = {first}
      call void @use({wide} %a)
      %b = {second}
      call void @use({wide} %a)
      ret {result} %b
    }}"""
    assert f"%b = {rebased}" in combine(text, rebase="late").text
    assert check_translation(text, CombinerOptions(policies=(("rebase", "late"),))).functions == (
        "%a" in rebased
    )


def test_keeping_the_mask_frees_a_register(cases):
    rows = studies.code_quality(cases / "shared_mask.ll", {"multi_use": "rewrite,keep"}, x86=True)
    # Behind the call live %ok, %field and %out, and %word too if %low reads it.
    assert list(rows["peak_live_values"]) == [4, 3]
    assert list(rows["instructions"]) == [7, 7]
    assert rows["moves"][0] > rows["moves"][1]
    assert list(rows["spills"]) == [0, 0]


def test_inline_assembly_reaches_the_code_generator(tmp_path):
    path = tmp_path / "asm.ll"
    path.write_text('define void @f() {\n  call void asm sideeffect "nop", ""()\n  ret void\n}\n')
    assert list(studies.code_quality(path, x86=True)["machine_instructions"]) == [2]
