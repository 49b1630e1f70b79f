"""Any scenario gets a figure that shows its numbers, at the size that was asked for."""

import re
from itertools import combinations

import numpy as np
import pytest
from drawing import COLUMN, caption, drawn, rows, words
from matplotlib.text import Text
from PIL import Image
from stored import Stored
from workspace import MODEL

from pclda.errors import InputError
from pclda.report.appearance import appearances
from pclda.report.figures.figure import save_figure
from pclda.report.figures.style import styled
from pclda.study.contracts import Method, Variant
from pclda.study.methods.registry import METHODS
from pclda.study.scenario import Competitor

REGIMES = [f"a regime with a rather long name, number {i}" for i in range(7)]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    two = ["PCLDA", "GLS-Plugin"]
    slide = {"n": 100, "p": [300, 600], "K": 5, "eta": 8, "sigma_A": 0.3}
    gaussian = {"use": "gaussian", "n": 30, "p": 20}
    scenarios = {
        "none": {"model": MODEL, "methods": two},
        "one": {"model": MODEL | {"eta": [8, 2, 4]}, "methods": [*two, "PCLDA-Khat"]},
        "two": {"model": MODEL | {"n": [20, 30], "p": [10, 40, 400]}, "methods": two},
        "rate": {"model": MODEL | {"n": [20, 40, 80], "p": 1e9}, "methods": two, "sampler": "reduced"},
        "tuned": {"model": MODEL | {"eta": [2, 8]}, "methods": ["Ridge", "PCLDA"]},
        "union": {"model": [gaussian | {"nonzero": [2, 5]}, MODEL], "methods": ["Ridge-LOO"]},
        "growing": {"model": [MODEL, MODEL | {"n": 60, "p": 80}], "methods": ["PCLDA"]},
        "regimes": {"model": {"use": REGIMES, "n": 30}, "methods": ["Ridge", "PCLDA-Khat", "GLS-LOO", "Bayes"]},
        "slide": {"model": slide, "methods": ["GLS-Plugin"], "sampler": "reduced", "published": "gls_table"},
    }
    scenarios["swept"] = {"model": MODEL, "methods": ["Ridge", *two, "PCLDA-Khat", "Ridge-LOO", "Bayes"]}
    scenarios["small_p"] = {"model": MODEL | {"n": [30, 60], "p": 10}, "methods": two, "plot": {"x": "n", "rates": {}}}
    for name in ("one", "two", "tuned"):
        scenarios[name]["plot"] = {"metrics": ["test_error", "risk"]}
    scenarios["rate"]["plot"] = {"x": "n", "rates": {"low": 30}}
    ridge = {"base": "Ridge-LOO", "sweep": {"alpha": [100, 1, 10]}, "label": r"$\ell_2$", "color": "k", "marker": "s"}
    models = {name: {"base": "gaussian", "params": {"p": 20, "nonzero": i + 1}} for i, name in enumerate(REGIMES)}
    config = {"replicates": 4, "methods": {"Ridge": ridge}, "models": models, "scenarios": scenarios}
    return Stored(tmp_path_factory.mktemp("figures"), config)


def test_a_sweep_shows_the_means_and_their_bars_in_the_tables_unit(stored):
    expected = rows(stored, "one", "method == 'PCLDA' and metric == 'risk'").sort_values("eta")
    for factor, table, label in (1, None, "Exact risk"), (100, {"percent": True}, "Exact risk (%)"):
        axes = drawn(stored.view("one", table)).axes[1]
        line, _, (bars,) = axes.containers[0]
        assert line.get_xydata() == pytest.approx(expected[["eta", "mean"]].to_numpy() * [1, factor])
        assert [np.ptp(bar[:, 1]) for bar in bars.get_segments()] == pytest.approx(list(4 * factor * expected["mcse"]))
        assert axes.get_ylabel() == label
    assert words(axes.child_axes[0].get_xticklabels()) == ["2.0", "4.0", "8.0"]
    # PCLDA and PCLDA-Khat all but coincide here, so their bars must stand apart on the page.
    places = [bars.get_transform().transform((4, 0))[0] for _, _, (bars,) in axes.containers]
    assert min(np.diff(places)) > 2


