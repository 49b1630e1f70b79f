"""Find the best method, and the methods that a paired test cannot tell from it."""

import math
from collections.abc import Callable, Collection, Mapping
from statistics import fmean
from typing import TypeVar

from pclda.results.results import Difference, Results
from pclda.study.scenario import Scenario

LEVEL = 0.05

Key = TypeVar("Key")
#: It takes two methods' differences by cell, and returns the standard error of their mean, and its degrees of freedom.
ErrorOfMean = Callable[[Results, tuple[str, str], str, Mapping[int, Difference]], tuple[float, float]]


def contenders(scenario: Scenario) -> list[str]:
    """Return the titles of the methods that can be the best. An oracle knows the true model, and does not compete."""
    return [competitor.title for competitor in scenario.competitors if not competitor.is_oracle]


def mostly_failed(results: Results, cell: int, variant: str) -> bool:
    """Return whether half or more of a method's fits failed. Its mean then covers only the easy replicates."""
    row = results.row(cell, variant, "test_error")
    return bool(row and row.failed and row.failed >= row.replicates)


def loss(results: Results, metric: str, value: float) -> float:
    """Return a value with the sign that makes lower better."""
    return -value if results.scenario.metrics[metric].better == "higher" else value


def gaps(results: Results, cell: int, metric: str, among: Collection[str] | None = None) -> dict[str, float]:
    """Return each method's distance from the best one, among these methods or else among all contenders.

    A method that has no value, or that mostly failed, is left out.
    """
    if results.scenario.metrics[metric].better is None:
        return {}
    methods = contenders(results.scenario) if among is None else among
    ranked = [variant for variant in methods if not mostly_failed(results, cell, variant)]
    rows = {v: results.row(cell, v, metric) for v in ranked if not math.isnan(results.mean(cell, v, metric))}
    losses = {variant: loss(results, metric, row.mean) for variant, row in rows.items()}
    # Equal means can differ in their last digits, by the order in which they were summed.
    rounding = 1e-12 * max(map(abs, losses.values()), default=0)
    if any(row.failed for row in rows.values()):
        # A method must not win by failing on the hard replicates, so each pair is compared on those that both have.
        losses = {variant: _worst_deficit(results, cell, variant, list(rows), metric) for variant in rows}
    least = min(losses.values(), default=0)
    return {variant: 0 if value - least <= rounding else value - least for variant, value in losses.items()}


def _worst_deficit(results: Results, cell: int, variant: str, rivals: list[str], metric: str) -> float:
    differences = (results.difference(cell, variant, rival, metric) for rival in rivals)
    return max([0, *(loss(results, metric, difference.mean) for difference in differences if difference)])


def p_values_against_best(results: Results, cell: int, metric: str) -> dict[str, float]:
    """Return each contender's p-value in the paired test. It is 1 for the best, and NaN where there is no test."""
    behind = gaps(results, cell, metric)
    best = [variant for variant, gap in behind.items() if gap == 0]

    def p_value(variant: str) -> float:
        tests = [results.difference(cell, variant, leader, metric) for leader in best]
        return max((test.p_value for test in tests if test and not math.isnan(test.p_value)), default=math.nan)

    return {variant: 1 if variant in best else p_value(variant) for variant in behind}


def leaders(results: Results, cell: int, metric: str) -> list[str]:
    """Return the best contender, and those that a paired test cannot tell from it."""
    return [variant for variant, p in p_values_against_best(results, cell, metric).items() if p >= LEVEL]


def gaps_by_method(results: Results, metric: str) -> dict[str, list[float]]:
    """Return each contender's distance from the best in every cell. It is NaN where the contender is not ranked."""
    in_cells = [gaps(results, cell, metric) for cell in range(len(results.positions))]
    return {variant: [found.get(variant, math.nan) for found in in_cells] for variant in contenders(results.scenario)}


def monte_carlo_error_of_mean(
    results: Results, pair: tuple[str, str], metric: str, differences: Mapping[int, Difference]
) -> tuple[float, float]:
    """Return the standard error of a mean of differences over cells whose replicates are independent."""
    parts = differences.values()
    if results.scenario.has_common_draws:
        degrees = min(part.replicates for part in parts) - 1
        return _error_within_replicates(results, pair, metric, list(differences)), degrees
    variances = [(part.mcse / len(parts)) ** 2 for part in parts]
    spread = sum(variance**2 / max(part.replicates - 1, 1) for variance, part in zip(variances, parts, strict=True))
    return math.sqrt(sum(variances)), sum(variances) ** 2 / spread if spread else 1  # Welch's degrees of freedom


def _error_within_replicates(results: Results, pair: tuple[str, str], metric: str, cells: list[int]) -> float:
    """Return the standard error of the mean over cells that share their draws, also where some fits are missing."""
    fits = results.replicates[results.replicates["variant"].isin(pair)]
    wide = fits.pivot(index="replicate", columns=["variant", "cell"], values=metric)
    differences = (wide[pair[0]][cells] - wide[pair[1]][cells]).dropna(how="all")
    if differences.count().min() < 2:
        return math.nan
    shares = ((differences - differences.mean()) / differences.count()).sum(axis=1) / len(cells)
    return float(shares.std() * math.sqrt(len(shares)))


def overall_difference(
    results: Results,
    variant: str,
    versus: str,
    metric: str,
    cells: list[int],
    error_of_mean: ErrorOfMean = monte_carlo_error_of_mean,
) -> Difference | None:
    """Test the first method's value minus the second's, averaged over these cells. Return None if a cell has none."""
    from pclda.results.intervals import t_test  # Reading a config imports this module, and needs no SciPy.

    in_cells = {cell: results.difference(cell, variant, versus, metric) for cell in cells}
    known = {cell: difference for cell, difference in in_cells.items() if difference}
    parts = list(known.values())
    if not parts or len(parts) < len(cells):
        return None
    if len(parts) == 1:
        return parts[0]
    mean = fmean(part.mean for part in parts)
    error, degrees = error_of_mean(results, (variant, versus), metric, known)
    low, high, p_value = map(float, t_test(mean, error, degrees))
    if low == high:  # Only the cells' own tests know whether a difference that never varied is exact.
        p_value = max(part.p_value for part in parts) if mean else 1
    return Difference(mean, error, low, high, p_value, min(part.replicates for part in parts))


def rejected_by_holm(p_values: Mapping[Key, float]) -> list[Key]:
    """Return the tests that are significant at `LEVEL` after Holm's correction for their number."""
    order = sorted((key for key, p_value in p_values.items() if not math.isnan(p_value)), key=p_values.__getitem__)
    for position, key in enumerate(order):
        if p_values[key] * (len(order) - position) >= LEVEL:
            return order[:position]
    return order
