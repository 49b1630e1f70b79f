"""This module turns a scorer into a metric. It is one of scikit-learn's, or a user's `f(estimator, X, y)`."""

import inspect
import math
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pclda.errors import WrongKey, reason_for, suggest
from pclda.study.contracts import Metric, Need, NotApplicable, OfRows, Predictions
from pclda.study.plugins.loading import Reference
from pclda.study.seeds import seed_global_generators

#: The reason for an empty value starts with these words if the scorer raised an error.
SCORER_FAILED = "the scorer failed"
#: The range of scikit-learn's scorers, by the start of their names. The first match counts.
_BOUNDS = {
    ("neg_brier_score",): (-2, 0),
    ("neg_",): (-math.inf, 0),
    ("matthews_corrcoef",): (-1, 1),
    ("accuracy", "balanced_accuracy", "top_k", "average_precision", "roc_auc"): (0, 1),
    ("f1", "precision", "recall", "jaccard"): (0, 1),
}
_HIGHER_IS_BETTER = "{} is better when higher, since scikit-learn negates a loss: remove `better: lower`"


def scorer_metric(scorer: Reference | str, label: str, better: Any) -> Metric:
    """Return the metric for a user's scorer, or for the name of one of scikit-learn's."""
    ranges = (bounds for starts, bounds in _BOUNDS.items() if isinstance(scorer, str) and scorer.startswith(starts))
    if isinstance(scorer, str) and better == "lower":
        raise WrongKey("better", _HIGHER_IS_BETTER.format(scorer))
    return Metric(
        label,
        of_predictions=Scorer(scorer),
        better=better,
        unit="plain",
        needs=frozenset([Need.FEATURES]),
        bounds=next(ranges, (-math.inf, math.inf)),
        check=partial(Scorer(scorer).check, better),
        environment=scorer.environment if isinstance(scorer, Reference) else None,
        reset=scorer.unload if isinstance(scorer, Reference) else None,
    )


@dataclass(frozen=True)
class Scorer:
    """This wraps a scorer as a function of a fit's predictions."""

    source: Reference | str

    def __call__(self, predictions: Predictions) -> float:
        return self.apply(ScoredClassifier(predictions))

    def check(self, better: str) -> None:
        """Raise an error if the scorer cannot be loaded, has the wrong parameters, or contradicts `better`."""
        if isinstance(self.source, Reference):
            self.source.check_import()
        function = self._load()
        if better == "lower" and re.match(r"make_scorer\(.*greater_is_better=False", repr(function)):
            raise WrongKey("better", _HIGHER_IS_BETTER.format("a scorer made with greater_is_better=False"))
        extras = {"model": None} if _model_parameter(function) else {}
        try:
            inspect.signature(function).bind("estimator", "X", "y", **extras)
        except TypeError:
            raise TypeError("a scorer is a function f(estimator, X, y), or f(estimator, X, y, model)") from None

    def apply(self, estimator: "ScoredClassifier") -> float:
        """Return the scorer's value. If it fails, raise NotApplicable, so that the method keeps its other metrics."""
        evaluation = estimator._predictions.evaluation
        evaluation.compute_outputs()  # This comes first, since the scorer changes the global generators.
        function = self._load()
        trial, model_parameter = evaluation.trial, _model_parameter(function)
        if model_parameter and trial.model is None and model_parameter.default is not None:
            raise NotApplicable("it needs the true model")
        if model_parameter and evaluation.fit.on_Z:
            raise NotApplicable("the method takes the factors Z, and not X")
        extras = {"model": trial.copy_of_model()} if model_parameter else {}
        seed_global_generators(trial.seed_for("<scorer>"))
        try:
            with self.source.scope() if isinstance(self.source, Reference) else nullcontext():
                value = function(estimator, estimator._X.copy(), estimator._predictions.y.copy(), **extras)
            value = None if value is None else np.asarray(value, dtype=float).item()
        except NotApplicable:  # The method's scores contradict its predictions.
            raise
        except (Exception, SystemExit) as error:
            cause = reason_for(error)
            if extras and isinstance(error, AttributeError) and error.obj is extras["model"]:
                raise NotApplicable(f"the model has no `{error.name}`") from None
            if not estimator._missing:
                raise NotApplicable(f"{SCORER_FAILED}: {cause}") from None
            value = None
        if value is None and estimator._missing:
            raise NotApplicable(f"the method has no {estimator._missing[-1]}")
        if value is None or not math.isfinite(value):
            raise NotApplicable(f"the scorer returned {value}")
        return float(value)

    def _load(self) -> Any:
        if isinstance(self.source, Reference):
            return self.source.load()
        from sklearn.metrics import get_scorer, get_scorer_names  # It is slow to import.

        if self.source not in get_scorer_names():
            raise ValueError(f"scikit-learn has no scorer {self.source!r}; {suggest(self.source, get_scorer_names())}")
        return get_scorer(self.source)


def _model_parameter(function: Any) -> inspect.Parameter | None:
    return inspect.signature(function).parameters.get("model")


class ScoredClassifier:
    """A scorer gets this as its `estimator`. It is a fit in the form of a scikit-learn classifier.

    For test rows it returns the stored outputs, so that all metrics of a method that predicts at random agree. Every
    public attribute that it lacks is looked up on the user's own object, so its own attributes are private.
    """

    def __init__(self, predictions: Predictions) -> None:
        self._predictions, self._fit = predictions, predictions.evaluation.fit
        self._X = predictions.collect(lambda evaluation: evaluation.trial.test_matrix(evaluation.fit))
        #: The attributes that the scorer asked for, and that the method does not have.
        self._missing: list[str] = []
        self.classes_ = np.arange(predictions.n_classes)
        self._add_method("predict", self._fit.predict, lambda: predictions.predicted)
        self._add_method("decision_function", self._fit.decide, self._decisions)
        self._add_method("predict_proba", self._fit.probabilities, self._probabilities)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self._attribute(name)
        except AttributeError:
            self._missing.append(name)
            raise AttributeError(f"the method has no {name}") from None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def score(self, X: np.ndarray, y: np.ndarray) -> float:
        return float(np.mean(self.predict(X) == y))

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        raise TypeError("a scorer is given a method that is fitted already")

    def _attribute(self, name: str) -> Any:
        if self._fit.rule and name == "coef_":
            return np.array(self._fit.rule.coef, ndmin=2)
        if self._fit.rule and name == "intercept_":
            return np.array(self._fit.rule.intercept, ndmin=1)
        return getattr(self._fit.original, name)

    def _decisions(self) -> np.ndarray:
        return self._predictions.collect(lambda evaluation: evaluation.decisions)

    def _probabilities(self) -> np.ndarray:
        return self._predictions.probabilities

    def _add_method(self, name: str, function: OfRows | None, stored: Callable[[], np.ndarray]) -> None:
        if function is None:
            return

        def method(X: Any) -> np.ndarray:
            rows, on_test_rows = np.asarray(X, dtype=float), stored()
            if np.array_equal(rows, self._X):
                return on_test_rows.copy()
            return self._on_other_rows(function, on_test_rows, rows)

        method.__name__ = name  # scikit-learn tells the methods apart by their names.
        setattr(self, name, method)

    def _on_other_rows(self, function: OfRows, on_test_rows: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Return the output for rows other than the whole test matrix. A subset of it gets the stored outputs."""
        positions = {row.tobytes(): position for position, row in enumerate(self._X)}
        found = [positions.get(row.tobytes(), -1) for row in X]
        return function(X) if -1 in found else on_test_rows[found]
