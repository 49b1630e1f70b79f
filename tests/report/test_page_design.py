"""The paragraph on the design is true of its scenario, and compiles."""

import shutil
import subprocess

import pytest
from cohorts import cohort
from pages import VERSIONS, plain
from stored import Stored
from workspace import MODEL

from pclda.report.page.design import design_latex, design_paragraph
from pclda.results.loading import read_csv
from pclda.study.methods.registry import METHODS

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
        "Plain": {"estimator": f"{folder}/m.py:Plain", "params": {"file": f"{folder}/w_1.txt"}, "sweep": {"k": [1, 2]}},
        "Tuned": {"estimator": "m.py:Tuned", "label": r"50% & $\mathbb{R}^p$ #1"},
        "Semi": {"estimator": "m.py:Semi"},
        "Held": {"base": "DSDA", "params": {"cv": "holdout"}},
        "Path": {"base": "PAMR", "sweep": {"threshold": [0.5, 1]}, "params": {"priors": "equal"}},
        "Three": {"base": "PCLDA", "params": {"n_components": 3, "center": False}},
    }
    models = {
        "Few": {"base": "gaussian", "params": {"correlation": "ar1", "size": [1, 0.5]}},
        "Mine": {"generator": "m.py:Own_model", "params": {"gap_1": 2}},
    }
    grid, sizes = MODEL | {"n": [20, 30], "p": [10, 40]}, {"n_holdout": 77, "n_auxiliary": 55}
    scenarios = {
        "grid": {"model": grid, "methods": ["PCLDA", "Bayes"], "draws": "common", "plot": {"metrics": ["risk"]}},
        "unused": sizes | {"model": GAUSSIAN, "methods": ["Plain", "Three", "Path"], "replicates": 8},
        "used": sizes | {"model": GAUSSIAN, "methods": ["Tuned", "Semi", "Held", "Ridge-LOO"], "metrics": ["seconds"]},
        "every": sizes | {"model": MODEL, "methods": list(METHODS), "replicates": 1},
        "union": {
            "model": [GAUSSIAN, GAUSSIAN | {"use": "Few"}, {"use": "Mine", "n": 40}, MODEL | {"classes": 3}],
            "methods": ["Ridge-LOO"],
        },
        "folds": {"datasets": ["scored"], "folds": 4, "methods": ["Ridge-LOO", "Held"], "metrics": ["auc"]},
        "outside": {"datasets": ["t"], "test": "v", "methods": ["Ridge-LOO"], "standardize": "none"},
    }
    datasets = {
        "t": {"table": str(folder / "t.csv"), "label": "kind", "groups": "patient"},
        "v": {"table": "v.csv", "label": "kind"},
        "scored": {"base": "t", "transform": "normal_scores"},
    }
    definitions = {"methods": methods, "models": models, "datasets": datasets}
    return Stored(folder, {"seed": 17, "replicates": 3, "scenarios": scenarios} | definitions), list(scenarios)


def paragraph(stored, scenario):
    return plain(design_paragraph(stored[0].view(scenario), VERSIONS))


def lacking(text, *phrases):
    return [phrase for phrase in phrases if phrase not in text]


def test_a_grid_with_its_replicates_seed_and_versions(stored):
    text, summary = paragraph(stored, "grid"), read_csv(stored[0].results / "grid" / "summary.csv")
    assert not lacking(
        text,
        *(
            "n = 20 or 30 training samples",
            "p = 10 or 40 features",
            "K = 2",
            "η = 8",
            "crossed, which gives 4 settings",
        ),
        *(
            "the true number of components",
            "Bayes serves only as a yardstick",
            "Each of the 4 settings was simulated 3 times",
        ),
        *("common random numbers", "No fit failed.", "seed was 17", "pclda 0.3.0 with Python 3.11.7 and NumPy 2.3.1."),
    )
    stated = float(text.partition("standard error of a mean was ")[2].partition(" for the exact risk")[0])
    assert stated == float(f"{summary.query('metric == @name', local_dict={'name': 'risk'})['mcse'].max():.2g}")
    assert not any(words in text for words in ("test sample", "degrees of freedom", "Abacus", "matplotlib"))


def test_further_samples_are_told_only_of_the_methods_that_had_them(stored):
    unused, used = paragraph(stored, "unused"), paragraph(stored, "used")
    assert not any(words in unused for words in ("77", "55", "hold-out", "unlabelled", "common random", "ρ"))
    assert not lacking(
        used,
        "#1 and Held also had an independent hold-out sample of 77 labelled rows.",
        ". Semi also had an independent sample of 55 unlabelled rows.",
        *("penalty chosen by validation on a hold-out sample", "200 independent test samples", "taken on Abacus_9"),
    )
    assert not lacking(paragraph(stored, "every"), ". GLS-Plugin and GLS-ERM also had", ". PCLDA-split also had")


def test_parameters_and_failures(stored):
    failed = read_csv(stored[0].results / "unused" / "failures.csv")["count"].sum()
    assert not lacking(
        paragraph(stored, "unused"),
        *(
            "the classifier Plain from m.py with file = w_1.txt and k = 1 or 2",
            "with 3 components; it has center = false",
        ),
        *("threshold fixed at 0.5 or 1; it has priors = equal", f"We left out {failed} of the 16 fits of Plain"),
    )


def test_one_replicate_has_no_monte_carlo_error(stored):
    assert "simulated once" in paragraph(stored, "every")
    assert "Monte Carlo" not in paragraph(stored, "every")


def test_each_model_of_a_union_has_its_own_values(stored):
    assert not lacking(
        paragraph(stored, "union"),
        *("no correlation", "10 non-zero entries", "“Few” had correlations", "ρ = 0.5", "(1, 0.5) followed by"),
        *("m.py:Own_model. For “Mine” we took n = 40 training samples and gap_1 = 2.", "three equally likely classes"),
    )


def test_real_data(stored):
    assert not lacking(
        paragraph(stored, "folds"),
        *("scored (40 features, 24 “ill” and 24 “well” samples, positive class “well”)", "normal scores"),
        *(
            "the same patient were kept on one side",
            "4 stratified folds",
            "3 times",
            "within folds",
            "held out of the fit",
        ),
    )
    outside = paragraph(stored, "outside")
    assert not lacking(outside, "fitted once", "tested on v (10 “ill” and 10 “well” samples)", "not standardized")
    assert "standard error" not in outside


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_with_no_package_and_has_no_path(stored, tmp_path):
    results, names = stored
    for name in names:
        source = design_latex(results.view(name), VERSIONS)
        assert "/" not in source
        assert "U+" not in source
        (tmp_path / f"{name}.tex").write_text(source, encoding="ascii")
    inputs = "".join(rf"\input{{{name}}}" for name in names)
    command = ["pdflatex", "-halt-on-error", rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Overfull" not in done.stdout
