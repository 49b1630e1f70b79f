"""A user's classifier: any class with `fit` and `predict`, named by import path or as `file.py:Class`."""

import importlib.util
import inspect
import pkgutil
import random
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from pclda.engine.trial import Fit, Trial
from pclda.errors import FitError
from pclda.linear.rule import LinearRule


def split_reference(reference: str) -> tuple[Path | None, str]:
    """The file and the class of `file.py:Class`; None and the reference itself for an import path."""
    file, _, name = reference.rpartition(":")
    return (Path(file), name) if file.endswith(".py") else (None, reference)


@cache
def load_class(reference: str) -> Any:
    # Cached bytecode is checked by size and whole seconds, so it can outlive a quick edit.
    sys.dont_write_bytecode = True
    file, name = split_reference(reference)
    if file is None:
        return pkgutil.resolve_name(reference)
    sys.path.insert(0, str(file.parent))
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    return getattr(module, name)


def build(reference: str, params_yaml: str) -> Any:
    """A new estimator. The parameters travel as YAML, since JSON would turn `{0: 1, 1: 9}`'s keys into text."""
    make, params = load_class(reference), yaml.safe_load(params_yaml)
    declared = inspect.signature(make).parameters
    for key, value in params.items():
        # 100.0 may be a count, unless the default is a float; 1.0 is often a share, and stays as it is.
        counts = key not in declared or not isinstance(declared[key].default, float)
        if counts and isinstance(value, float) and value.is_integer() and value > 1:
            params[key] = int(value)
    return make(**params)


def fit_plugin(trial: Trial, name: str, estimator: str, params: str) -> Fit:
    seed = int(trial.stream("method", name).integers(2**31))
    np.random.seed(seed)  # noqa: NPY002 (for code that draws from the global generators)
    random.seed(seed)
    classifier = build(estimator, params)
    if hasattr(classifier, "get_params"):
        unseeded = [key for key in classifier.get_params() if key.split("__")[-1] == "random_state"]
        classifier.set_params(**{key: seed for key in unseeded if key not in yaml.safe_load(params)})
    rows = trial.training_rows(two_classes_only=_is_binary(classifier))
    classifier.fit(rows.X.copy(), rows.y.copy())
    predict = partial(_checked_predict, classifier, trial.n_classes)
    rule = _linear_rule(classifier, predict, trial.test.X) if trial.n_classes == 2 else None
    return Fit(rule, len(rows.y), predict=predict)


def _is_binary(classifier: Any) -> bool:
    try:
        return not classifier.__sklearn_tags__().classifier_tags.multi_class
    except AttributeError:  # no tags, so it makes no such claim
        return False


def _checked_predict(classifier: Any, n_classes: int, X: np.ndarray) -> np.ndarray:
    labels = np.asarray(classifier.predict(X.copy()))
    if labels.shape not in [(len(X),), (len(X), 1)] or not np.isin(labels, range(n_classes)).all():
        raise FitError(f"predict must return one of the labels 0 to {n_classes - 1} for each row")
    return labels.ravel()


def _linear_rule(classifier: Any, predict: Any, X: np.ndarray) -> LinearRule | None:
    """`coef_` and `intercept_`, if they are what `predict` does, also just beside their boundary."""
    try:
        coef = classifier.coef_
        coef = np.asarray(coef.toarray() if hasattr(coef, "toarray") else coef, dtype=float).reshape(X.shape[1])
        rule = LinearRule(coef, np.asarray(classifier.intercept_, dtype=float).item())
    except (AttributeError, TypeError, ValueError):
        return None
    scores = rule.scores(X)
    if not np.isfinite(scores).all():
        raise FitError("coef_ or intercept_ is not finite")
    if coef.any():
        near = 1e-3 * np.abs(scores).mean() * (-1) ** np.arange(len(X))
        X = np.vstack([X, X + np.outer(near - scores, coef / (coef @ coef))])
    return rule if np.array_equal(predict(X), rule.predict(X)) else None
