"""Metrics of the fit itself, which need neither the model nor the test rows."""

import time

import numpy as np

from pclda.contracts import Examined, Fit, NotApplicable


def train_error(examined: Examined) -> float:
    return examined.train_error


def labelled_rows(examined: Examined) -> float:
    return examined.fit.labelled_rows


def rank(examined: Examined) -> float:
    if examined.fit.rank is None:
        raise NotApplicable("the method chooses no rank")
    return examined.fit.rank


def tuning(examined: Examined) -> float:
    if examined.fit.tuning is None:
        raise NotApplicable("the method chooses no single tuning value")
    return examined.fit.tuning


def selected(examined: Examined) -> float:
    return int(selected_features(examined.fit).sum())


def selected_features(fit: Fit) -> np.ndarray:
    """Which features the rule uses. With more than two classes, those whose coefficient differs between classes."""
    if fit.rule is None or fit.on_Z:
        raise NotApplicable("the method is no linear rule in X")
    coef = fit.rule.coef
    return np.asarray(coef != 0 if coef.ndim == 1 else np.ptp(coef, axis=0) > 0)


def seconds(examined: Examined) -> float:
    """The built-in methods share their work, so each is fitted once more by itself for the clock."""
    if examined.fit.seconds is not None:
        return examined.fit.seconds
    assert examined.refit is not None
    examined.trial.forget_decompositions()
    started = time.perf_counter()
    examined.refit()
    return time.perf_counter() - started
