"""This module keeps the groups of a data set together in the folds that a user's estimator makes for its tuning."""

import warnings
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from pclda.linear.resampling import Folds, make_folds
from pclda.study.adapters.nesting import inner_estimators, parameters_of, pipeline_steps
from pclda.study.adapters.parameters import defaults_of

_DEFAULT_FOLDS = 5  # This is scikit-learn's default.
_OUT_OF_REACH = "scikit-learn's metadata routing cannot reach it"


def fit_with_groups(
    estimator: Any, fit: Callable[..., Any], X: Any, y: np.ndarray, groups: np.ndarray, seed: int
) -> Any:
    """Fit an estimator that has no parameter `groups`, so that its folds keep the groups together.

    `fit()` fits it to X of shape (n, p) and y of shape (n,), and its result is returned. `groups` has shape (n,).
    """
    cv = getattr(estimator, "cv", None)
    folds = _group_folds(cv, X, y, groups, seed, type(estimator).__name__) if _has_folds(estimator) else None
    if folds:
        estimator.set_params(cv=folds)
    requesting = _request_groups(estimator, seed)
    fitted = _fit_with_routing(estimator, fit, groups, requesting) if requesting else fit()
    if folds:
        estimator.set_params(cv=cv)
    return fitted


def _fit_with_routing(estimator: Any, fit: Callable[..., Any], groups: np.ndarray, requesting: list[str]) -> Any:
    from sklearn import config_context  # It is slow to import.

    for search in [estimator, *inner_estimators(estimator).values()]:
        if getattr(search, "scoring", "") is None and pipeline_steps(getattr(search, "estimator", None)):
            search.scoring = _score_without_routing
    try:
        with config_context(enable_metadata_routing=True):
            return fit(groups=groups)
    except TypeError as error:  # A StackingClassifier also passes the groups to its final estimator, which fails.
        if not ("unexpected" in str(error) and "'groups'" in str(error)):
            raise
    for path in requesting:
        _warn_ungrouped(path, _OUT_OF_REACH)
    return fit()


def _score_without_routing(estimator: Any, X: Any, y: Any) -> Any:
    """Return the estimator's score. With routing, a Pipeline's fails unless its last step takes `sample_weight`."""
    from sklearn import config_context

    with config_context(enable_metadata_routing=False):
        return estimator.score(X, y)


def _has_folds(estimator: Any) -> bool:
    parameters = parameters_of(estimator)
    return "cv" in parameters and not isinstance(parameters["cv"], str | float)  # A text is "prefit", say.


def _group_folds(cv: Any, X: Any, y: np.ndarray, groups: np.ndarray, seed: int, path: str) -> Folds | None:
    """Return folds that keep the groups together. If the user's own splitter does not, warn and return None."""
    if cv is None or isinstance(cv, Integral):
        codes = np.unique(y, return_inverse=True)[1]
        return make_folds(X, codes, None, np.random.default_rng(seed), count=int(cv or _DEFAULT_FOLDS), groups=groups)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        folds = list(cv.split(X, y, groups) if hasattr(cv, "split") else cv)
    if any(np.isin(groups[test], groups[train]).any() for train, test in folds):
        _warn_ungrouped(path, "give a number of folds, or a splitter such as StratifiedGroupKFold")
        return None
    return folds


def _warn_ungrouped(path: str, cause: str) -> None:
    """Warn about the tuning. The errors are still right, since no test row shares a group with a training row."""
    warnings.warn(f"the folds of `{path}` do not keep groups together, so its tuning may be off: {cause}", stacklevel=1)


def _request_groups(estimator: Any, seed: int) -> list[str]:
    """Make each inner estimator that needs the groups request them by metadata routing, and return their paths."""
    inner, requesting = inner_estimators(estimator), []
    takes_groups = [path for path, part in inner.items() if "groups" in defaults_of(part.fit)]
    resamples = any(hasattr(part, "fit_resample") for part in inner.values())  # New rows have no group.
    for path, part in inner.items():
        around = [outer for outer in inner if path.startswith(f"{outer}__")]
        if not (path in takes_groups or _has_folds(part)) or set(around) & set(takes_groups):
            continue
        from sklearn import config_context  # It is slow to import.

        with config_context(enable_metadata_routing=True):
            is_reachable = not resamples and all(map(_is_router, [estimator, *(inner[outer] for outer in around)]))
            if is_reachable and path in takes_groups and hasattr(part, "set_fit_request"):
                part.set_fit_request(groups=True)
            elif is_reachable and path not in takes_groups and _is_router(part):
                part.set_params(cv=_RoutedFolds(part.cv, seed, path))
            else:
                _warn_ungrouped(path, _OUT_OF_REACH)
                continue
        requesting.append(path)
    return requesting


def _is_router(estimator: Any) -> bool:
    from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object

    try:
        return isinstance(get_routing_for_object(estimator), MetadataRouter)
    except NotImplementedError:
        return False


class _RoutedFolds:
    """This splitter replaces the `cv` of an inner estimator, and requests the groups of that estimator's rows."""

    def __init__(self, cv: Any, seed: int, path: str) -> None:
        self.cv, self.seed, self.path = cv, seed, path

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        from sklearn.model_selection import check_cv

        if groups is None:
            _warn_ungrouped(self.path, _OUT_OF_REACH)
        folds = None if groups is None else _group_folds(self.cv, X, y, groups, self.seed, self.path)
        return iter(folds or check_cv(self.cv, y, classifier=True).split(X, y))

    def get_n_splits(self, X: Any, y: Any, groups: Any = None) -> int:
        return len(list(self.split(X, y, groups)))

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.split.add_request(param="groups", alias=True)
        return request
