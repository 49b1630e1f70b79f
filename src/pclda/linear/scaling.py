"""Putting features, or samples, on one scale."""

import numpy as np

from pclda.linear.spectrum import centre


def standardize(X: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """X and the others, by the means and standard deviations of X. A gene constant in X becomes zero."""
    mean, centred = centre(X)
    sd = np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(X) - 1))
    scale = np.divide(1, sd, out=np.zeros_like(sd), where=sd > 0)
    centred *= scale
    return [centred, *((other - mean) * scale for other in others)]


def normal_scores(X: np.ndarray) -> np.ndarray:
    """Each row's values replaced by Φ⁻¹((rank − ½)/p). Tied values share their mean rank."""
    from scipy.stats import norm, rankdata  # slow to import

    return np.asarray(norm.ppf((rankdata(X, axis=1) - 0.5) / X.shape[1]))
