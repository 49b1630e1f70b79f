"""Putting features, or samples, on one scale."""

import numpy as np

from pclda.linear.spectrum import centre


def standardize(X: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """X and the others, by the means and standard deviations of X. A gene constant in X becomes zero."""
    mean, centred = centre(X)
    sd = _sds(centred)
    centred *= _inverse(sd)
    return [centred, *(rescale(other, mean, sd) for other in others)]


def means_and_sds(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, centred = centre(X)
    return mean, _sds(centred)


def rescale(X: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """New rows, standardized as the rows with these means and standard deviations were."""
    rescaled = X - mean
    rescaled *= _inverse(sd)
    return rescaled


def _sds(centred: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(centred) - 1))


def _inverse(sd: np.ndarray) -> np.ndarray:
    return np.divide(1, sd, out=np.zeros_like(sd), where=sd > 0)


def normal_scores(X: np.ndarray) -> np.ndarray:
    """Each row's values replaced by Φ⁻¹((rank − ½)/p). Tied values share their mean rank."""
    from scipy.stats import norm, rankdata  # slow to import

    return np.asarray(norm.ppf((rankdata(X, axis=1) - 0.5) / X.shape[1]))
