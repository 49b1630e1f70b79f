"""These functions put the features, or the samples, on one scale."""

import numpy as np

from pclda.linear.spectrum import centre


def standardize(X: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """Standardize X (n, p) and the others by the means and standard deviations of X. A constant feature becomes 0."""
    mean, centred = centre(X)
    sd = _sds(centred)
    centred *= _inverse(sd)
    return [centred, *(rescale(other, mean, sd) for other in others)]


def means_and_sds(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean (p,) and the standard deviation (p,) of each column of X (n, p)."""
    mean, centred = centre(X)
    return mean, _sds(centred)


def rescale(X: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Standardize new rows X (n, p) by these means (p,) and standard deviations (p,)."""
    rescaled = X - mean
    rescaled *= _inverse(sd)
    return rescaled


def _sds(centred: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(centred) - 1))


def _inverse(sd: np.ndarray) -> np.ndarray:
    return np.divide(1, sd, out=np.zeros_like(sd), where=sd > 0)


def normal_scores(X: np.ndarray) -> np.ndarray:
    """Replace each row's values in X (n, p) by Φ⁻¹((rank − ½)/p). Tied values share their mean rank."""
    from scipy.stats import norm, rankdata  # It is slow to import.

    return np.asarray(norm.ppf((rankdata(X, axis=1) - 0.5) / X.shape[1]))