def test_grids_become_axes_and_panels(stored):
    assert words(drawn(stored.view("none")).axes[0].get_yticklabels()) == ["PCLDA", "GLS-Plugin"]
    panels = drawn(stored.view("two")).axes[::2]
    assert [(a.get_title(), a.get_xlabel(), a.get_xscale()) for a in panels] == [
        ("n = 20", "", "log"),
        ("n = 30", "Dimension p", "log"),
    ]
    chosen = drawn(stored.view("two", x="n", xscale="log", yscale="log", title="Mine"))
    assert [(a.get_title(), a.get_xscale(), a.get_yscale()) for a in chosen.axes[::2]] == [
        (f"p = {p}", "log", "log") for p in (10, 40, 400)
    ]
    assert chosen.texts[0].get_text() == "Mine"


def test_unions_of_grids_lose_no_cell(stored):
    expected = sorted(rows(stored, "union", "metric == 'risk'")["mean"])
    for x in (None, "nonzero", "model"):
        panels = drawn(stored.view("union", x=x)).axes
        shown = [a.containers[0][0].get_ydata() for a in panels if a.get_ylabel() == "Exact risk"]
        shown += [a.containers[0][0].get_xdata() for a in panels if a.get_xlabel() == "Exact risk"]
        assert sorted(np.concatenate(shown)) == expected
    axes = drawn(stored.view("growing", x="n")).axes[0]
    assert list(axes.containers[0][0].get_xdata()) == [30, 60]
    assert "with p" in axes.get_xlabel()


def test_a_swept_parameter_is_the_axis_or_several_lines(stored):
    figure = drawn(stored.view("tuned", x="alpha"))
    axes, expected = figure.axes[3], rows(stored, "tuned", "eta == 8 and metric == 'risk'")
    line, ridge = axes.containers[0][0], expected.query("method == 'Ridge'").sort_values("alpha")
    assert line.get_xydata().tolist() == ridge[["alpha", "mean"]].to_numpy().tolist()
    assert (line.get_color(), line.get_marker()) == ((0, 0, 0), "s")
    assert list(axes.lines[-1].get_ydata()) == 2 * expected.query("method == 'PCLDA'")["mean"].tolist()
    assert words(figure.legends[0].texts) == [r"$\ell_2$", "PCLDA"]
    legend = drawn(stored.view("tuned")).legends[0]
    assert words(legend.texts) == [*(rf"$\ell_2$, alpha = {alpha}" for alpha in (100, 1, 10)), "PCLDA"]
    assert len({(handle.get_color(), handle.get_marker()) for handle in legend.legend_handles}) == 4


def test_boxes_span_the_quartiles_of_the_replicates(stored):
    boxes = drawn(stored.view("one", {"percent": True}, kind="box")).axes[1].patches[:3]
    replicates = rows(stored, "one", "method == 'PCLDA'", "replicates")
    quartiles = 100 * replicates.groupby("eta")["risk"].quantile([0.25, 0.75]).to_numpy()
    assert np.ravel([box.get_path().get_extents().intervaly for box in boxes]) == pytest.approx(quartiles)


def test_gaps_are_distances_from_the_best_method_that_is_no_oracle(stored):
    (axes,) = drawn(stored.view("regimes", kind="gap")).axes
    risks = rows(stored, "regimes", "metric == 'risk' and method != 'Bayes'")
    means = 100 * risks["mean"].to_numpy().reshape(7, 5)
    gaps = means - means.min(axis=1, keepdims=True)
    assert words(axes.texts) == [f"{gap:.1f}" for gap in np.vstack([gaps, gaps.max(axis=0), gaps.mean(axis=0)]).flat]
    assert words(axes.get_yticklabels()) == [*REGIMES, "Worst", "Mean"]


def test_published_values_stand_beside_ours(stored):
    figure = drawn(stored.view("slide"))
    assert list(figure.axes[0].containers[1][0].get_ydata()) == [0.256, 0.198]
    assert words(figure.legends[0].texts) == ["GLS-Plugin", "Published"]


def test_a_rate_is_fitted_in_its_window(stored):
    view = stored.view("rate")
    means = rows(stored, "rate", "method == 'PCLDA' and metric == 'excess_risk'")["mean"].tolist()
    slope, fit = np.log2(means[2] / means[1]), view.slopes[0]
    assert (fit.slope, fit.term, fit.term_slope) == (pytest.approx(slope), "K/n", -1)
    assert f"slope {slope:.2f}".replace("-", "−") in drawn(view).axes[0].get_legend().texts[0].get_text()


