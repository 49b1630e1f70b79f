"""How far a fitted direction is from the best one."""

from typing import Any

import numpy as np


def angle(estimator: Any, X: np.ndarray, y: np.ndarray, model: Any) -> float | None:
    if not hasattr(model, "bayes"):
        return None  # not applicable
    fitted, best = estimator.coef_.ravel(), model.bayes.coef_.ravel()
    if not fitted.any():
        return 90.0
    cosine = fitted @ best / (np.linalg.norm(fitted) * np.linalg.norm(best))
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))
