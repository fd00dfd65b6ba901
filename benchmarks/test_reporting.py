"""Tables, comparisons, plots and pages, on a run the size of SQLite's and one of clang's."""

import pytest
from synthetic_run import CLANG_EXECUTIONS, write_synthetic_run
from timing import command, warm

import combench
from combench import plots
from combench.reports.plots.style import picture
from combench.reports.summary import summarize

COMMANDS = [
    "table {base}",
    "compare {base} {base} --exact",
    "caps {staged}",
    "history {base} {new}",
    "baseline {base} --out {out}",
    "report {base} --output {out}",
]
CALLS = {
    "table": lambda runs, out: combench.table(runs["base"]),
    "summarize": lambda runs, out: summarize(runs["base"]),
    "compare": lambda runs, out: str(combench.compare(runs["base"], runs["new"])),
    "caps": lambda runs, out: combench.caps(runs["staged"]),
    "history": lambda runs, out: combench.history(runs["base"], runs["new"]),
    "report": lambda runs, out: combench.report(runs["base"], output=out),
}
PLOTS = ["iteration_histogram", "worklist_by_iteration", "time_by_phase", "cost_by_size"]


@pytest.fixture(scope="module", params=[13_055, CLANG_EXECUTIONS], ids=["small", "large"])
def folders(request, tmp_path_factory):
    kinds = {"base": {}, "new": {"seed": 1}, "staged": {"scenario": "staged"}}
    return {
        name: write_synthetic_run(tmp_path_factory.mktemp(name), request.param, **options)
        for name, options in kinds.items()
    }


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words.split()[0])
def test_command(benchmark, folders, tmp_path, words):
    arguments = [word.format(out=tmp_path / "out", **folders) for word in words.split()]
    warm(benchmark, command(*arguments), rounds=2)


@pytest.mark.parametrize("name", CALLS)
def test_call(benchmark, folders, tmp_path, name):
    runs = {kind: combench.load(folder) for kind, folder in folders.items()}
    warm(benchmark, lambda: CALLS[name](runs, tmp_path / "out"), rounds=2)


@pytest.mark.parametrize("name", PLOTS)
def test_plot(benchmark, folders, name):
    run = combench.load(folders["base"])
    warm(benchmark, lambda: picture(getattr(plots, name)(run), "png"), rounds=2)
