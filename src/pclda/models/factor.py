"""This module has the factor model: its parameters, its samples and the exact risk of a linear classifier."""

import math
from typing import Any, NamedTuple

import numpy as np

from pclda.linear.rule import LinearRule
from pclda.models.classifier import BayesClassifier, bayes_rule
from pclda.models.labels import Labels
from pclda.models.noise import CORRELATIONS, NOISES, Noise, ar1_correlation
from pclda.models.risk import checked_rule, class_errors
from pclda.models.streams import Streams, as_streams

#: With `covariance="correlated"`, the variance of each factor is uniform on this interval.
VARIANCE_RANGE = (1, 3)


class Sample(NamedTuple):
    """A sample has the features X (n, p), the labels y (n,), and the latent factors Z (n, K)."""

    X: np.ndarray
    y: np.ndarray
    Z: np.ndarray


def loaded_features(p: int, loading_share: float) -> int:
    """Return ⌈loading_share·p⌉. It gives 7 for 0.07·100, although that product is a little more in floating point."""
    return math.ceil(loading_share * p * (1 - 1e-14))


def check_parameters(
    p: float,
    K: float,
    eta: float,
    sigma_A: float,
    covariance: str,
    noise: str = "gaussian",
    noise_df: float = 5.0,
    classes: int = 2,
    loading_share: float = 1.0,
) -> None:
    """Raise a ValueError that lists each parameter of the factor model that is out of its range."""
    requirements = {
        "p and K must be whole numbers with 1 ≤ K ≤ p": 1 <= K <= p and p % 1 == K % 1 == 0,
        "eta must be finite and not negative": 0 <= eta < math.inf,
        "sigma_A must be finite and not negative": 0 <= sigma_A < math.inf,
        "classes must be at most K + 1": classes <= max(K + 1, 2),
        "loading_share must be above 0 and at most 1": 0 < loading_share <= 1,
        f"covariance must be one of {', '.join(CORRELATIONS)}": covariance in CORRELATIONS,
        f"noise must be one of {', '.join(NOISES)}": noise in NOISES,
        "noise_df must be finite and exceed 2": 2 < noise_df < math.inf,
    }
    unmet = [text for text, is_met in requirements.items() if not is_met]
    if unmet:
        raise ValueError("; ".join(unmet))


