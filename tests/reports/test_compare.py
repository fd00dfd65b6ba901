import json

import pytest
from markdown_it import MarkdownIt

from combench.errors import InputError
from combench.records.measures import Failure, Measurement, RuleCount
from combench.reports.compare.comparison import compare
from combench.reports.compare.output import format_comparison
from combench.reports.options import ReportFormat


def text_of(comparison, format=ReportFormat.TEXT, top=10):
    return format_comparison(comparison, format, top)


def totals_of(comparison):
    return comparison.drivers[0].counts.totals.set_index("measure")


def test_equal_counts_pass_whatever_the_times_and_the_order(make_run, execution, cli):
    base = make_run([execution("f", 1), execution("g", 3)])
    new = make_run([execution("g", 3, seconds=9.0), execution("f", 1, seconds=9.0)])
    result = cli("compare", base.path, new.path, "--exact")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines()[-2] == "Verdict: pass"


def test_a_regression_exits_1_and_names_the_function(make_run, execution, cli):
    base = make_run([execution("f", 4), execution("_Z1gv", 2)])
    new = make_run([execution("f", 4), execution("_Z1gv", 3)])
    result = cli("compare", base.path, new.path)
    assert result.returncode == 1
    assert "python: Iterations rose from 6 to 7 (+16.67%)." in result.stdout
    assert ["g()", "2", "->", "3", "(+1)"] in [row.split()[:5] for row in result.stdout.split("\n")]


@pytest.mark.parametrize("measure", ["visits", "after"])
@pytest.mark.parametrize(("value", "passes"), [(9000, True), (10010, True), (10011, False)])
def test_the_default_threshold_is_a_thousandth(make_run, execution, measure, value, passes):
    base, new = (make_run([execution("f", 1, **{measure: n})]) for n in (10000, value))
    assert compare(base, new).passed is passes
    assert compare(base, new, threshold=1).passed
    assert not compare(base, new, exact=True).passed


def test_a_higher_maximum_fails_though_the_total_falls(make_run, execution):
    base = make_run([execution("f", 3), execution("g", 3)])
    new = make_run([execution("f", 1), execution("g", 4)])
    assert compare(base, new).regressions == [
        "python: The maximum rose from 3 to 4 iterations in demo."
    ]


def test_exact_sees_changes_that_cancel_out(make_run, execution):
    base = make_run([execution("f", 1), execution("g", 2), execution("h", 2)])
    new = make_run([execution("f", 2), execution("g", 1), execution("h", 2)])
    assert compare(base, new).passed
    assert compare(base, new, exact=True).regressions == ["python: Counts differ in 2 functions."]


def test_exact_sees_a_count_move_between_iterations(make_run, execution):
    same = execution("f")
    first, second = same.iterations
    moved = same._replace(iterations=[first._replace(visits=11), second._replace(visits=9)])
    comparison = compare(make_run([same]), make_run([moved]), exact=True)
    assert not comparison.passed
    assert comparison.drivers[0].counts.moved.head()["counts"].tolist() == ["visits"]
    assert "Differs in" in text_of(comparison)


def test_longer_functions_are_listed_even_on_a_pass(make_run, execution):
    names = [f"grew{n}x" for n in range(30)]
    base = make_run([execution("shrank", 3, after=900), *(execution(n) for n in names)])
    new = make_run([execution("shrank", 1, after=1), *(execution(n, after=9) for n in names)])
    comparison = compare(base, new)
    assert comparison.passed
    for format in ReportFormat:
        assert all(name in text_of(comparison, format, top=1) for name in names)


@pytest.mark.parametrize("reason", ["timeout", "crash"])
def test_a_new_failure_is_no_saving(make_run, execution, reason):
    base = make_run([execution("f"), execution("g", 5)])
    comparison = compare(base, make_run([execution("f"), execution("g", 1, stop=reason)]))
    assert comparison.regressions == ["python: 1 new failure."]
    assert totals_of(comparison).loc["iterations", "change"] == 0


def test_how_far_a_timeout_got_decides_nothing(make_run, execution):
    base, new = (make_run([execution("f"), execution("g", n, stop="timeout")]) for n in (7, 9))
    assert compare(base, new, exact=True).passed


def test_a_lost_module_fails_in_a_pipeline_too(make_run, execution):
    base = make_run([execution("f")], scenario="pipeline")
    new = make_run(Measurement(failures=[Failure("crash", "abort")]), scenario="pipeline")
    assert "python: 1 new failure." in compare(base, new).regressions


def test_a_missing_function_is_no_improvement(make_run, execution):
    comparison = compare(make_run([execution("f"), execution("gone")]), make_run([execution("f")]))
    assert comparison.regressions == ["python: No result for 1 function of the base."]
    assert "gone" in text_of(comparison)


def test_a_measure_that_is_no_longer_taken_is_no_improvement(make_run, execution):
    comparison = compare(make_run([execution("f")]), make_run([execution("f", visits=None)]))
    assert comparison.regressions == ["python: No longer measured: visits."]


def test_other_drivers_are_compared_on_what_both_measure(make_run, execution):
    run = make_run({"llvm": [execution("f")], "opt:a:b": [execution("f", visits=None)]})
    comparison = compare(f"{run.path}:llvm", f"{run.path}:opt:a:b", exact=True)
    assert comparison.passed
    assert "not compared: rewrites, visits" in text_of(comparison)


