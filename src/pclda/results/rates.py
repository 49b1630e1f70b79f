"""Slopes of the excess risk on log axes, beside those of the theory's rates."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pclda.results.claims.across_cells import Series, combined_mcse, series_of
from pclda.results.results import Results

#: What the theory's rates bound.
BOUNDED_METRIC = "excess_risk"


@dataclass(frozen=True)
class Slope:
    """A row of slopes.csv. With fewer than two points nothing is fitted, and without a theorem there is no term."""

    method: str
    x: str
    x_low: float = math.nan
    x_high: float = math.nan
    points: int = 0
    slope: float = math.nan
    slope_low: float = math.nan
    slope_high: float = math.nan
    log_intercept: float = math.nan
    term: str | None = None
    term_slope: float = math.nan


def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Least squares of log y on log x: the slope and the intercept."""
    slope = float(_slope_weights(x) @ np.log(y))
    return slope, float(np.mean(np.log(y) - slope * np.log(x)))


def slope_mcse(x: np.ndarray, series: list[Series], has_common_draws: bool) -> float:
    """Of that slope, where y is the mean of each series. To first order, the error of log y is that of y over y."""
    weights = _slope_weights(x) / [np.mean(list(values.values())) for values in series]
    return combined_mcse(list(zip(weights.tolist(), series, strict=True)), has_common_draws)


def _slope_weights(x: np.ndarray) -> np.ndarray:
    deviations = np.log(x) - np.log(x).mean()
    return deviations / (deviations @ deviations)


def slopes(results: Results, key: str, low: float | None, high: float | None) -> list[Slope]:
    """For each method: its slope, and the largest term of its bound over the fitted cells."""
    values, series, found = results.values_of(key), series_of(results, BOUNDED_METRIC), []
    window = [cell for cell, value in enumerate(values) if (low or 0) <= value <= (high or math.inf)]
    for method, competitor in results.competitors.items():
        cells = [cell for cell in window if results.mean(cell, method, BOUNDED_METRIC) > 0]
        if len(cells) < 2:
            found.append(Slope(method, key, points=len(cells)))
            continue
        x = np.array([values[cell] for cell in cells], dtype=float)
        slope, intercept = fit_line(x, np.array([results.mean(cell, method, BOUNDED_METRIC) for cell in cells]))
        error = slope_mcse(x, [series[cell, method] for cell in cells], results.scenario.has_common_draws)
        interval = slope - 1.96 * error, slope + 1.96 * error
        fitted = Slope(method, key, float(x.min()), float(x.max()), len(cells), slope, *interval, intercept)
        # A variant of the user's may have left the theorem's conditions.
        theorem = competitor.variant.method.theorem
        if competitor.own_number is None and theorem and _is_covered(results, theorem, cells):
            term, sizes = _largest_term(results, theorem, cells)
            fitted = replace(fitted, term=term, term_slope=round(fit_line(x, sizes)[0], 6) + 0)
        found.append(fitted)
    return found


def _is_covered(results: Results, theorem: str, cells: list[int]) -> bool:
    from pclda.theory.bounds import why_no_rate

    records = [results.cell_records[cell] for cell in cells]
    return not any(why_no_rate(theorem, int(r["n"]), int(r["p"]), int(r["K"]), float(r["xi"])) for r in records)


def _largest_term(results: Results, theorem: str, cells: list[int]) -> tuple[str, np.ndarray]:
    """Its name, and its size in each cell."""
    from pclda.theory import rate_terms  # slow to import, and few scenarios have rates

    records = [results.cell_records[cell] for cell in cells]
    terms = [rate_terms(theorem, int(r["n"]), int(r["p"]), int(r["K"]), float(r["xi"])) for r in records]
    sizes = {name: np.array([in_cell[name] for in_cell in terms]) for name in terms[0]}
    largest = max(sizes, key=lambda name: np.log(sizes[name]).mean())
    return largest, sizes[largest]
