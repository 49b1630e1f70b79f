"""Fit PCLDA, discriminant analysis on principal components (Bing and Wegkamp, Annals of Statistics, 2023)."""

import warnings

import numpy as np

from pclda.errors import FitError
from pclda.linear import edge
from pclda.linear.loo_scores import loo_scores
from pclda.linear.priors import Priors, class_priors
from pclda.linear.rule import LinearRule, class_means, log_odds_unit, plug_in_formula
from pclda.linear.spectrum import Components, Spectrum


def select_rank(spectrum: Spectrum) -> int:
    """Return K̂, the k below ⌊min(n, p)/4.2⌋ that minimizes Σⱼ>ₖ σⱼ² / (np − 2.1(n + p)k)."""
    n, p = spectrum.n, spectrum.p
    ranks = np.arange(max(10 * min(n, p) // 42, 1))
    tails = np.cumsum(spectrum.eigenvalues(accurate=len(ranks))[::-1])[::-1]
    return int(np.argmin(tails[ranks] / (float(n) * p - 2.1 * (n + p) * ranks)))


def fit_pclda(
    X: np.ndarray,
    y: np.ndarray,
    basis_from: Spectrum,
    n_components: int | str | None,
    scores: str = "training",
    priors: Priors = None,
    groups: np.ndarray | None = None,
) -> tuple[LinearRule, int]:
    """Fit θ̂ = B(ΠXB)⁺y to X (n, p) and y (n,), and return the classifier and the number of columns of B.

    B holds the leading right singular vectors of `basis_from`. `n_components` is a number, None for K̂, or "edge".
    With `scores="leave_one_out"`, `basis_from` must decompose X itself. The direction is then the same, but its scale
    and the intercept come from the scores that each row gets when it, or its group, is left out.
    """
    basis_from.warn_if_oversized()
    n_classes, center = int(y.max()) + 1, basis_from.center
    priors, wanted = class_priors(priors, n_classes), _wanted_rank(basis_from, n_components)
    leaves_out, is_edge = scores == "leave_one_out", n_components == "edge"
    components = basis_from.leading(None if leaves_out else wanted)
    rank = min(len(components.s), wanted)
    if rank == 0:
        if n_components != 0:
            message = "PCLDA found no component, and predicts the larger class: set n_components to keep some"
            warnings.warn(message, UserWarning, stacklevel=2)
        return _constant_rule(y, X.shape[1], center, priors), 0
    if n_classes == 2 and X is basis_from.X and not leaves_out and not is_edge:
        # The scores on a sample's own components are orthogonal, so the regression needs no second decomposition.
        fitted = components.U.T @ (y - y.sum() / len(y) * center)
        theta = components.expand(fitted / components.s)
        return _two_class_rule(theta, components.U @ fitted + basis_from.mean @ theta, y, center, priors), rank

    ranks, size = range(rank, rank + 1), float(len(y))
    if is_edge:
        size = edge.effective_size(components, y, groups if X is basis_from.X else None)
        ranks = edge.candidate_ranks(components.s, size)
    B = components.expand(np.eye(len(components.s), ranks[-1]))
    if leaves_out:
        by_rank = loo_scores(components, ranks, center, groups)
    else:
        XB = X @ B
        by_rank = [XB[:, :k] for k in ranks]
    regressors = edge.best_scores(by_rank, y, size) if is_edge else by_rank[0]
    rank = regressors.shape[1]
    directions = B[:, :rank]
    if leaves_out:
        # Only PCLDA's own discriminant scores are refitted. Refitting all the left-out scores would do harm, because
        # they are noisy wherever the last eigenvalue is close to the next one.
        W = _regression_on_own_components(components, y, center)[:rank]
        directions = directions @ W
        regressors = regressors @ W + basis_from.mean @ directions
    projected = Spectrum(regressors, center)
    if n_classes > 2:
        coef, intercepts = _lda(projected, y, np.bincount(y) / len(y) if priors is None else priors)
        return LinearRule(coef @ directions.T, intercepts, log_odds_unit=1.0), rank
    beta = projected.least_squares(y)
    if leaves_out:
        beta = np.maximum(beta, 0)  # Left-out scores may shrink PCLDA's direction, but never reverse it.
    return _two_class_rule(directions @ beta, regressors @ beta, y, center, priors), rank


def _regression_on_own_components(components: Components, y: np.ndarray, center: bool) -> np.ndarray:
    """Regress the indicator of each class but the first on the training scores, and return the coefficients.

    They have the shape (components, G − 1), and their columns span PCLDA's discriminant directions. The scores are
    orthogonal, so the first k rows are the fit at the rank k.
    """
    indicators = np.eye(y.max() + 1)[y, 1:]
    return components.U.T @ (indicators - center * indicators.mean(axis=0)) / components.s[:, None]


def _wanted_rank(spectrum: Spectrum, n_components: int | str | None) -> int:
    """Return the number of components to compute. The edge rank needs all of them."""
    if n_components is None:
        return select_rank(spectrum)
    if isinstance(n_components, str):
        return min(spectrum.n, spectrum.p)
    if n_components > min(spectrum.n, spectrum.p):
        raise FitError(
            f"n_components={n_components} exceeds n_samples={spectrum.n} or n_features={spectrum.p} "
            "of the rows that give the components"
        )
    return int(n_components)


def _two_class_rule(
    theta: np.ndarray, scores: np.ndarray, y: np.ndarray, center: bool, priors: np.ndarray | None
) -> LinearRule:
    """Add the plug-in intercept to `theta` (p,). `scores` (n,) is Xθ, or its leave-one-out version."""
    means_and_share = *class_means(scores, y), np.count_nonzero(y) / len(y)
    # The unit vanishes when the components fit the labels exactly, and the probabilities are then 0 and 1.
    unit = max(log_odds_unit(*means_and_share), 1e-16) if center else None
    intercept = float(plug_in_formula(*means_and_share, priors))
    return LinearRule(theta, intercept, log_odds_unit=unit, on_beta_scale=True)


def _constant_rule(y: np.ndarray, p: int, center: bool, priors: np.ndarray | None) -> LinearRule:
    """Return the classifier that always predicts the most likely class."""
    shares = np.bincount(y) / len(y)
    if len(shares) == 2:
        return _two_class_rule(np.zeros(p), np.zeros(len(y)), y, center, priors)
    return LinearRule(np.zeros((len(shares), p)), np.log(shares if priors is None else priors), log_odds_unit=1.0)


def _lda(projected: Spectrum, y: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit LDA to k scores, with the maximum-likelihood covariance. Return coefficients (G, k) and intercepts (G,)."""
    components = projected.leading()
    U = components.U  # These scores are whitened, so that a singular covariance shows on an absolute scale.
    means = np.array([U[y == k].mean(axis=0) for k in range(len(priors))])
    scatter = (U - means[y]).T @ (U - means[y])
    if np.any(np.linalg.eigvalsh(scatter) < 1e-10):
        raise FitError("the components do not vary within the classes: choose a smaller n_components")
    weights = len(y) * np.linalg.solve(scatter, means.T)
    coef = components.expand(weights / components.s[:, None]).T
    intercept = np.log(priors) - (means * weights.T).sum(axis=1) / 2
    return coef, intercept - coef @ projected.mean