class FactorModel:
    """The latent factor model X = AZ + W, in which only the K factors Z differ between the classes.

    Given the class k, Z is N(αₖ, Σ_{Z|Y}). The noise W is independent of both. The loadings A, and any other
    random parameter, are drawn once, when the model is made.

    Parameters
    ----------
    p : int
        The number of features.
    K : int
        The number of latent factors, at most p.
    eta : float
        The signal strength η: the squared distance between any two class means of Z.
    sigma_A : float, default=0.3
        The standard deviation of the entries of A.
    pi1 : float, default=0.5
        The probability of class 1, with two classes. The class means are placed so that E[Z] = 0.
    covariance : {"identity", "correlated"}, default="identity"
        With "correlated", neighbouring factors and neighbouring noise terms have the correlation −0.5, and the
        factors' variances are drawn from Unif(1, 3).
    noise : {"gaussian", "rademacher", "student_t"}, default="gaussian"
        The law of the noise before it is correlated. Each has variance 1.
    noise_df : float, default=5.0
        The degrees of freedom of "student_t", above 2.
    classes : int, default=2
        The number of classes, at most K + 1. More than two are equally likely, and their means are the corners of a
        regular simplex in the first classes − 1 factors.
    loading_share : float, default=1.0
        The first ⌈loading_share·p⌉ features have loadings, and the others are noise alone.
    label_noise : float, default=0.0
        The probability that a training label is replaced by one of the others.
    class_sizes : {"random", "fixed"}, default="random"
        With "fixed", a training sample of n rows has n·πₖ of each class, rounded so that they add up to n.
    random_state : int, numpy.random.Generator or None, default=None
        Seeds the parameters, and the samples that are given no seed of their own.

    Attributes
    ----------
    A : ndarray of shape (p, K)
    n_classes : int
    priors : ndarray of shape (n_classes,)
        The class probabilities.
    alpha : ndarray of shape (n_classes, K)
        The class means αₖ.
    Sigma_ZY, Sigma_Z : ndarray of shape (K, K)
        The covariance of Z within a class, and overall.

    References
    ----------
    Bing and Wegkamp (2023), Annals of Statistics, 1232–1257, doi:10.1214/23-AOS2289.

    Examples
    --------
    >>> from pclda import PCLDA, FactorModel
    >>> model = FactorModel(p=1000, K=5, eta=8, random_state=0)
    >>> fit = PCLDA().fit(*model.sample(100)[:2])
    >>> 0.078 < model.risk(fit.coef_, fit.intercept_) < 0.12
    True
    """

    def __init__(
        self,
        p: int,
        K: int,
        eta: float,
        *,
        sigma_A: float = 0.3,
        pi1: float = 0.5,
        covariance: str = "identity",
        noise: str = "gaussian",
        noise_df: float = 5.0,
        classes: int = 2,
        loading_share: float = 1.0,
        label_noise: float = 0.0,
        class_sizes: str = "random",
        random_state: Any = None,
    ) -> None:
        self._labels = Labels(classes, pi1, label_noise, class_sizes)
        check_parameters(p, K, eta, sigma_A, covariance, noise, noise_df, classes, loading_share)
        self.p, self.K, self.eta, self.sigma_A, self.pi1 = int(p), int(K), eta, sigma_A, pi1
        self.covariance = covariance
        self.priors, self.n_classes = self._labels.priors, int(classes)
        self._noise = Noise(CORRELATIONS[covariance], noise, noise_df)
        self._loaded = loaded_features(self.p, loading_share)
        self._streams = streams = as_streams(random_state)

        self.alpha = _class_means(self.K, eta, self.priors)
        variances = np.ones(self.K)
        if covariance == "correlated":
            variances = streams.of("variances").uniform(*VARIANCE_RANGE, self.K)
        self.Sigma_ZY = ar1_correlation(self.K, self._noise.rho) * np.outer(np.sqrt(variances), np.sqrt(variances))
        self.Sigma_Z = self.Sigma_ZY + self.alpha.T * self.priors @ self.alpha
        self._Sigma_ZY_root = np.linalg.cholesky(self.Sigma_ZY)
        self.A = sigma_A * self._draw_unit_loadings(streams.of("loadings"))

    def sample(self, n: int, random_state: Any = None, *, test: bool = False) -> Sample:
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
        Z : ndarray of shape (n, K)
            The latent factors.
        """
        streams = self._streams if random_state is None else as_streams(random_state)
        y, Z = self._draw_latent(n, streams, test)
        X = self._observe(Z, streams.of("noise"))
        return Sample(X, self._labels.as_recorded(y, streams, test), Z)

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

        Raises
        ------
        ValueError
            If the noise is not Gaussian, for then there is no formula.
        """
        if self._noise.kind != "gaussian":
            raise ValueError(f"the risk has no closed form under {self._noise.kind} noise: use a test sample")
        rule = checked_rule(coef, intercept, len(self.A), self.n_classes)
        return float(self.priors @ class_errors(rule, self._score_law))

    @property
    def bayes(self) -> BayesClassifier:
        """Return the Bayes classifier of X, with `predict`, `coef_` and so on. It needs Gaussian noise."""
        return BayesClassifier(self._best_rule())

    def _best_rule(self, on_Z: bool = False) -> LinearRule:
        """Return the Bayes classifier of X, or of Z. Its scores are log-odds."""
        if on_Z:
            coef = np.linalg.solve(self.Sigma_ZY, self.alpha.T).T
            return bayes_rule(coef, self.alpha, self.priors)
        if self._noise.kind != "gaussian":
            raise ValueError(f"the Bayes classifier of X has no closed form under {self._noise.kind} noise")
        # Woodbury's identity gives (AΣAᵀ + Σ_W)⁻¹A = Σ_W⁻¹A (I + ΣAᵀΣ_W⁻¹A)⁻¹.
        weighted = self._noise.solve(self.A)
        inner = np.eye(self.K) + self.Sigma_ZY @ (self.A.T @ weighted)
        coef = (weighted @ np.linalg.solve(inner, self.alpha.T)).T
        return bayes_rule(coef, self.alpha @ self.A.T, self.priors)

    def _score_law(self, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the law of the scores of X for `coef` (m, p), as `ScoreLaw` defines it. The noise must be Gaussian."""
        means, root = self._factor_score_law(coef @ self.A)
        return means, np.concatenate([root, self._noise.on_innovations(coef)], axis=1)

    def _factor_score_law(self, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the law of the scores of Z for `coef` (m, K), as `ScoreLaw` defines it."""
        return self.alpha @ coef.T, coef @ self._Sigma_ZY_root

    def _draw_unit_loadings(self, rng: np.random.Generator) -> np.ndarray:
        A = np.zeros((self.p, self.K))
        rng.standard_normal(out=A[: self._loaded])
        return A

    def _draw_latent(self, n: int, streams: Streams, test: bool) -> tuple[np.ndarray, np.ndarray]:
        """Draw the true classes (n,) and the factors (n, K)."""
        y = self._labels.draw(n, streams, test, descending=True)
        within = streams.of("factors").standard_normal((n, self.K)) @ self._Sigma_ZY_root.T
        return y, self.alpha.take(y, axis=0) + within

    def _observe(self, Z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return X = AZ + W, of shape (n, p), with new noise."""
        X = Z @ self.A.T
        # A few rows at a time stay in the processor's cache while they are filtered.
        step = max(1, 32_768 // X.shape[1])
        for start in range(0, len(X), step):
            rows = X[start : start + step]
            rows += self._noise.draw(len(rows), X.shape[1], rng)
        return X


def _class_means(K: int, eta: float, priors: np.ndarray) -> np.ndarray:
    """Return the class means (G, K). Their weighted mean is 0, and each pair is at the squared distance eta."""
    if len(priors) == 2:
        return np.outer([-priors[1], priors[0]], np.full(K, math.sqrt(eta / K)))
    means = np.zeros((len(priors), K))
    # These are Helmert's contrasts: factor j − 1 sets class j apart from the earlier ones.
    for j in range(1, len(priors)):
        step = math.sqrt(eta / (2 * j * (j + 1)))
        means[:j, j - 1], means[j, j - 1] = -step, j * step
    return means
