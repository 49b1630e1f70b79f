"""A user's classifier as a method: any class with `fit` and `predict`."""

import sys
import warnings
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from pclda.study.adapters.fitting import asked_for, check_reachable, fit_estimator
from pclda.study.adapters.linearity import confirmed, find_rule
from pclda.study.adapters.memory import Memory
from pclda.study.adapters.nesting import give_seeds, inner_estimators, package_of_fit, pipeline_steps
from pclda.study.adapters.outputs import as_labels, as_probabilities, as_scores
from pclda.study.adapters.parameters import as_arguments, defaults_of, refuse_numbers_as_text
from pclda.study.adapters.samples import SAMPLES, check_asked, gather
from pclda.study.clock import cpu_seconds
from pclda.study.contracts import Fit, Method, Params, Trial, copy_if_possible
from pclda.study.methods.arguments import needs_features
from pclda.study.plugins.loading import Reference
from pclda.study.sampling.support import without_rounding
from pclda.study.seeds import seed_global_generators

#: The parameters that an estimator may choose for itself, and then keeps under that name with an underscore.
_TUNED = ("C", "alpha", "threshold", "n_components")
_NO_CLASSIFIER = "a classifier needs the methods fit(X, y) and predict(X)"
#: The methods, with their parameters, that this process has fitted.
_fitted_before: set[tuple[Reference, str]] = set()
_memory = Memory()


def estimator_method(reference: Reference, is_oracle: bool = False) -> Method:
    fit, check = partial(_fit, reference, is_oracle), partial(_check, reference, is_oracle)
    return Method(fit, None, needs_features, check, reference.environment)


def _check(reference: Reference, is_oracle: bool, params: Params) -> list[str]:
    refuse_numbers_as_text(params, defaults_of(reference.load()), compares_text=False)
    with reference.scope():
        classifier = _build(reference, params)
        # A StackingClassifier has its `predict` only once it is fitted.
        if not all(hasattr(classifier, name) or hasattr(type(classifier), name) for name in ("fit", "predict")):
            raise TypeError(_NO_CLASSIFIER)
        check_asked(asked := asked_for(classifier), is_oracle)
        check_reachable(classifier, is_oracle)
        for estimator in [classifier, *inner_estimators(classifier).values()]:
            if package_of_fit(estimator) == "sklearn" and not inner_estimators(estimator):
                _check_by_fitting_nothing(estimator)
    return list(asked)


def _check_by_fitting_nothing(estimator: Any) -> None:
    """scikit-learn checks the parameters in `fit`, before the data. A wrong one is a ValueError and a TypeError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(np.empty((0, 1)), np.empty(0))
    except Exception as error:
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            raise


def _build(reference: Reference, params: Params) -> Any:
    make = reference.load()
    classifier = make(**as_arguments(make, params))
    # A function may return the same object every time, and an estimator may be built from shared ones.
    parts = [*inner_estimators(classifier).values(), *getattr(classifier, "__dict__", {}).values()]
    may_be_shared = not isinstance(make, type) or any(hasattr(part, "fit") for part in parts)
    return copy_if_possible(classifier) if may_be_shared else classifier


def _fit(reference: Reference, is_oracle: bool, trial: Trial, name: str, /, **params: Any) -> Fit:
    make = reference.load()  # first, so that what the file does on import cannot move the random stream
    seed, variant, shares_rows = trial.seed_for(name), (reference, repr(params)), trial.reuses_samples
    with reference.scope():
        if shares_rows:
            _memory.start_fit(make, trial, (name, variant))
        seed_global_generators(seed)
        classifier = _build(reference, params)
        give_seeds(classifier, seed, params)
        given = gather(trial, ["groups", *asked_for(classifier)], is_oracle, _is_binary(classifier))
        if given.arguments.keys() & SAMPLES:
            seed_global_generators(seed)  # again, since a model seeds them to draw a sample
        X, y, modules, started = given.rows.X.copy(), given.rows.y.copy(), len(sys.modules), cpu_seconds()
        fit_estimator(classifier, X, y, given.arguments, seed)
        seconds = cpu_seconds() - started
        is_cold = variant not in _fitted_before or len(sys.modules) > modules or (shares_rows and _memory.has_changed())
        _fitted_before.add(variant)
        candidate = find_rule(classifier, trial.test.X, trial.n_classes)

    def applied(method: str, check: Any) -> Any:
        def call(X: np.ndarray) -> np.ndarray:
            with reference.scope():
                return np.asarray(check(getattr(classifier, method)(X.copy()), len(X), trial.n_classes))

        return call if hasattr(classifier, method) else None

    if (predict := applied("predict", as_labels)) is None:
        raise TypeError(_NO_CLASSIFIER)
    rule = confirmed(candidate, predict, trial.test.X)
    if rule and package_of_fit(classifier) != "pclda":  # our own zeros are exact
        rule = without_rounding(rule, given.rows.X)
    decide = applied("decision_function", as_scores)
    probabilities = applied("predict_proba", as_probabilities)
    if rule and not (decide or probabilities):
        decide = rule.scores
    chosen = _chosen_values(classifier)
    return Fit(
        predict,
        given.labelled_rows,
        decide,
        probabilities,
        rule,
        # Only our own estimators have `_rule`, and only PCLDA's `n_components_` is known to estimate K.
        rank=chosen.get("n_components") if hasattr(classifier, "_rule") else None,
        tuning=next(iter(chosen.values())) if len(chosen) == 1 else None,
        original=classifier,
        seconds=seconds,
        is_cold=is_cold,
        unlabelled_rows=given.unlabelled_rows,
        why_no_rule="its coef_ and intercept_ do not give its own labels" if candidate else Fit.why_no_rule,
    )


def _is_binary(classifier: Any) -> bool:
    try:
        return not classifier.__sklearn_tags__().classifier_tags.multi_class
    except AttributeError:  # no tags, so it makes no such claim
        return False


def _chosen_values(classifier: Any) -> dict[str, Any]:
    """The numbers that it chose for itself, by parameter."""
    if steps := pipeline_steps(classifier):
        return _chosen_values(list(steps.values())[-1])
    searched = getattr(classifier, "best_params_", None)
    chosen = (searched if isinstance(searched, dict) else {}) or {
        parameter: _one_value(getattr(classifier, f"{parameter}_", None))
        for parameter in _TUNED
        if getattr(classifier, parameter, None) is None
    }
    chosen = {key: value for key, value in chosen.items() if isinstance(value, Real) and np.isfinite(float(value))}
    if not searched and chosen.keys() == {"C", "alpha"}:
        # From scikit-learn 1.10, LogisticRegressionCV gives one penalty both ways. It is C unless `alphas` were given.
        has_alphas = repr(getattr(classifier, "alphas", None)) != repr(defaults_of(type(classifier)).get("alphas"))
        del chosen["C" if has_alphas else "alpha"]
    return chosen


def _one_value(found: Any) -> Any:
    """A number, also where an array repeats it for each class."""
    return found.flat[0].item() if isinstance(found, np.ndarray) and len(set(found.flat)) == 1 else found
