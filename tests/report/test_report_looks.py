"""What a reader of a paper sees: figures that fit a column, and tables that cannot be misread."""

import re

import numpy as np
import pytest
from pages import overview, plain
from stored import Stored
from test_figures import COLUMN, checked, drawn, words
from test_latex import compiled, needs_latex
from test_report import entries, write_cohort
from workspace import MODEL, study

from pclda.errors import InputError
from pclda.report.figures.figure import save_figure
from pclda.report.page.html import render
from pclda.report.tables.latex import latex_file
from pclda.report.tables.means import scenario_tables

FIVE = ["PCLDA", "PCLDA-Khat", "GLS-Plugin", "Ridge-LOO", "Bayes"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("looks")
    datasets = {"own": write_cohort(folder / "own.csv", 39, 2, 0), "val": write_cohort(folder / "val.csv", 21, 2, 1)}
    risk, real = {"metrics": ["risk"]}, {"datasets": ["own"], "methods": ["Majority", "Ridge-LOO"]}
    scenarios = {
        "four": {"model": MODEL | {"n": [20, 30], "p": [10, 20], "K": [1, 2]}, "methods": FIVE, "plot": risk},
        "six": {"model": MODEL | {"n": [20, 30], "p": [10, 20, 30]}, "methods": FIVE[:2], "plot": {"x": "n"}},
        "swept": {"model": MODEL, "methods": ["Path", *FIVE], "plot": risk, "table": {"metrics": ["Right", "auc"]}},
        "outside": real | {"test": "val"},
    }
    path = {"base": "Ridge-LOO", "sweep": {"alpha": [1, 10, 100]}, "label": "Ridge path"}
    config = {"replicates": 3, "methods": {"Path": path}, "datasets": datasets, "scenarios": scenarios}
    return Stored(folder, config | {"metrics": {"right": {"scorer": "accuracy", "share": True}}})


def test_no_marker_is_cut_by_the_axes(stored):
    for axes in drawn(stored.view("four", height=4, captions=False, **COLUMN)).axes:
        for line, _, (bars,) in axes.containers:
            inside = axes.bbox.padded(-line.get_markersize() / 2 * axes.figure.dpi / 72)
            assert all(inside.contains(*at) for at in line.get_transform().transform(line.get_xydata()))
            assert all(axes.bbox.contains(*at) for at in bars.get_transform().transform(np.vstack(bars.get_segments())))


@pytest.mark.parametrize(("scenario", "count"), [("four", 4), ("six", 6)])
def test_a_figure_of_a_set_width_stays_on_the_page(stored, scenario, count):
    figure = drawn(stored.view(scenario, width=3.3))
    assert len(figure.axes) == count
    assert figure.get_figheight() <= 8.5
    assert [bool(axes.get_ylabel()) for axes in figure.axes[:2]] == [True, scenario == "six"]


def test_advice_on_size_leaves_out_what_is_done_already(stored):
    with pytest.raises(InputError, match="no room") as refusal:
        drawn(stored.view("four", height=1, captions=False, **COLUMN))
    assert not re.search("captions|metrics", str(refusal.value))


def test_a_test_cohort_is_named_and_counted(stored):
    view = stored.view("outside")
    assert drawn(view).axes[0].get_title() == "own → val"
    assert scenario_tables(view)[0].groups[0].rows == [
        ["own (training)", "12", "39", "21 (<i>no), 18 (=yes)"],
        ["val (test)", "12", "21", "12 (<i>no), 9 (=yes)"],
    ]
    assert "U+" not in latex_file(scenario_tables(view), 4.8, True)


def test_xlabel_is_a_label(stored, tmp_path):
    assert drawn(stored.view("swept", xlabel=r"Penalty $\alpha$")).axes[0].get_xlabel() == r"Penalty $\alpha$"
    with pytest.raises(InputError, match=r"plot\.xlabel: .* never closed"):
        checked(tmp_path, plot={"xlabel": "$n"})


def test_the_table_has_its_own_metrics_and_a_share_is_in_percent(stored, work):
    view = stored.view("swept", {"percent": True})
    headings = [plain(group.heading) for group in scenario_tables(view)[0].groups]
    assert headings == ["right (%)", "Area under the ROC curve"]
    assert words(axes.yaxis.label for axes in drawn(view).axes) == ["Exact risk (%)"]
    with pytest.raises(InputError, match=r"table\.metrics.*risk"):
        work.settings(study(table={"metrics": ["rsik"]})).scenarios  # noqa: B018


def test_a_bold_mean_never_reads_as_a_plain_one(stored, monkeypatch):
    view = stored.view("swept", {"percent": True, "digits": 1, "bold": "best", "spread": "none"})
    for method, mean in zip(view.methods, [0.54, 0.51, *[2] * 6], strict=True):
        view.estimates[0, method, "auc"] = view.row(0, method, "auc")._replace(mean=mean)
    monkeypatch.setattr("pclda.results.ranking.leaders", lambda *_: view.methods[:1])
    assert entries(view)[0]["Area under the ROC curve", "swept"][:2] == ["**0.54**", "0.51"]


@needs_latex
def test_latex_spans_a_swept_method_and_marks_warnings(stored, tmp_path):
    view = stored.view("swept")
    view.estimates[0, "PCLDA", "auc"] = view.row(0, "PCLDA", "auc")._replace(warned=3, failed=1)
    assert "Overfull" not in compiled(scenario_tables(view), tmp_path)
    source = latex_file(scenario_tables(view), 20, True)
    assert source.count("Ridge path") == source.count(r"\multicolumn{3}{c}{Ridge path}") == 1
    assert r"\rlap{$^{\ddagger\dagger}$}" in source
    assert r"$^{\dagger}$3 fits warned." in source


def test_level_lines_differ_in_their_dashes(stored):
    levels = drawn(stored.view("swept")).axes[0].lines[-len(FIVE) :]
    assert len({str(line._unscaled_dash_pattern) for line in levels}) == len(FIVE)


def test_the_page_knows_its_figures_width_and_lists_the_reading_notes(stored):
    save_figure(stored.view("outside", width=5), stored.figures)
    page = render(overview(stored, "outside"), stored.figures)
    assert '<div class="scroll tall"><img style="--inches: 5.0"' in page
    assert "<li>tested on the 21 samples of val</li>" in page
