"""No policy may change what a program does, and a mistaken one is refused."""

import pytest

import combench
from behaviour.random_functions import check_random_functions
from combench.combiner.options import CombinerOptions
from combench.combiner.policies.choices import CHOICES

OTHERS = [f"{key}={value}" for key, values in CHOICES.items() for value in values[1:]]
TOGETHER = [
    "const_fold=cached,worklist=thorough,multi_use=keep,sink=after,rebase=late,assume=preserve",
    "schedule=split-fixpoint,matcher=fused,worklist=random:3,assume=consume,sink=single-use",
]


@pytest.mark.parametrize("choice", [*OTHERS, "depth=0", "depth=12", *TOGETHER])
def test_behaviour_is_kept_and_llvm_accepts_the_result(choice, cases):
    policies = dict(each.split("=") for each in choice.split(","))
    assert check_random_functions(
        CombinerOptions(policies=tuple(policies.items())), range(60)
    ).inputs
    for name in ("keeps_assume", "ladder_3", "late_flag", "lost_bundle", "shared_mask"):
        combined = combench.combine(cases / f"{name}.ll", policies=policies)
        assert {each.stop_reason for each in combined.executions} == {"fixpoint"}
        combench.combine(combined.text, max_iterations=0)


def test_the_first_values_are_the_defaults(combine, cases):
    for name in ("ladder_3", "lost_bundle", "shared_mask"):
        spelled = combine(cases / f"{name}.ll", **{key: each[0] for key, each in CHOICES.items()})
        default = combine(cases / f"{name}.ll")
        assert (spelled.text, spelled.rules) == (default.text, default.rules)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("worklists=fifo", "unknown policy 'worklists'. Choose const_fold, worklist, multi_use,"),
        (
            "sink=never",
            "unknown value 'never' for sink. Choose same-block, single-use, off, after.",
        ),
        ("sink=off,", "unknown value '' for sink."),
        ("worklist=random:x", "thorough, or random:SEED with a whole number."),
        ("sink=random:1", "unknown value 'random:1' for sink."),
        ("depth=-1", "depth must be a whole number from 0 to"),
        ("depth=six", "depth must be a whole number from 0 to"),
        ("depth=100000", "depth must be a whole number from 0 to"),
    ],
)
def test_a_mistake_lists_what_is_valid(cli, cases, tmp_path, assignment, message):
    result = cli("run", cases / "ladder_3.ll", "--set", assignment, "--out", tmp_path / "run")
    assert result.returncode == 2
    assert message in result.stderr
    assert not (tmp_path / "run").exists()


def test_real_llvm_alone_refuses_a_policy(cases):
    with pytest.raises(combench.InputError, match="only the Python combiner"):
        combench.run(cases / "ladder_3.ll", drivers=["llvm"], policies={"sink": "off"})


def test_each_value_is_a_variant(cases):
    policies = {"worklist": "llvm22,thorough", "depth": 4}
    rows = combench.run(cases / "ladder_3.ll", drivers=["python"], policies=policies).executions
    assert dict(zip(rows["variant"], rows["iterations"], strict=True)) == {
        "worklist=llvm22": 4,
        "worklist=thorough": 2,
    }