@pytest.mark.parametrize(
    ("scenario", "kind"), [("one", "mean"), ("tuned", "box"), ("regimes", "mean"), ("regimes", "gap"), ("rate", "mean")]
)
def test_at_column_width_no_text_is_cut_off_or_covered(stored, scenario, kind):
    view = stored.view(scenario, kind=kind, **COLUMN)
    figure = drawn(view)
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    for axes in figure.axes:
        texts += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts]
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            marks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
            texts += [label for place, label in marks if low <= place <= high]
    with styled(view.plot):
        figure.draw_without_rendering()
        boxes = {text: text.get_window_extent().padded(-1) for text in texts if text.get_text()}
    assert [text for text, box in boxes.items() if not all(figure.bbox.contains(*c) for c in box.corners())] == []
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []
    assert min(text.get_fontsize() for text in boxes) > 6.5


def test_files_have_the_asked_size_and_the_same_bytes_whatever_the_style(stored, tmp_path):
    style = tmp_path / "journal.mplstyle"
    style.write_text("font.family: serif\nsavefig.bbox: tight\naxes.labelsize: 14\nfigure.figsize: 9, 9\n")
    view = stored.view("one", height=2.1, captions=False, formats=["svg"], style=str(style), **COLUMN)
    first, second = (
        [file.read_bytes() for file in save_figure(view, tmp_path / name, ["png", "pdf", "svg"])] for name in "ab"
    )
    assert first == second
    assert Image.open(tmp_path / "a/one.png").size == (990, 630)
    _, pdf, svg = first
    assert re.search(rb"/MediaBox \[ 0 0 237.6 151.2 \]", pdf)
    assert b"DejaVuSerif" in pdf
    assert b"/Type3" not in pdf
    assert b'width="237.6pt" height="151.2pt"' in svg
    figure = drawn(view)
    assert figure.texts == []
    assert {text.get_fontsize() for text in figure.findobj(Text) if text.get_text()} == {8}


def test_a_size_with_no_room_is_refused(stored):
    with pytest.raises(InputError, match=r"scenarios.two.plot: 3.3 by 1 inches"):
        drawn(stored.view("two", height=1, **COLUMN))


def test_each_method_has_an_appearance_of_its_own():
    built_in = [Competitor(Variant(name, method, {}), name, {}) for name, method in METHODS.items()]
    plain = Method(METHODS["PCLDA"].fit)
    everyone = built_in + [Competitor(Variant(f"m{i}", plain, {}), f"m{i}", {}, own_number=i) for i in range(7)]
    found = appearances(everyone)
    assert len({one.color for one in found[: len(built_in)]}) == len(built_in)
    assert len({(one.marker, one.dashes, one.is_shaded) for one in found}) == len(everyone)
    assert [appearances([competitor])[0] for competitor in everyone] == found


def test_by_default_a_figure_has_one_metric_and_no_title_and_fits_a_page(stored):
    figure = drawn(stored.view("union"))
    assert len(figure.texts) == 1
    assert "Misclassification error" not in words(
        label for a in figure.axes for label in (a.xaxis.label, a.yaxis.label)
    )
    assert drawn(stored.view("two", x="n")).get_figwidth() == 6.5


def test_a_bound_is_drawn_only_where_its_theorem_applies(stored):
    report = stored.view("small_p")
    pclda, gls = report.slopes
    assert (pclda.term is None, pclda.note, gls.term) == (False, "", None)
    figure = drawn(report)
    assert [len(axes.get_legend().texts) for axes in figure.axes] == [2, 1]
    assert "No bound for GLS-Plugin: the theorem for GLS needs p far above n" in caption(figure)


def test_the_caption_counts_the_means_that_an_axis_leaves_out(stored):
    report = stored.view("one", yscale="log")
    assert "leave" not in caption(drawn(report))
    for cell, mean in enumerate([-0.03, -0.01, 0]):
        report.estimates[cell, "PCLDA", "risk"] = report.row(cell, "PCLDA", "risk")._replace(mean=mean)
    assert "The logarithmic axis leaves out 2 negative means and 1 mean of zero." in caption(drawn(report))
    means = rows(stored, "one", "metric in ['risk', 'test_error']")["mean"]
    figure = drawn(stored.view("one", ylim=[None, 0.2]))
    assert [axes.get_ylim()[1] for axes in figure.axes] == [0.2, 0.2]
    assert f"The limits of the axis leave out {(means > 0.2).sum()} means." in caption(figure)


def test_xlabel_is_a_label_and_straight_lines_differ_in_their_dashes(stored):
    (axes,) = drawn(stored.view("swept", xlabel=r"Penalty $\alpha$")).axes
    assert axes.get_xlabel() == r"Penalty $\alpha$"
    assert len({str(line._unscaled_dash_pattern) for line in axes.lines[-5:]}) == 5