def test_a_pipeline_pairs_whole_functions(make_run, execution):
    first, last = execution("f", after=50, stage="1"), execution("f", 1, after=7, stage="3")
    base = make_run([first, last, execution("inlined", after=2, stage="1")], scenario="pipeline")
    new = make_run([last, execution("clone", 1, after=1, stage="1")], scenario="pipeline")
    comparison = compare(base, new)
    counts = comparison.drivers[0].counts
    assert comparison.passed
    by_stage = comparison.drivers[0].breakdown("stage")
    assert by_stage.values.tolist() == [["1", 2, 4, 1, 1], ["3", 1, 1, 1, 1]]
    assert counts.vanished.head()["function"].tolist() == ["inlined"]
    assert counts.appeared.head()["function"].tolist() == ["clone"]
    assert totals_of(comparison).loc["instructions_left", ["base", "new"]].tolist() == [9, 8]


def test_rules_that_moved_are_listed(make_run, execution):
    steady = RuleCount("steady", 5, 5)
    base = make_run(Measurement([execution("f")], [steady, RuleCount("sub_self", 9, 4)]))
    new = make_run(Measurement([execution("f")], [steady]))
    (pair,) = json.loads(text_of(compare(base, new), ReportFormat.JSON))["drivers"]
    assert pair["rules"] == [
        {"rule": "sub_self", "tried_base": 9, "fired_base": 4, "tried_new": 0, "fired_new": 0}
    ]


def test_the_same_bytes_under_another_name_are_the_same_input(make_run, execution):
    base, new = (make_run([execution("f")], corpus=name) for name in ("a/x.ll", "b/x.ll"))
    comparison = compare(base, new, exact=True)
    assert comparison.passed
    assert comparison.drivers[0].table["iterations"].tolist() == [2, 2, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"content": "other"}, "only in .*run1: demo.bc"), ({"scenario": "staged"}, "as-is.*staged")],
)
def test_different_workloads_are_refused(make_run, execution, change, cause):
    with pytest.raises(InputError, match=cause):
        compare(make_run([execution("f")]), make_run([execution("f")], **change))


def test_a_missing_driver_is_refused(make_run, execution):
    both = make_run({"python": [execution("f")], "llvm": [execution("f")]})
    one = make_run([execution("f")])
    with pytest.raises(InputError, match="no results from llvm"):
        compare(both, one)
    with pytest.raises(InputError, match=r"no driver 'opt'\. It has: python, llvm"):
        compare(f"{both.path}:opt", one)
    assert compare(f"{both.path}:python", one).passed


def test_names_stay_text_in_markdown(make_run, execution):
    names = ["<script>", "a|b_c"]
    base, new = (make_run([execution(name, n) for name in names]) for n in (1, 2))
    html = MarkdownIt().enable("table").render(text_of(compare(base, new), ReportFormat.MARKDOWN))
    assert ">&lt;script&gt;</td>" in html
    assert ">a|b_c</td>" in html


STEADY = [1.0, 1.002, 0.998, 1.001, 0.999]


def compare_times(make_run, new_seconds, **options):
    times = {"opt:old": STEADY[: len(new_seconds)], "opt:new": new_seconds}
    run = make_run(dict.fromkeys(times, ()), times=times)
    return compare(f"{run.path}:old", f"{run.path}:new", **options)


@pytest.mark.parametrize(
    ("seconds", "verdict"),
    [
        ([1.2, 1.21, 1.19, 1.2, 1.2], "slower"),
        ([0.8, 0.81, 0.79, 0.8, 0.8], "faster"),
        (STEADY[::-1], "no change"),
        (STEADY, "no change"),
        ([0.7, 1.9, 1.0, 1.6, 0.8], "too noisy"),
    ],
)
def test_times_gate_only_on_request(make_run, seconds, verdict):
    comparison = compare_times(make_run, seconds)
    assert comparison.passed
    assert f"Time: {verdict}" in text_of(comparison)
    assert compare_times(make_run, seconds, gate_time=True).passed is (verdict != "slower")


def test_the_interval_is_students(make_run):
    # Log ratios of -1, 0 and 1 times ln 2, and t(0.975, 2) = 4.303 from the tables.
    timing = compare_times(make_run, [0.5, 1.002, 1.996]).drivers[0].timing
    assert timing.ratio == pytest.approx(1)
    assert timing.high == pytest.approx(2 ** (4.303 / 3**0.5), rel=1e-3)


def test_one_sample_gives_no_verdict_on_time(make_run):
    assert "Time: too few samples" in text_of(compare_times(make_run, [5.0]))
    with pytest.raises(InputError, match="--repeat 3"):
        compare_times(make_run, [5.0], gate_time=True)


def test_a_total_is_not_measured_where_no_function_is_shared(make_run, execution):
    base, new = (make_run([execution(name, visits=None)]) for name in "fg")
    totals = totals_of(compare(base, new))[["base", "new"]]
    assert totals.loc["visits"].isna().all()
    assert totals.loc["iterations"].tolist() == [2, 2]
