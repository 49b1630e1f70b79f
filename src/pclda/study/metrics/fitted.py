"""These metrics describe the fit itself. They need neither the true model nor the test rows."""

import numpy as np

from pclda.study.clock import cpu_seconds
from pclda.study.coefficients import used_features
from pclda.study.contracts import Evaluation, Fit, NotApplicable


def train_error(evaluation: Evaluation) -> float:
    """Return the share of the training rows that are misclassified."""
    return evaluation.train_error


def labelled_rows(evaluation: Evaluation) -> float:
    """Return the number of training and hold-out rows that the method was given."""
    return evaluation.fit.labelled_rows


def unlabelled_rows(evaluation: Evaluation) -> float:
    """Return the size of the unlabelled sample that the method was given."""
    if evaluation.fit.unlabelled_rows is None:
        raise NotApplicable("the method takes no unlabelled sample")
    return evaluation.fit.unlabelled_rows


def rank(evaluation: Evaluation) -> float:
    """Return the number of components that the method chose."""
    if evaluation.fit.rank is None:
        raise NotApplicable("the method chooses no rank")
    return evaluation.fit.rank


def tuning(evaluation: Evaluation) -> float:
    """Return the value of the tuning parameter that the method chose."""
    if evaluation.fit.tuning is None:
        raise NotApplicable("the method chooses no single tuning value")
    return evaluation.fit.tuning


def selected(evaluation: Evaluation) -> float:
    """Return the number of features that a linear classifier uses."""
    return int(selected_features(evaluation.fit).sum())


def selected_features(fit: Fit) -> np.ndarray:
    """Return a mask of shape (p,) of the features that a linear classifier uses."""
    if fit.rule is None or fit.on_Z:
        raise NotApplicable(fit.why_no_rule)
    return used_features(fit.rule)


def seconds(evaluation: Evaluation) -> float:
    """Return the CPU time of a second fit, which leaves out what is done only once, such as an import."""
    assert evaluation.refit is not None
    is_built_in = evaluation.fit.seconds is None
    if is_built_in:
        evaluation.trial.forget_decompositions()  # Otherwise it would use the work of another method.
    started = cpu_seconds()
    fit = evaluation.refit()
    if fit.includes_compilation:
        fit = evaluation.refit()
    return cpu_seconds() - started if fit.seconds is None else fit.seconds
