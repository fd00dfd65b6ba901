import pytest

from combench import plots
from combench.records.measures import Measurement
from combench.reports.plots.style import picture

RUN_PLOTS = [
    plots.iteration_histogram,
    plots.worklist_by_iteration,
    plots.time_by_phase,
    plots.cost_by_size,
    plots.driver_agreement,
]


def test_one_function_at_twenty_shows_in_the_histogram(make_run, execution):
    run = make_run([*(execution(f"f{n}", 1) for n in range(1000)), execution("slow", 20)])
    (axes,) = plots.iteration_histogram(run).axes
    assert [bar.get_height() for bar in axes.patches] == [1000, *[0] * 18, 1]
    assert axes.get_yscale() == "log"
    assert axes.get_ylim()[0] < 1


def test_worklists_add_up_by_iteration(make_run, execution):
    typical, overall = plots.worklist_by_iteration(
        make_run([execution("f"), execution("g", 1)])
    ).axes
    assert list(typical.lines[0].get_ydata()) == [9, 9]
    assert list(overall.lines[0].get_ydata()) == [18, 9]


def test_phases_add_up_and_carry_the_caveat(make_run, execution):
    figure = plots.time_by_phase(make_run([execution("f", seconds=2.0)], notes=["Asserts."]))
    assert [[bar.get_width() for bar in axes.patches] for axes in figure.axes] == [[1, 3], [0.1]]
    assert figure.get_supxlabel() == "python: Asserts."


def test_the_matrix_puts_the_reference_across(make_run, execution):
    run = make_run({"python": [execution("f", 1)], "llvm": [execution("f", 3)]})
    axes, _ = plots.driver_agreement(run).axes
    assert [(text.get_position(), text.get_text()) for text in axes.texts] == [((2, 0), "1")]
    assert axes.get_xlabel() == "llvm"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", RUN_PLOTS)
def test_every_plot_takes_odd_runs(make_run, execution, plot):
    nothing = make_run(Measurement())
    odd = make_run(
        {
            r"python:$\bad{$ 関数": [execution("f", 0, stop="cap"), execution("g", 999)],
            "opt": [execution("g", visits=None, seconds=None)],
        }
    )
    for run in (nothing, odd):
        assert picture(plot(run), "png", dpi=30).startswith(b"\x89PNG")


@pytest.mark.parametrize("plot", RUN_PLOTS)
def test_every_plot_takes_a_folder(make_run, execution, plot):
    assert plot(str(make_run([execution("f")]).path)).axes
