"""Gaussian classes with one covariance: the designs of the sparse-LDA literature. Nothing here is p × p."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pclda.linear.arguments import is_number
from pclda.models.classifier import BayesClassifier
from pclda.models.factor import normal_cdf
from pclda.models.noise import Noise

DESIGNS = ("identity", "ar1", "equal", "block")


class GaussianModel:
    """Classes that are normal, X | Y = k ~ N(μₖ, Σ), with unit variances and μ₀ = 0.

    The classes differ by a signal vector v, whose first entries are given by `size` and whose others are zero.
    Time and memory grow in proportion to p.

    Parameters
    ----------
    p : int
        The number of features.
    correlation : {"identity", "ar1", "equal", "block"}, default="identity"
        The correlation of features i and j: none; rho^|i − j|; rho; or rho within a block and none between blocks.
    rho : float, default=0.5
        That correlation. It may be negative as long as Σ stays positive definite. "identity" ignores it.
    block_size : int, default=10
        The number of neighbouring features in a block. The last block holds those that are left over.
    signal_on : {"mean", "beta"}, default="mean"
        "mean" sets μ₁ = v, so that few features differ in mean. "beta" sets μ₁ = Σv, so that the best rule has the
        coefficients v and uses few features.
    nonzero : int, default=10
        The number of leading entries of v that equal `size`. It is ignored if `size` is a list.
    size : float or list of float, default=1.0
        The value of those entries, or the leading entries themselves.
    classes : int, default=2
        The number of classes. More than two are equally likely, and each further class has the signal on the
        next features: with 10 entries, class 1 has features 0 to 9 and class 2 has 10 to 19.
    pi1 : float, default=0.5
        P(Y = 1), with two classes.
    random_state : int, numpy.random.Generator or None, default=None
        Seeds the rows that `sample` draws. The parameters themselves are not random.

    Attributes
    ----------
    n_classes : int
    means : ndarray of shape (n_classes, p)
        The class means μₖ.
    priors : ndarray of shape (n_classes,)
        The class probabilities.
    bayes : BayesClassifier
        The best possible classifier. It has `predict`, `decision_function`, `predict_proba`, `classes_`, `coef_`
        and `intercept_`, like a fitted estimator. A feature that it does not need has a coefficient of exactly 0.

    References
    ----------
    Mai, Zou and Yuan (2012). A direct approach to sparse discriminant analysis in ultra-high dimensions.
    Biometrika 99, 29–42.

    Examples
    --------
    >>> from pclda import GaussianModel
    >>> model = GaussianModel(400, correlation="ar1", signal_on="beta", size=[1.746, 1.455, -1.63], random_state=0)
    >>> X, y = model.sample(100)
    >>> X.shape
    (100, 400)
    >>> round(model.risk(model.bayes.coef_, model.bayes.intercept_), 3)
    0.1
    """

    def __init__(
        self,
        p: int,
        *,
        correlation: str = "identity",
        rho: float = 0.5,
        block_size: int = 10,
        signal_on: str = "mean",
        nonzero: int = 10,
        size: float | Sequence[float] = 1.0,
        classes: int = 2,
        pi1: float = 0.5,
        random_state: Any = None,
    ) -> None:
        self.p, self.n_classes = _whole_number("p", p, least=1), _whole_number("classes", classes, least=2)
        self.priors = _priors(self.n_classes, pi1)
        self._covariance = _covariance(self.p, correlation, rho, _whole_number("block_size", block_size, least=1))
        signals = _signals(self.p, self.n_classes, _whole_number("nonzero", nonzero, least=0), size)
        if signal_on == "beta":
            self.means, coef = self._covariance.multiply(signals), signals
        elif signal_on == "mean":
            self.means, coef = signals, self._covariance.solve(signals)
            # Terms of Σ⁻¹μ that cancel leave rounding, which would count as a feature that the rule needs.
            coef = np.where(np.abs(coef) > 1e-12 * np.abs(coef).max(), coef, 0.0)
        else:
            raise ValueError(f"signal_on must be 'mean' or 'beta', not {signal_on!r}")
        self.bayes = BayesClassifier(coef, np.log(self.priors) - np.sum(coef * self.means, axis=1) / 2)
        self._rng = np.random.default_rng(random_state)

    def sample(self, n: int, random_state: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Draw independent labelled rows.

        Parameters
        ----------
        n : int
            The number of rows.
        random_state : int, numpy.random.Generator or None, default=None
            None continues the model's own random stream.

        Returns
        -------
        X : ndarray of shape (n, p)
        y : ndarray of shape (n,)
            Labels 0, …, n_classes − 1. The class sizes are random.
        """
        n = _whole_number("n", n, least=1)
        rng = self._rng if random_state is None else np.random.default_rng(random_state)
        y = rng.choice(self.n_classes, size=n, p=self.priors)
        return self.means[y] + self._covariance.correlate(rng.standard_normal((n, self.p))), y

    def risk(self, coef: Any, intercept: Any) -> float:
        """The exact error probability of the two-class rule that predicts 1 where x·coef + intercept > 0.

        Parameters
        ----------
        coef : array-like of shape (p,) or (1, p)
        intercept : float or array-like of shape (1,)

        Returns
        -------
        float
            The probability that the rule misclassifies a new row.

        Raises
        ------
        ValueError
            If the model has more than two classes, for which the risk has no closed form.
        """
        if self.n_classes > 2:
            raise ValueError(f"the risk has no closed form with {self.n_classes} classes: use a test sample")
        theta, offsets = np.asarray(coef, dtype=float).ravel(), np.asarray(intercept, dtype=float).ravel()
        if len(theta) != self.p or len(offsets) != 1 or not np.isfinite(np.r_[theta, offsets]).all():
            raise ValueError(f"a rule needs {self.p} finite coefficients and one finite intercept")
        b, largest = float(offsets[0]), float(np.abs(theta).max())
        if largest == 0:
            return float(self.priors[0] if b > 0 else self.priors[1])
        theta, b = theta / largest, b / largest  # the same rule, whose squares cannot overflow or vanish
        sd = math.sqrt(self._covariance.multiply(theta[None, :])[0] @ theta)
        return float(self.priors @ [normal_cdf(b / sd), normal_cdf(-(self.means[1] @ theta + b) / sd)])


