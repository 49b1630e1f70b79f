"""This module turns an R file into a method. `r_session.py` runs the R process that fits it."""

import json
import math
import warnings
import weakref
from contextlib import closing, suppress
from functools import cache, partial
from inspect import Parameter
from itertools import count
from numbers import Real
from typing import Any

import numpy as np

from pclda.errors import FitError
from pclda.linear.rule import LinearRule
from pclda.study.adapters.further_samples import FURTHER, check_asked, gather
from pclda.study.adapters.linearity import confirmed
from pclda.study.adapters.outputs import are_probabilities, as_labels, as_scores
from pclda.study.adapters.parameters import refuse_numbers_as_text
from pclda.study.adapters.r_session import Request, RError, Session, installation, reset_session, session_for
from pclda.study.coefficients import without_rounding
from pclda.study.contracts import Fit, Method, NotApplicable, Params, Trial
from pclda.study.methods.requirements import needs_features
from pclda.study.plugins.loading import Reference

#: bridge.R says by a code whether a default is missing, a number, a text or something else. These values stand for it.
_DEFAULTS = {1: Parameter.empty, 2: 0.0, 3: "", 4: None}
#: R compiles a function on its first or second call.
_COMPILING_FITS = 2


def r_method(reference: Reference, is_oracle: bool = False) -> Method:
    """Return the method for an R file that defines `fit` and `predict_labels`."""
    fit, check = partial(_fit, reference, is_oracle), partial(_check, reference, is_oracle)
    return Method(fit, None, needs_features, check, installation, partial(reset_session, reference))


def _check(reference: Reference, is_oracle: bool, params: Params) -> list[str]:
    """Run the file, and return the further parameters that its `fit` asks for."""
    as_r(dict(params))
    with closing(Session(reference)) as session:
        session.run_file()  # A job runs the file many times, so a second run must work too.
        refuse_numbers_as_text(params, _defaults(session, *params), compares_text=True)
        asked = _asked_for(session, params)
        check_asked(asked, is_oracle)
    return list(asked)


@cache
def _defaults(session: Session, *names: str) -> dict[str, Any]:
    """Return the defaults of those names that are parameters of the file's `fit`."""
    kinds = session.ask(Request.DEFAULTS, 0, as_r(list(names)).encode())
    return {name: _DEFAULTS[int(kind)] for name, kind in zip(names, kinds, strict=True) if kind}


def _asked_for(session: Session, params: Params) -> dict[str, Any]:
    return _defaults(session, *(name for name in FURTHER if name not in params))


def _fit(reference: Reference, is_oracle: bool, trial: Trial, name: str, /, **params: Any) -> Fit:
    session = session_for(reference)
    given, model = gather(trial, _asked_for(session, params), is_oracle), _RClassifier(session, trial.n_classes)
    data = {"X": given.rows.X, "y": given.rows.y} | given.arguments
    if "groups" in data:
        data["groups"] = data["groups"] + 1
    if "model" in data:
        data["model"] = _public_values(data["model"])
    arrays: list[np.ndarray] = []
    code = as_r(params).encode(), as_r(data, arrays).encode()
    session.n_fits += 1
    (seconds,) = session.ask(Request.FIT, model.number, [trial.seed_for(name)], *code, *arrays)
    rule, why_no_rule = None, "its file defines no linear_rule"
    if session.has_rule:
        try:
            rule = without_rounding(model.rule(trial.test.X), given.rows.X)
        except NotApplicable as reason:
            warnings.warn(f"{reason}: no exact risk", stacklevel=1)
            why_no_rule = str(reason)
    return Fit(
        model.predict,
        given.labelled_rows,
        model.decide if session.has_scores else rule.scores if rule else None,
        model.probabilities if session.has_scores and trial.n_classes > 2 else None,
        rule,
        original=model,
        seconds=float(seconds),
        includes_compilation=session.n_fits <= _COMPILING_FITS,
        unlabelled_rows=given.unlabelled_rows,
        why_no_rule=why_no_rule,
    )


