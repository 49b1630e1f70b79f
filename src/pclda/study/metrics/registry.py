"""This module lists the built-in metrics, in the order of their columns in the result files."""

import math
from functools import partial

from pclda.study.contracts import Metric, Need
from pclda.study.metrics import exact, fitted, predictions

_MODEL, _FACTORS = frozenset([Need.MODEL]), frozenset([Need.FACTORS])
_FEATURES = frozenset([Need.FEATURES])
_TRUE_FEATURES = _MODEL | _FEATURES

_share = partial(Metric, bounds=(0, 1))
_size = partial(Metric, unit="plain", bounds=(0, math.inf))
_count = partial(_size, better=None, unit="count", is_whole=True)

METRICS: dict[str, Metric] = {
    "test_error": _share("Misclassification error", of_predictions=predictions.test_error, when="shown"),
    "risk": _share("Exact risk", exact.risk, needs=_MODEL, when="shown"),
    # An excess risk is never negative, but the t interval of its mean is not cut off at 0.
    "excess_risk": _share("Excess risk", exact.excess_risk, needs=_MODEL, when="listed", bounds=(-1, 1)),
    "balanced_risk": _share("Balanced risk", exact.balanced_risk, needs=_FACTORS, when="always"),
    "beta_error": _size("Error of estimating β", exact.beta_error, needs=_FACTORS, when="always"),
    "beta0_error": _size("Error of estimating β₀", exact.beta0_error, needs=_FACTORS, when="always"),
    "train_error": _share("Training error", fitted.train_error, when="listed"),
    "rank": _count("Components chosen", fitted.rank, when="always"),
    "finds_K": _share(
        "Share that finds K", exact.finds_K, better="higher", is_whole=True, needs=_FACTORS, when="always"
    ),
    "labelled_rows": _count("Labelled rows used", fitted.labelled_rows, when="always"),
    "unlabelled_rows": _count("Unlabelled rows used", fitted.unlabelled_rows, when="always"),
    "auc": _share(
        "Area under the ROC curve", of_predictions=predictions.auc, better="higher", unit="plain", is_ranking=True
    ),
    "sensitivity": _share("Sensitivity", of_predictions=predictions.sensitivity, better="higher"),
    "specificity": _share("Specificity", of_predictions=predictions.specificity, better="higher"),
    "balanced_error": _share("Balanced error", of_predictions=predictions.balanced_error),
    "brier": _size("Brier score", of_predictions=predictions.brier, bounds=(0, 2)),
    "selected": _count("Features selected", fitted.selected, needs=_FEATURES),
    "selected_true": _count(
        "Number of true features selected", exact.selected_true, better="higher", needs=_TRUE_FEATURES
    ),
    "selected_false": _count(
        "Number of false features selected", exact.selected_false, better="lower", needs=_TRUE_FEATURES
    ),
    "exact_recovery": _share(
        "Exact recovery", exact.exact_recovery, better="higher", is_whole=True, needs=_TRUE_FEATURES
    ),
    "selection_tpr": _share("True features selected", exact.selection_tpr, better="higher", needs=_TRUE_FEATURES),
    "selection_fpr": _share("Noise features selected", exact.selection_fpr, needs=_TRUE_FEATURES),
    "tuning": Metric("Tuning value chosen", fitted.tuning, better=None, unit="plain"),
    "seconds": _size("CPU seconds to fit", fitted.seconds, is_timing=True),
}
#: These metrics compare the selected features with the true ones, whose number is `n_true_features` in cells.csv.
SELECTION_METRICS = tuple(name for name, metric in METRICS.items() if metric.needs == _TRUE_FEATURES)
