"""The report, as headless Chromium shows it."""

import os
import shutil

import pytest

from combench.records.measures import Failure, Measurement
from combench.reports.page import functions
from combench.reports.page.build import report
from combench.reports.parts import parts_of

HOSTILE = ["<script>document.title='run'</script>", "</script><img src=x>", "=1+1", "a|b_c"]


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("COMBENCH_REQUIRE_BROWSER"):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r))
        yield page
        assert not problems


def names_on(page):
    return page.locator("#functions td:first-child").all_text_contents()


def test_the_page_works_offline(make_run, execution, tmp_path, cli, page):
    executions = [
        execution("_ZN3foo3barEi", 2, seconds=1.0),
        execution("_RNvCs15kBYyAo9fc_7mycrate7example", 10),
        *(execution(name, 1) for name in HOSTILE),
        *(execution(f"plain{n}", 1, seconds=0.0001) for n in range(60)),
    ]
    work = Measurement(executions, failures=[Failure("crash", HOSTILE[1], HOSTILE[0])])
    run = make_run(work, corpus=HOSTILE[0], notes=["Built with assertions."])
    assert cli("report", run.path, "-o", tmp_path / "report.html").returncode == 0
    page.goto((tmp_path / "report.html").as_uri())

    assert page.title() == f"{HOSTILE[0]} | combench"
    assert page.locator("#table td").all_text_contents()[3:] == ["10", "66", "76", "1.15"]
    assert page.evaluate("[...document.images].map((i) => i.naturalWidth > 0)") == [True] * 5
    text = page.inner_text("main")
    # Of 76 iterations with equal visits, each of the 66 executions has one idle.
    for expected in ["86.8%", HOSTILE[1], "Built with assertions.", "The smallest cap", "as-is"]:
        assert expected in text

    assert names_on(page)[:2] == ["foo::bar(int)", "mycrate::example"]
    assert set(HOSTILE) < set(names_on(page))
    page.get_by_role("button", name="Show more").click()
    assert len(names_on(page)) == 66
    page.get_by_role("button", name="Iterations").click()
    assert names_on(page)[:2] == ["mycrate::example", "foo::bar(int)"]
    page.get_by_role("button", name="Iterations").click()
    assert "mycrate::example" not in names_on(page)
    for query in ("FOO::bar", "_ZN3foo"):
        page.fill("#search", query)
        assert names_on(page) == ["foo::bar(int)"]


def test_a_long_list_keeps_the_costliest_and_the_slowest(make_run, execution, monkeypatch):
    monkeypatch.setattr(functions, "BUDGET_BYTES", 1000)
    executions = [execution(f"f{n}", 1, seconds=n + 1.0) for n in range(200)]
    run = make_run([*executions, execution("cheap_but_slow", 20)])
    listed = functions.function_list(parts_of(run), name_runs=False)
    assert listed["total"] == 201
    assert len(listed["rows"]) < 20
    assert {"f199", "cheap_but_slow"} < {row[0] for row in listed["rows"]}


def test_several_runs_share_a_page_though_one_is_empty(make_run, execution, tmp_path):
    runs = make_run(Measurement()), make_run([execution("f")], scenario="pipeline")
    html = report(*runs, output=tmp_path / "report.html").read_text()
    assert all(f"<small>{run.path}</small>" in html for run in runs)
    assert "each cap must be measured" in html
