"""Users' methods tried on one replicate, with no config and no result files."""

import numpy as np

from pclda.cohort.splits.splitter import Cohort
from pclda.cohort.splits.trial import Resampling
from pclda.study.adapters.estimator import estimator_method
from pclda.study.adapters.r import r_method
from pclda.study.contracts import Rows, Variant
from pclda.study.methods.registry import METHODS
from pclda.study.metrics.registry import METRICS
from pclda.study.metrics.scorer import scorer_metric
from pclda.study.plugins.loading import Reference
from pclda.study.replicate import Experiment, run_replicate


def variant(work, text, oracle=False, check=None, **params):
    """Return the variant for a built-in method, an R file, file.py:Name or an import path.

    The method's check is run first. For R that starts one more process, so it needs `check=True`.
    """
    file, _, name = text.rpartition(":")
    if text in METHODS:
        return Variant(text, METHODS[text], METHODS[text].params | params)
    if text.endswith(".R"):
        method = r_method(Reference("fit", work.folder / text), oracle)
    else:
        method = estimator_method(Reference(name, work.folder / file if file else None), oracle)
    if check or not text.endswith(".R"):
        method.check(params)
    return Variant("M", method, params)


def simulated(work, models=None, **model):
    """The source of a cell. Sample sizes may stand among the model's keys."""
    sizes = {key: model.pop(key) for key in ("n_test", "n_holdout", "n_auxiliary") if key in model}
    config = {"models": models or {}, "scenarios": {"s": {"model": model, "methods": ["Majority"], **sizes}}}
    return work.settings(config).scenarios["s"].cells[0].source


def noise(n=40, p=30, classes=2, each=None, seed=0, signal=0.0):
    """A cohort whose column 0 is the row's number, over 1,000. With `each`, column 1 is its group's."""
    rng, groups = np.random.default_rng(seed), np.arange(n) // (each or 1)
    X, y = rng.normal(size=(n, p)), groups % classes
    X[:, 2 : 2 + classes] += signal * np.eye(classes)[y]
    X[:, 0], X[:, 1] = np.arange(n) / 1000, groups / 1000
    return Cohort(Rows(X, y, groups if each else None))


def run(work, variants, data, splitter=None, metrics=(), replicate=1):
    """The outcomes on a simulated source, or on a cohort. A metric is a built-in one or a scorer."""

    def metric(text):
        file, _, name = text.rpartition(":")
        return METRICS.get(text) or scorer_metric(Reference(name, work.folder / file) if file else name, name, "higher")

    source, cohort = (Resampling(splitter, "none"), data) if splitter else (data, None)
    named = {text.rpartition(":")[2]: metric(text) for text in ["test_error", "labelled_rows", *metrics]}
    return run_replicate(Experiment(1, source, tuple(variants), named), replicate, cohort)[0]


def succeed(work, one, *arguments, **named):
    (outcome,) = run(work, [one], *arguments, **named)
    assert outcome.is_success, outcome.failure or outcome.not_applicable
    return outcome


def originals(outcome):
    """The user's fitted object in each fold."""
    return [evaluation.fit.original for evaluation in outcome.evaluations]
