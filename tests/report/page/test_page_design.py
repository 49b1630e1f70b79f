"""The design is true of its scenario, and its LaTeX compiles."""

import shutil
import subprocess

import pytest
from cohorts import cohort
from pages import VERSIONS, plain, words
from stored import Stored
from workspace import MODEL

from pclda.report.page.design import design_html, design_latex
from pclda.report.text import from_label
from pclda.results.loading import read_csv
from pclda.study.methods.registry import METHODS
from pclda.study.sampling.registry import MODELS

CODE = """
import numpy as np
class Plain:
    def __init__(self, file=None, k=1):
        pass
    def fit(self, X, y):
        if X[0, 0] > 0.5:
            raise RuntimeError("no")
        return self
    def predict(self, X):
        return np.zeros(len(X), int)
class Tuned(Plain):
    def fit(self, X, y, X_holdout=None, y_holdout=None):
        return self
class Semi(Plain):
    def fit(self, X, y, X_unlabeled=None):
        return self
class Own_model:
    def __init__(self, gap_1, random_state):
        self.gap = gap_1
    def sample(self, n, random_state):
        y = np.arange(n) % 2
        return random_state.normal(size=(n, 3)) + self.gap * y[:, None], y
"""
GAUSSIAN = {"use": "gaussian", "n": 30, "p": 20}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("design")
    (folder / "m.py").write_text(CODE)
    cohort(24, each=2).to_csv(folder / "t.csv", index=False)
    cohort(20, seed=1).drop(columns="patient").to_csv(folder / "v.csv", index=False)
    methods = {
        "Plain": {"estimator": f"{folder}/m.py:Plain", "params": {"file": f"{folder}/w_1.txt"}, "sweep": {"k": [1, 2]}}
        | {"description": r"a guess & no more, with $\lambda = 0$."},
        "Scaled": {"base": "Ridge-LOO", "params": {"alpha": "=0.5 * p"}},
        "Tuned": {"estimator": "m.py:Tuned", "label": r"50% & $\mathbb{R}^p$ #1"},
        "Semi": {"estimator": "m.py:Semi"},
        "Held": {"base": "DSDA", "params": {"cv": "holdout"}},
        "Path": {"base": "PAMR", "sweep": {"threshold": [0.5, 1]}, "params": {"priors": "equal"}},
        "Three": {"base": "PCLDA", "params": {"n_components": 3, "center": False}},
    }
    models = {
        "Few": {"base": "gaussian", "params": {"correlation": "ar1", "size": [1, 0.5]}},
        "Mine": {"generator": "m.py:Own_model", "params": {"gap_1": 2}, "description": "two shifted clouds"},
    }
    grid, sizes = MODEL | {"n": [20, 30], "p": [10, 40]}, {"n_holdout": 77, "n_auxiliary": 55}
    tied = MODEL | {"n": [20, 30], "gamma": [1, 2], "p": "=gamma * n"}
    scenarios = {
        "grid": {"model": grid, "methods": ["PCLDA", "Bayes"], "draws": "common", "plot": {"metrics": ["risk"]}},
        "unused": sizes | {"model": GAUSSIAN, "methods": ["Plain", "Three", "Path"], "replicates": 8},
        "used": sizes | {"model": GAUSSIAN, "methods": ["Tuned", "Semi", "Held", "Ridge-LOO"], "metrics": ["seconds"]},
        "every": sizes | {"model": MODEL, "methods": list(METHODS), "replicates": 1},
        "union": {
            "model": [GAUSSIAN, GAUSSIAN | {"use": "Few"}, {"use": "Mine", "n": 40}, MODEL | {"classes": 3}],
            "methods": ["Ridge-LOO"],
        },
        "tied": {"model": tied, "methods": ["Scaled", "GLS-Plugin"], "n_holdout": "=2 * n", "replicates": 1},
        "splits": {"datasets": ["v"], "train_share": [0.5, 0.7], "methods": ["Majority"], "standardize": "all"},
        "folds": {"datasets": ["scored"], "folds": 4, "methods": ["Ridge-LOO", "Held"], "metrics": ["auc"]},
        "outside": {"datasets": ["t"], "test": "v", "methods": ["Ridge-LOO"], "standardize": "none"},
    }
    datasets = {
        "t": {"table": str(folder / "t.csv"), "label": "kind", "groups": "patient"},
        "v": {"table": "v.csv", "label": "kind"},
        "scored": {"base": "t", "transform": "normal_scores"},
    }
    definitions = {"methods": methods, "models": models, "datasets": datasets, "labels": {"gamma": r"$\gamma$"}}
    return Stored(folder, {"seed": 17, "replicates": 3, "scenarios": scenarios} | definitions), list(scenarios)


