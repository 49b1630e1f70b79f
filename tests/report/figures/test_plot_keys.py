"""Whatever would stop a figure is refused before the run, with its line in the config."""

import subprocess
import sys

import pytest
from workspace import study

from pclda.errors import InputError
from pclda.report.figures.plot_keys import check_drawn_label, check_plot

MAP = {"kind": "heatmap", "x": "p", "y": "eta"}


def check(work, plot=None, method=None, **top):
    own = {"Mine": {"base": "PCLDA"} | (method or {}), "Path": {"base": "Ridge-LOO", "sweep": {"alpha": [1, 10]}}}
    model = {"p": [10, 20], "eta": list(range(1, 14)), "n": "=2 * p", "covariance": ["identity", "correlated"]}
    config = study(["Mine", "Path"], model, own, plot=plot or {}) | {"curves": {"Flat": {"formula": "=0.1"}}} | top
    loaded = work.settings(config)
    check_plot(loaded.scenarios["s"], loaded.file)


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        ({"rows": "etta"}, "rows: 'etta' is not swept.*eta"),
        ({"columns": "alpha"}, "columns: 'alpha' is a method's parameter"),
        ({"x": "p", "columns": "p"}, "columns: 'p' is `x` already"),
        ({"x": "n", "lines": "p"}, "lines: 'p' is on the x axis already"),
        ({"rows": "p", "columns": "p"}, "columns: 'p' is `rows` already"),
        ({"columns": "eta"}, "columns: 'eta' has 13 values"),
        ({"lines": "eta"}, "lines: 'eta' has 13 values"),
        ({"lines": "n"}, "lines: 'n' follows from p"),
        ({"kind": "gap", "rows": "p"}, "rows: `kind: gap` has no use"),
        ({"kind": "nested_loop", "x": "alpha"}, "x: .* innermost"),
        ({"kind": "nested_loop", "xscale": "log"}, "xscale: `kind: nested_loop` has no use"),
        ({"versus": "Mine"}, "versus: .* add `kind: heatmap`"),
        ({"kind": "heatmap", "x": "p"}, "kind: a heat map needs both"),
        (MAP | {"y": "K"}, "y: 'K' is not swept"),
        (MAP | {"y": "p"}, "y: 'p' is `x` already"),
        (MAP | {"versus": "Mime"}, "versus: .*Mine"),
        (MAP | {"versus": "Path"}, "versus: Path has several values of 'alpha'"),
        (MAP | {"y": "covariance", "curves": ["Flat"]}, "curves: contour lines need numbers"),
        (MAP | {"versus": "Mine", "ylim": [0, 1]}, "ylim: a scale of differences is centred"),
        ({"ylim": [1, 0]}, "ylim: the first end"),
        ({"ylim": [1]}, "ylim: give the lower and the upper end"),
        ({"ylim": [0, 1], "yscale": "log"}, "ylim: .* above 0"),
        ({"curves": ["Flat"], "metrics": ["test_error"]}, "curves: Flat is a curve of risk, which the figure does not"),
        ({"xlabel": "$n"}, "xlabel: .* never closed"),
    ],
)
def test_a_wrong_key_of_the_plot_is_refused(work, plot, message):
    with pytest.raises(InputError, match=rf"study.yaml, line \d+: scenarios.s.plot.{message}"):
        check(work, plot)


def test_keys_that_go_together_are_accepted(work):
    for plot in (MAP | {"y": "alpha", "versus": "Path"}, {"x": "n", "lines": "alpha"}, {"kind": "nested_loop"}):
        assert check(work, plot) is None


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        ({"kind": "gap"}, "kind: `gap` compares methods"),
        ({"kind": "nested_loop", "rows": "p"}, "kind: `nested_loop` needs a swept key"),
        ({"kind": "heatmap"}, "kind: a heat map needs two swept keys"),
        ({"lines": "p"}, "lines: no swept key is left"),
    ],
)
def test_a_figure_that_needs_more_keys_or_methods_is_refused(work, plot, message):
    loaded = work.settings(study(model={"p": [10, 20]}, plot=plot))
    with pytest.raises(InputError, match=message):
        check_plot(loaded.scenarios["s"], loaded.file)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"method": {"color": "blak"}}, "methods.Mine.color: 'blak' is not a colour"),
        ({"method": {"marker": "square"}}, "methods.Mine.marker: 'square' is not a marker"),
        ({"method": {"label": r"$\elll$"}}, "methods.Mine.label: Matplotlib cannot read .*Unknown symbol"),
        ({"method": {"label": "$\beta$"}}, "methods.Mine.label: .* single quotes"),
        ({"labels": {"p": r"$\boldsymbol{\beta_0}$"}}, "labels.p: .* in bold"),
        ({"labels": {"p": r"$\boldsymbol{\hat{\beta}}$"}}, "labels.p: .* in bold"),
        ({"plot": {"curves": ["C"]}, "curves": {"C": {"formula": "=1", "label": "US$"}}}, "curves.C.label: .* closed"),
    ],
)
def test_what_matplotlib_cannot_draw_is_refused(work, keys, message):
    with pytest.raises(InputError, match=rf"study.yaml, line \d+: {message}"):
        check(work, **keys)


def test_the_mathematics_of_a_theory_paper_is_accepted():
    assert check_drawn_label(r"$\arg\max_k \widebar{X}_k^\top \hat{\boldsymbol{\beta}}_0$ in \$") is None


@pytest.mark.parametrize(
    ("line", "message"),
    [("font.sise: 8", "Bad key font.sise"), ("font.size: big", "Bad value"), ("text.usetex: True", "text.usetex")],
)
def test_a_wrong_style_file_is_refused(work, line, message):
    work.write("my.mplstyle", line)
    with pytest.raises(InputError, match=rf"line \d+: scenarios.s.plot.style: {message}"):
        check(work, {"style": "my.mplstyle"})


@pytest.mark.workflow
def test_a_wrong_colour_stops_a_run_before_any_replicate(work):
    output = work.run(study(["Mine"], own={"Mine": {"base": "PCLDA", "color": "blak"}}), fails=True)
    assert "methods.Mine.color" in output
    assert not list(work.folder.rglob("*.npz"))
    assert "methods.Mine.color" in work.pclda("check", "study.yaml", fails=True)


def test_neither_the_checks_nor_the_page_import_matplotlib():
    program = (
        "import sys, pclda.report.figures.plot_keys; assert 'pandas' not in sys.modules;"
        "import pclda.report.page.html; assert 'matplotlib' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
