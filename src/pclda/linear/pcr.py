"""PCLDA: discriminant analysis on principal components (Bing and Wegkamp, Annals of Statistics, 2023)."""

import warnings

import numpy as np

from pclda.errors import FitError
from pclda.linear.rule import LinearRule, class_means, log_odds_unit, plug_in_formula
from pclda.linear.spectrum import Spectrum


def select_rank(spectrum: Spectrum) -> int:
    """K̂: the k below ⌊min(n, p)/4.2⌋ that minimizes Σⱼ>ₖ σⱼ² / (np − 2.1(n + p)k)."""
    n, p = spectrum.n, spectrum.p
    ranks = np.arange(max(10 * min(n, p) // 42, 1))
    tails = np.cumsum(spectrum.eigenvalues(accurate=len(ranks))[::-1])[::-1]
    return int(np.argmin(tails[ranks] / (float(n) * p - 2.1 * (n + p) * ranks)))


def fit_pclda(X: np.ndarray, y: np.ndarray, basis_from: Spectrum, n_components: int | None) -> tuple[LinearRule, int]:
    """The rule θ̂ = B(ΠXB)⁺y and the rank of B, the leading right singular vectors of `basis_from`."""
    basis_from.warn_if_oversized()
    wants_components = n_components != 0
    if n_components is None:
        n_components = select_rank(basis_from)
    elif n_components > min(basis_from.n, basis_from.p):
        raise FitError(
            f"n_components={n_components} exceeds n_samples={basis_from.n} or n_features={basis_from.p} "
            "of the rows that give the components"
        )
    components = basis_from.leading(n_components)
    rank, n_classes = len(components.s), int(y.max()) + 1
    if rank == 0:
        if wants_components:
            message = "PCLDA found no component, and predicts the larger class: set n_components to keep some"
            warnings.warn(message, UserWarning, stacklevel=2)
        return _prior_rule(y, X.shape[1], basis_from.center), 0
    if n_classes == 2 and X is basis_from.X:
        # The scores on a sample's own components are orthogonal, so the regression needs no second decomposition.
        fitted = components.U.T @ (y - y.sum() / len(y) * basis_from.center)
        theta = components.expand(fitted / components.s)
        return _two_class_rule(theta, components.U @ fitted + basis_from.mean @ theta, y, basis_from.center), rank
    B = components.expand(np.eye(rank))
    projected = Spectrum(X @ B, basis_from.center)
    if n_classes > 2:
        coef, intercepts = _lda(projected, y, n_classes)
        return LinearRule(coef @ B.T, intercepts, log_odds_unit=1.0), rank
    beta = projected.least_squares(y)
    return _two_class_rule(B @ beta, projected.X @ beta, y, basis_from.center), rank


def _two_class_rule(theta: np.ndarray, scores: np.ndarray, y: np.ndarray, center: bool) -> LinearRule:
    """`scores` is Xθ."""
    means_and_share = *class_means(scores, y), np.count_nonzero(y) / len(y)
    # The unit vanishes when the components fit the labels exactly, and the probabilities are then 0 and 1.
    unit = max(log_odds_unit(*means_and_share), 1e-16) if center else None
    return LinearRule(theta, plug_in_formula(*means_and_share), log_odds_unit=unit, on_beta_scale=True)


def _prior_rule(y: np.ndarray, p: int, center: bool) -> LinearRule:
    """With no component left, vote for the largest class."""
    priors = np.bincount(y) / len(y)
    if len(priors) == 2:
        return _two_class_rule(np.zeros(p), np.zeros(len(y)), y, center)
    return LinearRule(np.zeros((len(priors), p)), np.log(priors), log_odds_unit=1.0)


def _lda(projected: Spectrum, y: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each class's LDA score on the components, with the maximum-likelihood covariance."""
    components = projected.leading()
    U = components.U  # whitened, so that a singular covariance shows on an absolute scale
    means = np.array([U[y == k].mean(axis=0) for k in range(n_classes)])
    scatter = (U - means[y]).T @ (U - means[y])
    if np.any(np.linalg.eigvalsh(scatter) < 1e-10):
        raise FitError("the components do not vary within the classes: choose a smaller n_components")
    weights = len(y) * np.linalg.solve(scatter, means.T)
    coef = components.expand(weights / components.s[:, None]).T
    intercept = np.log(np.bincount(y) / len(y)) - (means * weights.T).sum(axis=1) / 2
    return coef, intercept - coef @ projected.mean