def section(stored, scenario):
    return stored[0].view(scenario).section()


def paragraph(stored, scenario):
    return words(" ".join(design_html(section(stored, scenario), VERSIONS)))


def lacking(text, *phrases):
    return [phrase for phrase in phrases if phrase not in text]


def test_a_grid_with_its_replicates_seed_and_versions(stored):
    text, summary = paragraph(stored, "grid"), read_csv(stored[0].results / "grid" / "summary.csv")
    assert not lacking(
        text,
        *("We took n = 20 or 30, p = 10 or 40, K = 2, η = 8", "which gives 4 settings", "whose number is the true K"),
        *("It is an oracle", "Each setting had 3 replicates", "common random numbers", "No fit failed."),
        *("seed was 17", "pclda 0.3.0 with Python 3.11.7 and NumPy 2.3.1."),
    )
    stated = float(text.partition("standard error of its means is ")[2].partition(". ")[0])
    assert stated == float(f"{summary['mcse'][summary['metric'] == 'risk'].max():.2g}")
    assert not any(phrase in text for phrase in ("test sample", "df =", "Abacus", "matplotlib", "simplex"))


def test_further_samples_are_stated_only_for_the_methods_that_had_them(stored):
    unused, used = paragraph(stored, "unused"), paragraph(stored, "used")
    assert not any(phrase in unused for phrase in ("77", "55", "hold-out", "unlabelled", "common random", "ρ"))
    assert not lacking(
        used,
        "m.py:Tuned. Its independent hold-out sample had 77 labelled rows.",
        "m.py:Semi. Its independent unlabelled sample had 55 rows.",
        *("Held is DSDA with cv = holdout.", "200 independent test samples", "taken on Abacus_9"),
    )
    assert [used.count(" 77 "), used.count(" 55 ")] == [2, 1]  # A measured time may have the same digits.


def test_parameters_descriptions_and_failures(stored):
    failed = read_csv(stored[0].results / "unused" / "failures.csv")["count"].sum()
    assert not lacking(
        paragraph(stored, "unused"),
        "Plain: a guess & no more, with λ=0. It is fitted by the code m.py:Plain, with file = w_1.txt and k = 1 or 2.",
        "Three is PCLDA with n_components = 3 and center = false. With its default parameters, PCLDA is linear",
        *("threshold = 0.5 or 1 and priors = equal", f"Plain failed in {failed} of its 16 replicates"),
    )


def test_every_built_in_method_and_model_has_a_description(stored):
    text = paragraph(stored, "every")
    assert all(part.description for part in [*METHODS.values(), *MODELS.values()])
    assert not lacking(text, *(f"{name} is {plain(from_label(m.description))}." for name, m in METHODS.items()))
    assert "had 1 replicate," in text
    assert "Monte Carlo" not in text


def test_each_model_of_a_union_has_its_own_values(stored):
    assert not lacking(
        paragraph(stored, "union"),
        *("correlation = identity", "nonzero = 10", "For Few, we took", "ρ = 0.5", "size = (1, 0.5)", "(ar1)"),
        *("m.py:Own_model. For Mine (two shifted clouds), we took n = 40 and gap_1 = 2.", "3 classes", "simplex"),
    )


def test_formulas_are_stated_as_formulas(stored):
    assert not lacking(
        paragraph(stored, "tied"),
        *("n = 20 or 30, p = γ × n, K = 2", "γ = 1 or 2", "which gives 4 settings", "alpha = 0.5 × p"),
        "hold-out sample had 2 × n labelled rows",
    )


def test_real_data(stored):
    assert not lacking(
        paragraph(stored, "folds"),
        *("scored has 40 features, and 24 samples of “ill” and 24 of “well”. Its positive class is “well”.",),
        *("normal scores", "the same patient were kept on one side", "3 cross-validations with 4 stratified folds"),
        *("within each fold", "a part of the training samples", "only the effect of splitting"),
    )
    assert not lacking(
        paragraph(stored, "splits"), "3 random splits, with 50% or 70% of each", "before they were split"
    )
    outside = paragraph(stored, "outside")
    assert not lacking(outside, "fitted once", "tested on v, which has 10 samples of “ill” and 10", "not standardized")
    assert "standard error" not in outside


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_with_no_package_and_has_no_path(stored, tmp_path):
    names = stored[1]
    for name in names:
        source = design_latex(section(stored, name), VERSIONS)
        assert "/" not in source
        assert "U+" not in source
        (tmp_path / f"{name}.tex").write_text(source, encoding="ascii")
    inputs = "".join(rf"\input{{{name}}}" for name in names)
    command = ["pdflatex", "-halt-on-error", rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Overfull" not in done.stdout