class _Autoregressive:
    """Σᵢⱼ = rho^|i − j|. Each method acts on every row of its argument."""

    def __init__(self, rho: float) -> None:
        self._noise = Noise(rho)

    def correlate(self, V: np.ndarray) -> np.ndarray:
        return self._noise.correlate(V)

    def solve(self, V: np.ndarray) -> np.ndarray:
        return self._noise.solve(V.T).T

    def multiply(self, V: np.ndarray) -> np.ndarray:
        return np.array([self._noise.times(row) for row in V])


class _Blocks:
    """Σᵢⱼ = rho within blocks of neighbouring features. Each method acts on every row of its argument."""

    def __init__(self, rho: float, p: int, block_size: int) -> None:
        self._rho, self._starts = rho, np.arange(0, p, block_size)
        self._sizes = np.diff(self._starts, append=p)

    def correlate(self, V: np.ndarray) -> np.ndarray:
        return self._power(V, 0.5)

    def solve(self, V: np.ndarray) -> np.ndarray:
        return self._power(V, -1)

    def multiply(self, V: np.ndarray) -> np.ndarray:
        return self._power(V, 1)

    def _power(self, V: np.ndarray, exponent: float) -> np.ndarray:
        """A block of m has the eigenvalue 1 + (m − 1)rho along its mean, and 1 − rho in every other direction."""
        along, across = (1 + (self._sizes - 1) * self._rho) ** exponent, (1 - self._rho) ** exponent
        means = np.add.reduceat(V, self._starts, axis=1) / self._sizes
        return across * V + np.repeat((along - across) * means, self._sizes, axis=1)


def _covariance(p: int, correlation: str, rho: float, block_size: int) -> _Autoregressive | _Blocks:
    if correlation not in DESIGNS:
        raise ValueError(f"correlation must be one of {', '.join(DESIGNS)}, not {correlation!r}")
    if not (is_number(rho) and -1 < rho < 1):
        raise ValueError(f"rho must lie strictly between -1 and 1, not {rho!r}")
    if correlation in ("identity", "ar1"):
        return _Autoregressive(float(rho) if correlation == "ar1" else 0.0)
    width = p if correlation == "equal" else min(block_size, p)
    if 1 + (width - 1) * rho <= 0:
        raise ValueError(f"{width} features cannot all have the correlation {rho}: rho must exceed -1/{width - 1}")
    return _Blocks(float(rho), p, width)


def _signals(p: int, n_classes: int, nonzero: int, size: Any) -> np.ndarray:
    """Each class's signal vector as a row. That of class 0 is zero."""
    is_list = isinstance(size, list | tuple) or (isinstance(size, np.ndarray) and size.ndim == 1)
    if not (is_number(size) or (is_list and len(size) > 0 and all(map(is_number, size)))):
        raise ValueError(f"size must be a finite number or a list of them, not {size!r}")
    length = len(size) if is_list else nonzero
    if (needed := (n_classes - 1) * length) > p:
        cure = "shorten size" if is_list else "lower nonzero"
        raise ValueError(f"the signal of {n_classes} classes takes {needed} features, but p is {p}: raise p or {cure}")
    signals = np.zeros((n_classes, p))
    for k in range(1, n_classes):
        signals[k, (k - 1) * length : k * length] = size
    return signals


def _priors(n_classes: int, pi1: float) -> np.ndarray:
    if not (is_number(pi1) and 0 < pi1 < 1):
        raise ValueError(f"pi1 must lie strictly between 0 and 1, not {pi1!r}")
    if n_classes == 2:
        return np.array([1 - pi1, pi1])
    if pi1 != 0.5:
        raise ValueError(f"pi1 is for two classes, and {n_classes} classes are equally likely: leave it out")
    return np.full(n_classes, 1 / n_classes)


def _whole_number(name: str, value: Any, least: int) -> int:
    if not (is_number(value) and value >= least and value % 1 == 0):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
