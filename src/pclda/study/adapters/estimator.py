"""This module turns any Python class with `fit` and `predict` into a method."""

import warnings
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from pclda.study.adapters.fitting import asked_for, check_reachable, fit_estimator
from pclda.study.adapters.further_samples import SAMPLES, check_asked, gather
from pclda.study.adapters.linearity import confirmed, find_rule
from pclda.study.adapters.nesting import give_seeds, inner_estimators, package_of_fit, pipeline_steps
from pclda.study.adapters.outputs import as_labels, as_probabilities, as_scores
from pclda.study.adapters.parameters import as_arguments, defaults_of, refuse_numbers_as_text
from pclda.study.clock import cpu_seconds
from pclda.study.coefficients import without_rounding
from pclda.study.contracts import Fit, Method, OfRows, Params, Trial
from pclda.study.methods.requirements import needs_features
from pclda.study.plugins.copying import copy_if_possible
from pclda.study.plugins.loading import Reference
from pclda.study.seeds import seed_global_generators

#: An estimator may choose these parameters for itself. It then stores the value as `C_`, `alpha_`, and so on.
_TUNED = ("C", "alpha", "threshold", "n_components")
_NO_CLASSIFIER = "a classifier needs the methods fit(X, y) and predict(X)"


def estimator_method(reference: Reference, is_oracle: bool = False) -> Method:
    """Return the method for a classifier's class, or for a function that returns a classifier."""
    fit, check = partial(_fit, reference, is_oracle), partial(_check, reference, is_oracle)
    return Method(fit, None, needs_features, check, reference.environment, reference.unload)


def _check(reference: Reference, is_oracle: bool, params: Params) -> list[str]:
    """Build the classifier once, and return the further parameters that its `fit` asks for."""
    reference.check_import()
    refuse_numbers_as_text(params, defaults_of(reference.load()), compares_text=False)
    with reference.scope():
        classifier = _build(reference, params)
        # A StackingClassifier has its `predict` only once it is fitted, so its class is asked too.
        if not all(hasattr(classifier, name) or hasattr(type(classifier), name) for name in ("fit", "predict")):
            raise TypeError(_NO_CLASSIFIER)
        asked = asked_for(classifier)
        check_asked(asked, is_oracle)
        check_reachable(classifier, is_oracle)
        for estimator in [classifier, *inner_estimators(classifier).values()]:
            if package_of_fit(estimator) == "sklearn" and not inner_estimators(estimator):
                _check_sklearn_parameters(estimator)
    return list(asked)


def _check_sklearn_parameters(estimator: Any) -> None:
    """Fit the estimator to no rows, since scikit-learn checks the parameters in `fit`, before it checks the data."""
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(np.empty((0, 1)), np.empty(0))
    except Exception as error:
        is_wrong_parameter = isinstance(error, ValueError) and isinstance(error, TypeError)
        if is_wrong_parameter:
            raise


def _build(reference: Reference, params: Params) -> Any:
    make = reference.load()
    classifier = make(**as_arguments(make, params))
    # A function may return the same object every time, and an estimator may be built from shared estimators.
    parts = [*inner_estimators(classifier).values(), *getattr(classifier, "__dict__", {}).values()]
    may_be_shared = not isinstance(make, type) or any(hasattr(part, "fit") for part in parts)
    return copy_if_possible(classifier) if may_be_shared else classifier


def _fit(reference: Reference, is_oracle: bool, trial: Trial, name: str, /, **params: Any) -> Fit:
    reference.load()  # This comes first, since an import changes the global generators.
    seed = trial.seed_for(name)
    with reference.scope():
        seed_global_generators(seed)
        classifier = _build(reference, params)
        give_seeds(classifier, seed, params)
        data = gather(trial, ["groups", *asked_for(classifier)], is_oracle, _takes_two_classes_only(classifier))
        if data.arguments.keys() & SAMPLES:
            seed_global_generators(seed)  # The model has seeded them in the meantime, to draw a further sample.
        X, y = data.rows.X.copy(), data.rows.y.copy()
        started = cpu_seconds()
        fit_estimator(classifier, X, y, data.arguments, seed)
        seconds = cpu_seconds() - started
        candidate = find_rule(classifier, trial.test.X, trial.n_classes)

    def output_of(method: str, check: Any) -> OfRows | None:
        def call(X: np.ndarray) -> np.ndarray:
            with reference.scope():
                return np.asarray(check(getattr(classifier, method)(X.copy()), len(X), trial.n_classes))

        return call if hasattr(classifier, method) else None

    predict = output_of("predict", as_labels)
    if predict is None:
        raise TypeError(_NO_CLASSIFIER)
    rule = confirmed(candidate, predict, trial.test.X)
    if rule and package_of_fit(classifier) != "pclda":  # The zeros of our own estimators are exact.
        rule = without_rounding(rule, data.rows.X)
    decide = output_of("decision_function", as_scores)
    probabilities = output_of("predict_proba", as_probabilities)
    if rule and not (decide or probabilities):
        decide = rule.scores
    tuned = _tuned_values(classifier)
    return Fit(
        predict,
        data.labelled_rows,
        decide,
        probabilities,
        rule,
        # Only our own estimators have `_rule`, and only their `n_components_` is known to estimate K.
        rank=tuned.get("n_components") if hasattr(classifier, "_rule") else None,
        tuning=next(iter(tuned.values())) if len(tuned) == 1 else None,
        original=classifier,
        seconds=seconds,
        unlabelled_rows=data.unlabelled_rows,
        why_no_rule="its coef_ and intercept_ do not give its own labels" if candidate else Fit.why_no_rule,
    )


def _takes_two_classes_only(classifier: Any) -> bool:
    try:
        return not classifier.__sklearn_tags__().classifier_tags.multi_class
    except AttributeError:  # It has none of scikit-learn's tags.
        return False


def _tuned_values(classifier: Any) -> dict[str, Any]:
    """Return the numbers that a fitted classifier has chosen for itself, by the name of the parameter."""
    steps = pipeline_steps(classifier)
    if steps:
        return _tuned_values(list(steps.values())[-1])
    searched = getattr(classifier, "best_params_", None)
    if isinstance(searched, dict) and searched:
        return _finite_numbers(searched)
    unset = [name for name in _TUNED if getattr(classifier, name, None) is None]
    tuned = _finite_numbers({name: _single_value(getattr(classifier, f"{name}_", None)) for name in unset})
    if tuned.keys() == {"C", "alpha"}:
        # From scikit-learn 1.10, LogisticRegressionCV gives one penalty both ways. It is C unless `alphas` were given.
        has_alphas = repr(getattr(classifier, "alphas", None)) != repr(defaults_of(type(classifier)).get("alphas"))
        del tuned["C" if has_alphas else "alpha"]
    return tuned


def _finite_numbers(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if isinstance(value, Real) and np.isfinite(float(value))}


def _single_value(value: Any) -> Any:
    """Return the number that an array repeats for each class. Return anything else as it is."""
    return value.flat[0].item() if isinstance(value, np.ndarray) and len(set(value.flat)) == 1 else value
