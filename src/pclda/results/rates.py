"""Fit the slope of the excess risk on logarithmic axes, and compare it with the slope of the theory's bound."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pclda.results.claims.across_cells import Series, combined_mcse, series_of
from pclda.results.results import Results

#: The theory's rates are bounds on this metric.
BOUNDED_METRIC = "excess_risk"


@dataclass(frozen=True)
class Slope:
    """This is a row of slopes.csv. A slope needs two points, and a term needs a theorem that covers them all."""

    method: str
    x: str
    x_low: float = math.nan
    x_high: float = math.nan
    points: int = 0
    slope: float = math.nan
    slope_low: float = math.nan
    slope_high: float = math.nan
    log_intercept: float = math.nan
    #: The largest term of the method's bound, and the slope of that term.
    term: str | None = None
    term_slope: float = math.nan
    #: If the method has a theorem and no term is given, this says which assumption the cells do not meet.
    note: str = ""


def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return the slope and the intercept of the least-squares line of log y on log x. Both have shape (m,)."""
    slope = float(_slope_weights(x) @ np.log(y))
    return slope, float(np.mean(np.log(y) - slope * np.log(x)))


def slope_mcse(x: np.ndarray, series: list[Series], has_common_draws: bool) -> float:
    """Return the Monte Carlo standard error of that slope by the delta method. Here y[i] is the mean of series[i]."""
    weights = _slope_weights(x) / [np.mean(list(values.values())) for values in series]
    return combined_mcse(list(zip(weights.tolist(), series, strict=True)), has_common_draws)


def _slope_weights(x: np.ndarray) -> np.ndarray:
    deviations = np.log(x) - np.log(x).mean()
    return deviations / (deviations @ deviations)


def slopes(results: Results, key: str, low: float | None, high: float | None) -> list[Slope]:
    """Return the slope of each method along `key`, fitted to the cells in which `key` is between `low` and `high`."""
    values, series, found = results.values_of(key), series_of(results, BOUNDED_METRIC), []
    window = [cell for cell, value in enumerate(values) if (low or 0) <= value <= (high or math.inf)]
    for method, competitor in results.competitors.items():
        cells = [cell for cell in window if results.mean(cell, method, BOUNDED_METRIC) > 0]
        if len({values[cell] for cell in cells}) < 2:
            found.append(Slope(method, key, points=len(cells)))
            continue
        x = np.array([values[cell] for cell in cells], dtype=float)
        slope, intercept = fit_line(x, np.array([results.mean(cell, method, BOUNDED_METRIC) for cell in cells]))
        error = slope_mcse(x, [series[cell, method] for cell in cells], results.scenario.has_common_draws)
        interval = slope - 1.96 * error, slope + 1.96 * error
        fitted = Slope(method, key, float(x.min()), float(x.max()), len(cells), slope, *interval, intercept)
        # A user's variant of a method has other parameters, to which the theorem may not apply.
        theorem = competitor.variant.method.theorem if competitor.own_number is None else None
        found.append(_with_largest_term(fitted, results, theorem, cells, x) if theorem else fitted)
    return found


def _with_largest_term(fitted: Slope, results: Results, theorem: str, cells: list[int], x: np.ndarray) -> Slope:
    """Add the term of the bound that is largest over these cells, or the reason why the theorem does not apply."""
    from pclda.theory.bounds import rate_terms, why_no_rate  # it is slow to import, and few scenarios have rates

    xi, terms = results.values_of("xi"), []
    for cell in cells:
        values = results.scenario.cells[cell].values
        sizes = values["n"], values["p"], values["K"], xi[cell]
        reason = why_no_rate(theorem, *sizes, n_second=values["n_holdout" if theorem == "GLS" else "n_auxiliary"])
        if reason:
            return replace(fitted, note=reason)
        terms.append(rate_terms(theorem, *sizes))
    by_name = {name: np.array([in_cell[name] for in_cell in terms]) for name in terms[0]}
    largest = max(by_name, key=lambda name: np.log(by_name[name]).mean())
    return replace(fitted, term=largest, term_slope=round(fit_line(x, by_name[largest])[0], 6) + 0)
