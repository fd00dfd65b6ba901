"""Nothing recurses on the size of a function, or slows down enough to meet the time limit."""

import pytest
import sized_modules

import combench


@pytest.mark.parametrize(
    ("shape", "size", "length"),
    [("instructions", 200_000, 200_001), ("blocks", 20_000, 99_996), ("branches", 20_000, 39_998)],
)
def test_a_huge_function_reaches_its_fixpoint(tmp_path, empty_cache, shape, size, length):
    (tmp_path / "huge.ll").write_text(getattr(sized_modules, shape)(size))
    run = combench.run(tmp_path / "huge.ll", drivers=["python"])
    outcome = run.read("executions", ["stop_reason", "instructions_before"])
    assert outcome.values.tolist() == [["fixpoint", length]]


@pytest.mark.parametrize("tested", [0, 3 * 497], ids=["first", "nearest"])
def test_a_long_chain_of_branches_still_decides_a_compare(tested):
    again = f"%again = icmp eq i32 %v0, {tested}\n%one = zext i1 %again to i32\nret i32 %one"
    text = sized_modules.branches(500).replace("ret i32 %y", again)
    assert "ret i32 0" in combench.combine(text).text
