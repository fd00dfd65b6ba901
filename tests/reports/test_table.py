import csv
import io
import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from markupsafe import escape

import combench
from combench.records.measures import Failure, Measurement
from combench.reports.document import Section
from combench.reports.names import demangle
from combench.reports.options import TableFormat
from combench.reports.render import as_markdown
from combench.reports.summary import summarize
from combench.reports.table import format_table, table


@pytest.fixture
def two_drivers(make_run, execution):
    python = [execution("f", 1), execution("g", 2), execution("_ZN3foo3barEv", 4, seconds=0.5)]
    llvm = [execution("_ZN3foo3barEv", 3), execution("f", 1), execution("g", 2)]
    return make_run({"python": python, "llvm": llvm}, notes=["Built with assertions."])


def test_json_has_one_object_per_corpus_and_driver(two_drivers, cli):
    result = cli("table", two_drivers.path, "--format", "json")
    common = {"name": "demo", "bitcode_mb": 2.5, "executions": 3}
    python = {"driver": "python", "max_iterations": 4, "iterations": 7}
    assert json.loads(result.stdout) == [
        common | python | {"average": pytest.approx(7 / 3)},
        common | {"driver": "llvm", "max_iterations": 3, "iterations": 6, "average": 2},
    ]
    assert "python, llvm: Built with assertions." in result.stderr


def test_runs_and_variants_get_a_column_where_they_tell_rows_apart(make_run, execution):
    first = make_run({"opt:19": [execution("f")], "opt:22": [execution("f", 3)]})
    second = make_run([execution("f")])
    rows = table(first, second)
    assert rows["variant"].tolist() == ["19", "22", ""]
    assert rows["run"].tolist() == [str(first.path)] * 2 + [str(second.path)]


def test_a_driver_that_measured_nothing_has_a_row_of_nulls(make_run):
    run = make_run(Measurement(failures=[Failure("crash", "segmentation fault")]))
    (row,) = json.loads(format_table(run, format=TableFormat.JSON))
    assert (row["executions"], row["iterations"], row["average"]) == (0, None, None)
    assert "1 error left a module unmeasured" in summarize(run)
    assert "segmentation fault" in summarize(run)


@pytest.mark.parametrize("format", TableFormat)
def test_published_rows_are_marked_in_every_format(two_drivers, format):
    text = format_table(two_drivers, format=format, published=True).replace(",", "")
    assert "12685" in text
    assert text.count("published (D71145)") >= 17


def test_published_rows_are_credited(two_drivers):
    text = format_table(two_drivers, format=TableFormat.TEXT, published=True)
    assert "not measured by combench" in text
    assert "https://reviews.llvm.org/D71145" in text


@pytest.mark.parametrize("name", ["<script>", "a|b_c", "_a_ *b* `c` [d](e)", "&lt; \\|", "~~a~~"])
def test_names_stay_text_in_markdown(make_run, execution, name):
    text = format_table(make_run([execution("f")], corpus=name), format=TableFormat.MARKDOWN)
    html = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    assert f">{escape(name)}</td>" in html


@pytest.mark.parametrize("line", ["# a", "- a", "+ a", "1. a", "2) a", "---", "    a", "#1 a"])
def test_a_line_starts_no_block_in_markdown(line):
    html = MarkdownIt().render(as_markdown([Section(lines=[line, "b"], notes=[line])]))
    assert html == f"<ul>\n<li>{line.strip()}</li>\n<li>b</li>\n</ul>\n<p>{line.strip()}</p>\n"


@pytest.mark.parametrize(("name", "cell"), [("=1+1", "'=1+1"), ("@a", "'@a"), ('a,"b', 'a,"b')])
def test_names_stay_text_in_csv(make_run, execution, name, cell):
    text = format_table(make_run([execution("f")], corpus=name), format=TableFormat.CSV)
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["name"], row["iterations"]) == (cell, "2")


def test_names_stay_text_in_latex(make_run, execution):
    run = make_run([execution("f")], corpus=r"a|b_c & \input{x}%")
    expected = r"a\textbar{}b\_c \& \textbackslash{}input\{x\}\%"
    assert expected in format_table(run, format=TableFormat.LATEX)


def test_jupyter_shows_a_run_as_its_table(make_run, execution):
    html = make_run([execution("f")], corpus="<script>")._repr_html_()
    assert "Total Executions" in html
    assert "&lt;script&gt;" in html


def test_names_cannot_drive_the_terminal(make_run, execution):
    assert r"a\x1b[2J\nb" in summarize(make_run([execution("a\x1b[2J\nb")]))


def test_the_summary_has_histogram_agreement_costliest_and_caveats(two_drivers):
    rows = [line.replace("#", "").split() for line in summarize(two_drivers).splitlines()]
    assert ["4", "1", "0"] in rows
    assert ["python", "llvm", "3", "66.67%", "100.00%", "100.00%"] in rows
    costliest = rows.index(["foo::bar()", "10", "1", "4", "2,000.00", "3", "3.00"])
    assert [row[0] for row in rows[costliest + 1 : costliest + 3]] == ["g", "f"]
    assert ["python,", "llvm:", "Built", "with", "assertions."] in rows


def test_the_summary_names_findings(make_run, execution):
    text = summarize(make_run([execution("fine"), execution("hangs", 0, stop="timeout")]))
    assert text.splitlines()[-1].split()[:3] == ["timeout", "python", "hangs"]


def test_the_summary_loads_no_plotting_or_statistics(two_drivers):
    code = (
        "import sys, combench.runs.stored as runs, combench.reports.summary as summary;"
        "summary.summarize(runs.load(sys.argv[1]));"
        "sys.exit(bool({'matplotlib', 'scipy', 'jinja2'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, two_drivers.path], check=True)


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZN3foo3barEi", "foo::bar(int)"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example"),
        ("i", "i"),
        ("_Zebra", "_Zebra"),
    ],
)
def test_demangling(symbol, name):
    assert demangle(symbol) == name


def test_a_folder_that_is_no_run_is_refused(tmp_path, cli):
    result = cli("table", tmp_path)
    assert result.returncode == 2
    assert "is not a run" in result.stderr


def test_the_api_takes_a_run_by_its_folder(make_run, execution, tmp_path):
    run = make_run([execution("f", 3)])
    folder = str(run.path)
    assert combench.table(folder)["iterations"].tolist() == [3]
    assert combench.history(folder, run)["iterations"].tolist() == [3, 3]
    assert combench.caps(folder)[0].rows["cap"].tolist() == [1, 2, 3]
    assert combench.report(folder, output=tmp_path / "page.html").exists()
    for wrong, cause in (([], "there is no run"), ([[run]], "a list is no run")):
        with pytest.raises(combench.InputError, match=cause):
            combench.table(*wrong)
