import json
import shutil

import pytest

import combench
from combench.reports.caps_output import format_caps
from combench.reports.options import ReportFormat


def test_a_cap_cuts_off_the_later_sweeps(make_run, execution):
    run = make_run([execution("idle", 1), execution("usual", 2), execution("slow", 4)])
    (advice,) = combench.caps(run)
    columns = ["cap", "visits_saved", "rewrites_lost", "functions_affected"]
    assert advice.rows[columns].values.tolist() == [
        [1, 40, 6, 1],
        [2, 20, 3, 1],
        [3, 10, 0, 0],
        [4, 0, 0, 0],
    ]
    assert advice.rows["seconds_saved_share"][0] == pytest.approx(4 / 7)
    assert [advice.smallest_cap(loss) for loss in (0, 25, 26, 51)] == [3, 3, 2, 1]


def test_without_rewrites_the_advice_goes_by_functions(make_run, execution):
    advice = combench.caps(make_run([execution("f", 3, visits=None, seconds=None)]))
    (data,) = json.loads(format_caps(advice, ReportFormat.JSON, 0.1))
    assert (data["smallest_cap"], data["caps"][0]["rewrites_lost"]) == (2, None)
    assert "goes by the functions affected" in format_caps(advice, ReportFormat.TEXT, 0.1)


@pytest.mark.parametrize("driver", ["python", "llvm"])
def test_the_prediction_matches_real_capped_runs(cases, driver):
    files = [cases / "ladder_3.ll", cases / "late_flag.ll", cases / "shared_mask.ll"]
    full = combench.run(files, drivers=[driver])
    (advice,) = combench.caps(full)
    assert advice.rows["cap"].tolist() == [1, 2, 3, 4]
    for predicted in advice.rows.head(3).itertuples():
        capped = combench.run(files, drivers=[driver], max_iterations=predicted.cap)
        less = full.executions[["visits", "rewrites"]] - capped.executions[["visits", "rewrites"]]
        changes = [run.iterations.groupby("function")["changed"].sum() for run in (full, capped)]
        assert predicted.visits_saved == less["visits"].sum()
        assert predicted.rewrites_lost == less["rewrites"].sum()
        assert predicted.functions_affected == (changes[0] != changes[1]).sum()


def test_a_pipeline_is_measured_at_each_cap(cases, tmp_path, cli):
    path = shutil.copy(cases / "late_flag.ll", tmp_path)
    settings = {"drivers": ["llvm"], "scenario": "pipeline", "visits": True}
    full = combench.run(path, out=tmp_path / "run", **settings)
    capped = combench.run(path, max_iterations=1, **settings)
    (advice,) = json.loads(cli("caps", full.path, "--format", "json").stdout)
    assert advice["measured"]
    assert len(advice["caps"]) == full.executions["iterations"].max() > 1
    saved = full.executions["visits"].sum() - capped.executions["visits"].sum()
    assert advice["caps"][0]["visits_saved"] == saved

    shutil.copy(cases / "ladder_3.ll", path)
    with pytest.raises(combench.InputError, match="the inputs are not those"):
        combench.caps(full)


def test_a_run_of_a_recipe_leads_back_to_it(cases, tmp_path):
    shutil.copy(cases / "late_flag.ll", tmp_path)
    recipe = tmp_path / "mine.toml"
    recipe.write_text('[[build]]\nfiles = ["late_flag.ll"]')
    run = combench.run(recipe, drivers=["llvm"], scenario="pipeline")
    assert combench.caps(run)[0].rows["cap"].tolist() == [1, 2, 3]
    assert combench.explain(run, "late_flag").count == 3
