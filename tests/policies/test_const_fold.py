import pytest

import combench
from behaviour.programs import random_module
from combench import studies
from combench.combiner.policies.choices import CHOICES

VALUES = CHOICES["const_fold"]
LOADS = 10
# The load folds as a whole, so its address need never be folded for itself.
KNOWN_LOAD = """
@table = constant [2 x i32] [i32 5, i32 7]
define i32 @f() {
  %v = load i32, ptr getelementptr ([2 x i32], ptr @table, i64 0, i64 1)
  ret i32 %v
}
"""


def calls_by_site(combined):
    sweeps = combined.executions[0].iterations
    sites = ("instruction", "operand", "visit")
    return [sum(getattr(s, f"const_fold_{site}_calls") for s in sweeps) for site in sites]


@pytest.mark.parametrize(
    "text",
    [KNOWN_LOAD, combench.generate("constant-loads", LOADS), random_module(range(150))],
    ids=["known", "unknown", "random"],
)
def test_all_values_give_the_same_ir(combine, text):
    assert len({combine(text, const_fold=value).text for value in VALUES}) == 1


def test_legacy_folds_each_load_once_more_in_every_sweep(combine):
    text = combench.generate("constant-loads", LOADS)
    now, legacy = calls_by_site(combine(text)), calls_by_site(combine(text, const_fold="legacy"))
    assert legacy == [now[0], now[1], now[2] + 2 * LOADS]


def test_reordered_folds_operands_first(combine):
    assert calls_by_site(combine(KNOWN_LOAD, const_fold="legacy"))[:2] == [1, 0]
    assert calls_by_site(combine(KNOWN_LOAD, const_fold="reordered"))[:2] == [1, 1]


def test_each_saving_folds_fewer_expressions(tmp_path):
    (tmp_path / "loads.ll").write_text(combench.generate("constant-loads", LOADS))
    rows = studies.folding(tmp_path / "loads.ll", {"const_fold": VALUES})
    # There are two sweeps, and the first leaves each address in a new form.
    assert dict(zip(VALUES, rows["expressions_folded"] / LOADS, strict=True)) == {
        "llvm22": 2 * 3,
        "legacy": 2 * 4,
        "reordered": 2 * 4,
        "no-refold": 2 * 1,
        "cached": 2,
    }
    assert list(rows["useful_at_operand"][:4]) == [LOADS] * 4
    assert set(rows["useful_at_instruction"]) == set(rows["useful_at_visit"]) == {0}
