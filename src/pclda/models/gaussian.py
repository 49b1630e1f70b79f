"""Draw Gaussian classes with one covariance, as in the sparse-LDA literature. No p × p matrix is ever formed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pclda.linear.arguments import is_finite_number
from pclda.models.classifier import BayesClassifier, bayes_rule
from pclda.models.labels import Labels, whole_number
from pclda.models.noise import Noise
from pclda.models.risk import checked_rule, class_errors
from pclda.models.streams import as_streams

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
        "mean" sets μ₁ = v, so that few features differ in mean. "beta" sets μ₁ = Σv, so that the best classifier has
        the coefficients v and uses few features.
    nonzero : int, default=10
        The number of leading entries of v that equal `size`. It is ignored if `size` is a list.
    size : float or list of float, default=1.0
        The value of those entries, or the leading entries themselves.
    classes : int, default=2
        The number of classes. More than two are equally likely, and each further class has the signal on the
        next features: with 10 entries, class 1 has features 0 to 9 and class 2 has 10 to 19.
    pi1 : float, default=0.5
        P(Y = 1), with two classes.
    label_noise : float, default=0.0
        The probability that a training label is replaced by one of the others.
    class_sizes : {"random", "fixed"}, default="random"
        With "fixed", a training sample of n rows has n·πₖ of each class, rounded so that they add up to n.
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
        label_noise: float = 0.0,
        class_sizes: str = "random",
        random_state: Any = None,
    ) -> None:
        self._labels = Labels(classes, pi1, label_noise, class_sizes)
        self.p, self.n_classes, self.priors = whole_number("p", p, least=1), int(classes), self._labels.priors
        self._covariance = _covariance(self.p, correlation, rho, whole_number("block_size", block_size, least=1))
        signals = _signals(self.p, self.n_classes, whole_number("nonzero", nonzero, least=0), size)
        if signal_on == "beta":
            self.means, coef = self._covariance.multiply(signals), signals
        elif signal_on == "mean":
            self.means, coef = signals, self._covariance.solve(signals)
            # Terms of Σ⁻¹μ that cancel leave rounding errors, which would count as true features.
            coef = np.where(np.abs(coef) > 1e-12 * np.abs(coef).max(), coef, 0.0)
        else:
            raise ValueError(f"signal_on must be 'mean' or 'beta', not {signal_on!r}")
        self.bayes = BayesClassifier(bayes_rule(coef, self.means, self.priors))
        self._streams = as_streams(random_state)

    def sample(self, n: int, random_state: Any = None, *, test: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Draw labelled rows.

        Parameters
        ----------
        n : int
            The number of rows.
        random_state : int, numpy.random.Generator or None, default=None
            None continues the model's own random stream.
        test : bool, default=False
            Test rows are independent and have their true labels, whatever `class_sizes` and `label_noise` are.

        Returns
        -------
        X : ndarray of shape (n, p)
        y : ndarray of shape (n,)
            Labels 0, …, n_classes − 1.
        """
        n = whole_number("n", n, least=1)
        streams = self._streams if random_state is None else as_streams(random_state)
        y = self._labels.draw(n, streams, test)
        X = self.means[y] + self._covariance.correlate(streams.of("noise").standard_normal((n, self.p)))
        return X, self._labels.as_recorded(y, streams, test)

    def risk(self, coef: Any, intercept: Any) -> float:
        """Return the exact probability that a linear classifier misclassifies a test row.

        Parameters
        ----------
        coef : array-like of shape (p,) or (1, p), or (n_classes, p) with more than two classes
        intercept : float or array-like of shape (1,), or (n_classes,)
            With two classes, the classifier predicts 1 where x·coef + intercept > 0. With more, it predicts the class
            with the largest score, and the first of those that tie.

        Returns
        -------
        float
        """
        rule = checked_rule(coef, intercept, self.p, self.n_classes)
        return float(self.priors @ class_errors(rule, self._score_law))

    def _score_law(self, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.means @ coef.T, self._covariance.on_innovations(coef)


class _Autoregressive:
    """This is the covariance Σᵢⱼ = rho^|i − j|. Each method acts on every row of its argument."""

    def __init__(self, rho: float) -> None:
        self._noise = Noise(rho)

    def correlate(self, V: np.ndarray) -> np.ndarray:
        return self._noise.correlate(V)

    def on_innovations(self, V: np.ndarray) -> np.ndarray:
        return self._noise.on_innovations(V)

    def solve(self, V: np.ndarray) -> np.ndarray:
        return self._noise.solve(V.T).T

    def multiply(self, V: np.ndarray) -> np.ndarray:
        return np.array([self._noise.times(row) for row in V])


class _Blocks:
    """This is the covariance Σᵢⱼ = rho within blocks of neighbouring features. Each method acts on every row of V."""

    def __init__(self, rho: float, p: int, block_size: int) -> None:
        self._rho, self._starts = rho, np.arange(0, p, block_size)
        self._sizes = np.diff(self._starts, append=p)

    def correlate(self, V: np.ndarray) -> np.ndarray:
        return self._power(V, 0.5)

    on_innovations = correlate  # The square root of Σ is symmetric.

    def solve(self, V: np.ndarray) -> np.ndarray:
        return self._power(V, -1)

    def multiply(self, V: np.ndarray) -> np.ndarray:
        return self._power(V, 1)

    def _power(self, V: np.ndarray, exponent: float) -> np.ndarray:
        """Multiply each row of V (m, p) by a power of Σ.

        A block of b features has the eigenvalue 1 + (b − 1)rho along its mean, and 1 − rho in every other direction.
        """
        along, across = (1 + (self._sizes - 1) * self._rho) ** exponent, (1 - self._rho) ** exponent
        means = np.add.reduceat(V, self._starts, axis=1) / self._sizes
        return across * V + np.repeat((along - across) * means, self._sizes, axis=1)


def _covariance(p: int, correlation: str, rho: float, block_size: int) -> _Autoregressive | _Blocks:
    if correlation not in DESIGNS:
        raise ValueError(f"correlation must be one of {', '.join(DESIGNS)}, not {correlation!r}")
    if not (is_finite_number(rho) and -1 < rho < 1):
        raise ValueError(f"rho must lie strictly between -1 and 1, not {rho!r}")
    if correlation in ("identity", "ar1"):
        return _Autoregressive(float(rho) if correlation == "ar1" else 0.0)
    width = p if correlation == "equal" else min(block_size, p)
    if 1 + (width - 1) * rho <= 0:
        raise ValueError(f"{width} features cannot all have the correlation {rho}: rho must exceed -1/{width - 1}")
    return _Blocks(float(rho), p, width)


def _signals(p: int, n_classes: int, nonzero: int, size: Any) -> np.ndarray:
    """Return each class's signal vector, of shape (G, p). That of class 0 is zero."""
    is_list = isinstance(size, list | tuple) or (isinstance(size, np.ndarray) and size.ndim == 1)
    if not (is_finite_number(size) or (is_list and len(size) > 0 and all(map(is_finite_number, size)))):
        raise ValueError(f"size must be a finite number or a list of them, not {size!r}")
    length = len(size) if is_list else nonzero
    needed = (n_classes - 1) * length
    if needed > p:
        fix = "shorten size" if is_list else "lower nonzero"
        raise ValueError(f"the signal of {n_classes} classes takes {needed} features, but p is {p}: raise p or {fix}")
    signals = np.zeros((n_classes, p))
    for k in range(1, n_classes):
        signals[k, (k - 1) * length : k * length] = size
    return signals
