"""The factor model: its parameters, its samples and the exact risk of a linear rule."""

import math
from typing import Any, NamedTuple

import numpy as np

from pclda.models.classifier import BayesClassifier
from pclda.models.noise import CORRELATIONS, NOISES, Noise, ar1_correlation


class Sample(NamedTuple):
    """Features X (n, p), labels y (n,) in {0, 1}, and the latent factors Z (n, K)."""

    X: np.ndarray
    y: np.ndarray
    Z: np.ndarray


def normal_cdf(x: float) -> float:
    """Φ, accurate far into the lower tail."""
    return math.erfc(-x / math.sqrt(2)) / 2


class FactorModel:
    """The latent factor model X = AZ + W, in which only the K factors Z differ between the two classes.

    Given the class k, Z is N(αₖ, Σ_{Z|Y}). The noise W is independent of both. The loadings A, and any other
    random parameter, are drawn once, when the model is made.

    Parameters
    ----------
    p : int
        The number of features.
    K : int
        The number of latent factors, at most p.
    eta : float
        The signal strength η: the squared distance between the class means of Z.
    sigma_A : float, default=0.3
        The standard deviation of the entries of A.
    pi1 : float, default=0.5
        The probability of class 1. The class means are placed so that E[Z] = 0.
    covariance : {"identity", "correlated"}, default="identity"
        With "correlated", neighbouring factors and neighbouring noise terms have the correlation −0.5, and the
        factors' variances are drawn from Unif(1, 3).
    noise : {"gaussian", "rademacher", "student_t"}, default="gaussian"
        The law of the noise before it is correlated. Each has variance 1.
    noise_df : float, default=5.0
        The degrees of freedom of "student_t", above 2.
    random_state : int, numpy.random.Generator or None, default=None
        Seeds the parameters, and the samples that are given no seed of their own.

    Attributes
    ----------
    A : ndarray of shape (p, K)
    alpha : ndarray of shape (2, K)
        The class means α₀ and α₁.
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
        random_state: Any = None,
    ) -> None:
        requirements = {
            "p and K must be whole numbers with 1 ≤ K ≤ p": 1 <= K <= p and p % 1 == K % 1 == 0,
            "eta must be finite and not negative": 0 <= eta < math.inf,
            "sigma_A must be finite and not negative": 0 <= sigma_A < math.inf,
            "pi1 must lie strictly between 0 and 1": 0 < pi1 < 1,
            f"covariance must be one of {', '.join(CORRELATIONS)}": covariance in CORRELATIONS,
            f"noise must be one of {', '.join(NOISES)}": noise in NOISES,
            "noise_df must be finite and exceed 2": 2 < noise_df < math.inf,
        }
        if unmet := [text for text, met in requirements.items() if not met]:
            raise ValueError("; ".join(unmet))
        self.p, self.K, self.eta, self.sigma_A, self.pi1 = int(p), int(K), eta, sigma_A, pi1
        self._noise = Noise(CORRELATIONS[covariance], noise, noise_df)
        self._rng = np.random.default_rng(random_state)

        d = np.full(self.K, math.sqrt(eta / K))
        self.alpha = np.array([-pi1 * d, (1 - pi1) * d])
        sd = np.sqrt(self._rng.uniform(1, 3, self.K)) if covariance == "correlated" else np.ones(self.K)
        self.Sigma_ZY = ar1_correlation(self.K, self._noise.rho) * np.outer(sd, sd)
        self.Sigma_Z = self.Sigma_ZY + pi1 * (1 - pi1) * np.outer(d, d)
        self._Sigma_ZY_root = np.linalg.cholesky(self.Sigma_ZY)
        self.A = sigma_A * self._draw_unit_loadings()

    def sample(self, n: int, random_state: Any = None) -> Sample:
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
            Labels 0 and 1. The class sizes are random.
        Z : ndarray of shape (n, K)
            The latent factors.
        """
        rng = self._rng if random_state is None else np.random.default_rng(random_state)
        y, Z = self._draw_latent(n, rng)
        return Sample(self._observe(Z, rng), y, Z)

    def risk(self, coef: Any, intercept: Any) -> float:
        """The exact error probability of the rule that predicts 1 where x·coef + intercept > 0.

        Parameters
        ----------
        coef : array-like of shape (p,) or (1, p)
        intercept : float or array-like of shape (1,)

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
        theta, b = self._as_rule(coef, intercept)
        return self._score_risks(self.A.T @ theta, b, self._noise.variance(theta))[0]

    @property
    def bayes(self) -> BayesClassifier:
        """The best classifier of X, with `predict`, `predict_proba`, `coef_` and `intercept_`. Gaussian noise only."""
        theta, intercept = self._log_odds_rule()
        return BayesClassifier(np.array([np.zeros_like(theta), theta]), np.array([0, intercept]))

    def _log_odds_rule(self) -> tuple[np.ndarray, float]:
        if self._noise.kind != "gaussian":
            raise ValueError(f"the best rule on X has no closed form under {self._noise.kind} noise")
        # Woodbury: (AΣAᵀ + Σ_W)⁻¹A = Σ_W⁻¹A (I + ΣAᵀΣ_W⁻¹A)⁻¹.
        weighted = self._noise.solve(self.A)
        inner = np.eye(self.K) + self.Sigma_ZY @ (self.A.T @ weighted)
        theta = weighted @ np.linalg.solve(inner, self.alpha[1] - self.alpha[0])
        midpoint = self.alpha.mean(axis=0) @ (self.A.T @ theta)
        return theta, float(math.log(self.pi1 / (1 - self.pi1)) - midpoint)

    def _as_rule(self, coef: Any, intercept: Any) -> tuple[np.ndarray, float]:
        theta, b = np.asarray(coef, dtype=float).ravel(), np.asarray(intercept, dtype=float).ravel()
        if len(theta) != len(self.A) or len(b) != 1 or not np.isfinite([*b, theta.sum()]).all():
            raise ValueError(f"a rule needs {len(self.A)} finite coefficients and one finite intercept")
        return theta, float(b[0])

    def _score_risks(self, u: np.ndarray, b: float, noise_variance: float) -> tuple[float, float]:
        """The risk of the score uᵀZ + b + N(0, noise_variance), and the plain mean of its two class errors."""
        s = math.sqrt(u @ self.Sigma_ZY @ u + noise_variance)
        mean0, mean1 = (self.alpha @ u + b).tolist()
        error0, error1 = (normal_cdf(mean0 / s), normal_cdf(-mean1 / s)) if s else (float(b > 0), float(b <= 0))
        return self.pi1 * error1 + (1 - self.pi1) * error0, (error0 + error1) / 2

    def _draw_unit_loadings(self) -> np.ndarray:
        return self._rng.standard_normal((self.p, self.K))

    def _draw_latent(self, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        y = (rng.random(n) < self.pi1).astype(int)
        return y, self.alpha.take(y, axis=0) + rng.standard_normal((n, self.K)) @ self._Sigma_ZY_root.T

    def _observe(self, Z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        X = Z @ self.A.T
        # A few rows at a time stay in the processor's cache while they are filtered.
        step = max(1, 32_768 // self.p)
        for start in range(0, len(X), step):
            rows = X[start : start + step]
            rows += self._noise.draw(len(rows), self.p, rng)
        return X
