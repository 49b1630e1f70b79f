"""Slopes of the excess risk on log axes, beside those of the theory's rates."""

from typing import Any

import numpy as np
import pandas as pd

from pclda import theory
from pclda.summary.results import Results

_COLUMNS = "method x x_low x_high points slope slope_low slope_high log_intercept term term_slope".split()  # noqa: SIM905


def fit_slope(x: np.ndarray, mean: np.ndarray, mcse: np.ndarray) -> tuple[float, float, float]:
    """Least squares of log mean on log x: the slope, its Monte Carlo standard error, and the intercept."""
    deviations = np.log(x) - np.log(x).mean()
    weights = deviations / (deviations @ deviations)
    slope = float(weights @ np.log(mean))
    # Cells are independent, and the standard error of log mean is mcse/mean.
    return (slope, float(np.linalg.norm(weights * mcse / mean)), float(np.mean(np.log(mean) - slope * np.log(x))))


def slopes(results: Results, key: str, low: float | None, high: float | None) -> pd.DataFrame:
    """A row for each method: its slope, and the largest term of its bound over the fitted cells."""
    cells, rows = results.cells.assign(x=results.values_of(key)), []
    cells = cells[cells["x"].between(low or 0, high or np.inf)]
    excess = results.summary[(results.summary["metric"] == "excess_risk") & (results.summary["mean"] > 0)]
    for method, competitor in results.competitors.items():
        points = cells.merge(excess.loc[excess["variant"] == method, ["cell", "mean", "mcse"]], on="cell")
        row: dict[str, Any] = {"method": method, "x": key, "points": len(points)}
        if len(points) >= 2:
            x = points["x"].to_numpy(float)
            slope, error, intercept = fit_slope(x, points["mean"].to_numpy(), points["mcse"].to_numpy())
            row |= {"x_low": x.min(), "x_high": x.max(), "slope": slope, "log_intercept": intercept}
            row |= {"slope_low": slope - 1.96 * error, "slope_high": slope + 1.96 * error}
            # A variant of the user's may have left the theorem's conditions.
            if competitor.own_number is None and (theorem := competitor.variant.method.theorem):
                terms = pd.DataFrame(theory.rate_terms(theorem, c.n, c.p, c.K, c.xi) for c in points.itertuples())
                row["term"] = np.log(terms).mean().idxmax()
                row["term_slope"] = round(fit_slope(x, terms[row["term"]].to_numpy(), 0 * x)[0], 6) + 0
        rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)