def _public_values(model: Any) -> dict[str, Any]:
    """Return what R can be given of a model: its numbers, texts, vectors, matrices and linear Bayes classifier."""
    values = {}
    for name, value in vars(model).items():
        is_array = isinstance(value, np.ndarray) and value.ndim in (1, 2) and value.dtype.kind in "biuf"
        is_list = isinstance(value, list | tuple) and all(isinstance(item, Real) for item in value)
        if not name.startswith("_") and (is_array or is_list or isinstance(value, Real | str)):
            values[name] = np.array(value, dtype=float) if is_list else value
    with suppress(AttributeError, ValueError):  # The model has no Bayes classifier, or none that is linear.
        best = model.bayes
        values["bayes"] = {"coef": np.atleast_1d(np.squeeze(best.coef_)), "intercept": np.ravel(best.intercept_)}
    return values


class _RClassifier:
    """This stands for what the file's `fit` returned. R keeps that for as long as this object lives.

    A file that was written for two classes may be run on more. Its scores and its linear rule are then left out.
    """

    _numbers = count(1)

    def __init__(self, session: Session, n_classes: int) -> None:
        self._session, self._n_classes, self.number = session, n_classes, next(self._numbers)
        weakref.finalize(self, session.forgotten.append, self.number)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return as_labels(self._session.ask(Request.LABELS, self.number, X), len(X), self._n_classes)

    def decide(self, X: np.ndarray) -> np.ndarray:
        scores = self._ask("predict_scores", Request.SCORES, X)
        if len(scores) == len(X) * self._n_classes:
            scores = scores.reshape(self._n_classes, len(X)).T
        elif self._n_classes > 2:
            raise NotApplicable(f"predict_scores does not give a column for each of the {self._n_classes} classes")
        return as_scores(scores, len(X), self._n_classes)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        scores = self.decide(X)
        if not are_probabilities(scores):
            raise NotApplicable("the rows of predict_scores are not probabilities")
        return scores

    def rule(self, X: np.ndarray) -> LinearRule:
        """Return the file's `linear_rule`, or raise NotApplicable unless it gives the predictions for X, (n, p)."""
        numbers, width, n_classes = self._ask("linear_rule", Request.RULE), 1 + X.shape[1], self._n_classes
        if n_classes == 2 and len(numbers) == width:
            candidates = [LinearRule(numbers[1:], float(numbers[0]))]
        elif len(numbers) == n_classes * width:
            by_rows, by_columns = numbers.reshape(width, n_classes).T, numbers.reshape(n_classes, width)
            candidates = [LinearRule.from_class_scores(rows[:, 1:], rows[:, 0]) for rows in (by_rows, by_columns)]
        elif n_classes == 2:
            raise FitError(f"linear_rule must return the intercept and {width - 1} coefficients")
        else:
            raise NotApplicable(f"linear_rule does not give a row of {width} numbers for each of {n_classes} classes")
        for candidate in candidates:
            if confirmed(candidate, self.predict, X):
                return candidate
        raise NotApplicable("linear_rule does not give the labels of predict_labels")

    def _ask(self, function: str, request: Request, *arrays: np.ndarray) -> np.ndarray:
        try:
            return self._session.ask(request, self.number, *arrays)
        except RError as error:
            if self._n_classes == 2:
                raise
            raise NotApplicable(f"{function} fails on {self._n_classes} classes: {error}") from None


def as_r(value: Any, arrays: list[np.ndarray] | None = None) -> str:
    """Return R code for a value. A float is written in hexadecimal, which is exact. An array is added to `arrays`."""
    if isinstance(value, np.ndarray) and arrays is not None:
        arrays.append(value)
        return f"arrays[[{len(arrays)}]]"
    if isinstance(value, dict):
        return f"list({', '.join(f'{as_r(str(key))} = {as_r(item, arrays)}' for key, item in value.items())})"
    if isinstance(value, list):
        is_vector = all(isinstance(item, int | float) for item in value) or all(isinstance(item, str) for item in value)
        return f"{'c' if is_vector else 'list'}({', '.join(map(as_r, value))})"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    return float(value).hex() if math.isfinite(value) else f"as.numeric('{value}')"
