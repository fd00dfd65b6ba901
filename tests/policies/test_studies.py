import pandas as pd
import pytest

from combench import InputError, studies


def test_a_difference_pairs_functions_and_gives_a_margin():
    rows = pd.DataFrame(
        {
            "variant": ["a", "a", "b", "b"],
            "function": ["f", "g", "g", "f"],
            "length": [60, 40, 43, 59],
        }
    ).assign(corpus="c", module="m", stage="")
    # The changes are -1 and 3. Each lies 2 from their mean, so their sum varies by 2 * sqrt(2).
    assert studies.difference(rows, "a", ["length"]).loc["b", "length"].to_dict() == pytest.approx(
        {"baseline": 100, "change %": 2, "margin %": 1.96 * 8**0.5, "fewer in": 1, "more in": 1}
    )


def test_timings_have_a_row_for_each_repeat(cases):
    rows = studies.timings(cases / "shared_mask.ll", {"multi_use": "rewrite,keep"}, repeat=2)
    assert list(rows["rewrites"]) == [1, 1, 0, 0]


def test_a_study_refuses_what_llvm_cannot_read(cases):
    with pytest.raises(InputError, match="invalid_ssa"):
        studies.chains([cases / "shared_mask.ll", cases / "invalid_ssa.ll"])


def test_a_baseline_that_was_not_measured_is_not_zero():
    rows = pd.DataFrame({"variant": ["a", "b"], "spills": [None, None]})
    rows = rows.assign(corpus="c", module="m", stage="", function="f")
    assert studies.difference(rows, "a", ["spills"])["baseline"].isna().all()
