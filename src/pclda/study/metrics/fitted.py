"""Metrics of the fit itself, which need neither the model nor the test rows."""

import numpy as np

from pclda.study.clock import cpu_seconds
from pclda.study.contracts import Evaluation, Fit, NotApplicable
from pclda.study.sampling.support import contrasts

#: R compiles a function on its second call, and a fit may import something new each time.
_MOST_REFITS = 3


def train_error(evaluation: Evaluation) -> float:
    return evaluation.train_error


def labelled_rows(evaluation: Evaluation) -> float:
    return evaluation.fit.labelled_rows


def unlabelled_rows(evaluation: Evaluation) -> float:
    if evaluation.fit.unlabelled_rows is None:
        raise NotApplicable("the method takes no unlabelled sample")
    return evaluation.fit.unlabelled_rows


def rank(evaluation: Evaluation) -> float:
    if evaluation.fit.rank is None:
        raise NotApplicable("the method chooses no rank")
    return evaluation.fit.rank


def tuning(evaluation: Evaluation) -> float:
    if evaluation.fit.tuning is None:
        raise NotApplicable("the method chooses no single tuning value")
    return evaluation.fit.tuning


def selected(evaluation: Evaluation) -> float:
    return int(selected_features(evaluation.fit).sum())


def selected_features(fit: Fit) -> np.ndarray:
    """Which features the rule uses. With more than two classes, those whose coefficient differs between classes."""
    if fit.rule is None or fit.on_Z:
        raise NotApplicable(fit.why_no_rule)
    return np.asarray(contrasts(fit.rule).any(axis=0))


def seconds(evaluation: Evaluation) -> float:
    """The CPU time of a fit that does all of its own work, and none of what a process does only once."""
    fit, refit = evaluation.fit, evaluation.refit
    assert refit is not None
    for _ in range(_MOST_REFITS):
        fit = refit() if fit.is_cold else fit
    if fit.seconds is not None:
        return fit.seconds
    evaluation.trial.forget_decompositions()  # the built-in methods share them
    started = cpu_seconds()
    refit()
    return cpu_seconds() - started
