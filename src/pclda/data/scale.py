"""Whether new samples are plainly on another scale than those that a rule was fitted to."""

import numpy as np


def warn_of_another_scale(X: np.ndarray, mean: np.ndarray, sd: np.ndarray, name: str) -> list[str]:
    """`mean` and `sd` are the training genes'. Both they and X have been transformed."""
    if not (varying := sd > 0).any():
        return []
    distance = float(np.median(np.median(np.abs(X[:, varying] - mean[varying]) / sd[varying], axis=1)))
    # The logarithm of logarithms can land near the means, but flattens the differences between the genes.
    spread = float(np.median(X.std(axis=1)) / np.sqrt(mean.var() + np.mean(sd**2)))
    if distance > 3:
        sign = f"a typical value lies {distance:,.0f} standard deviations from its gene's training mean"
    elif len(mean) >= 20 and not 1 / 3 < spread < 3:
        sign = f"the spread of the genes within a sample is {spread:.2g} times that in training"
    else:
        return []
    return [f"{name} seems to be on another scale, such as counts for logarithms: {sign}. Its calls may mean nothing"]
