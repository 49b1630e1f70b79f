"""Which method did best, which cannot be told from it, and which beat the rule that always says the largest class."""

import math
from collections.abc import Mapping
from statistics import NormalDist, fmean
from typing import TypeVar

from pclda.results.results import Difference, Results
from pclda.study.scenario import Scenario

LEVEL = 0.05
_NORMAL = NormalDist()

Key = TypeVar("Key")


def contenders(scenario: Scenario) -> list[str]:
    """The titles of the methods that can be the best. An oracle knows the true model, and so does not compete."""
    return [c.title for c in scenario.competitors if not c.is_oracle]


def mostly_failed(results: Results, cell: int, variant: str) -> bool:
    """Whether half or more of its fits failed. Its mean is then that of the easy replicates, and is not ranked."""
    row = results.row(cell, variant, "test_error")
    return bool(row and row.failed and row.failed >= row.replicates)


def loss(results: Results, metric: str, value: float) -> float:
    """A value, turned so that lower is better."""
    return -value if results.scenario.metrics[metric].better == "higher" else value


def gaps(results: Results, cell: int, metric: str) -> dict[str, float]:
    """Each contender's distance from the best one. Those that lack a value, or mostly failed, are left out."""
    if results.scenario.metrics[metric].better is None:
        return {}
    ranked = [variant for variant in contenders(results.scenario) if not mostly_failed(results, cell, variant)]
    rows = {v: results.row(cell, v, metric) for v in ranked if not math.isnan(results.mean(cell, v, metric))}
    losses = {variant: loss(results, metric, row.mean) for variant, row in rows.items()}
    # Equal means can differ in their last digits, by the order in which they were summed.
    rounding = 1e-12 * max(map(abs, losses.values()), default=0)
    if any(row.failed for row in rows.values()):
        # Failing on the hard replicates must not win, so each pair is compared on those that both have.
        losses = {variant: _worst_deficit(results, cell, variant, list(rows), metric) for variant in rows}
    least = min(losses.values(), default=0)
    return {variant: 0 if value - least <= rounding else value - least for variant, value in losses.items()}


def _worst_deficit(results: Results, cell: int, variant: str, rivals: list[str], metric: str) -> float:
    differences = (results.difference(cell, variant, rival, metric) for rival in rivals)
    return max([0, *(loss(results, metric, difference.mean) for difference in differences if difference)])


def p_values_against_best(results: Results, cell: int, metric: str) -> dict[str, float]:
    """For each contender, the paired test's p-value: 1 for the best itself, and NaN where there is no test."""
    behind = gaps(results, cell, metric)
    best = [variant for variant, gap in behind.items() if gap == 0]

    def p_value(variant: str) -> float:
        tests = [results.difference(cell, variant, leader, metric) for leader in best]
        return max((test.p_value for test in tests if test and not math.isnan(test.p_value)), default=math.nan)

    return {variant: 1 if variant in best else p_value(variant) for variant in behind}


def leaders(results: Results, cell: int, metric: str) -> list[str]:
    """The best contender, and those that a paired test cannot tell from it."""
    return [variant for variant, p in p_values_against_best(results, cell, metric).items() if p >= LEVEL]


def gaps_by_method(results: Results, metric: str) -> dict[str, list[float]]:
    """Each contender's distance from the best in every cell, NaN where it has none."""
    in_cells = [gaps(results, cell, metric) for cell in range(len(results.positions))]
    return {variant: [found.get(variant, math.nan) for found in in_cells] for variant in contenders(results.scenario)}


def overall_difference(results: Results, variant: str, versus: str, metric: str, cells: list[int]) -> Difference | None:
    """The first less the second, averaged over these cells, with one test. None if some cell has no difference."""
    from pclda.results.intervals import t_test  # reading a config imports this module, and needs no SciPy

    parts = [found for cell in cells if (found := results.difference(cell, variant, versus, metric))]
    if not parts or len(parts) < len(cells):
        return None
    if len(parts) == 1:
        return parts[0]
    mean, replicates = fmean(part.mean for part in parts), min(part.replicates for part in parts)
    if results.is_real:
        # Real cells may share samples. However they are correlated, a mean varies no more than its terms do.
        error, degrees = fmean(map(_implied_standard_error, parts)), math.inf
    elif results.scenario.has_common_draws:
        error, degrees = _error_within_replicates(results, variant, versus, metric, cells), replicates - 1
    else:
        variances = [(part.mcse / len(parts)) ** 2 for part in parts]
        spread = sum(variance**2 / max(part.replicates - 1, 1) for variance, part in zip(variances, parts, strict=True))
        error, degrees = math.sqrt(sum(variances)), sum(variances) ** 2 / spread if spread else 1  # Welch's
    low, high, p_value = map(float, t_test(mean, error, degrees))
    if low == high:  # the cells' own tests know whether a difference that never varied is exact
        p_value = max(part.p_value for part in parts) if mean else 1
    return Difference(mean, math.nan if results.is_real else error, low, high, p_value, replicates)


def _implied_standard_error(difference: Difference) -> float:
    """That of a normal estimate with as wide an interval, and with no smaller a p-value."""
    z = -_NORMAL.inv_cdf(min(max(difference.p_value / 2, 1e-300), LEVEL))
    return max((difference.high - difference.low) / 2 / -_NORMAL.inv_cdf(LEVEL / 2), abs(difference.mean) / z)


def _error_within_replicates(results: Results, variant: str, versus: str, metric: str, cells: list[int]) -> float:
    """The standard error of the mean over cells that share their draws, also where some fits are missing."""
    fits = results.replicates[results.replicates["variant"].isin([variant, versus])]
    wide = fits.pivot(index="replicate", columns=["variant", "cell"], values=metric)
    differences = (wide[variant][cells] - wide[versus][cells]).dropna(how="all")
    if differences.count().min() < 2:
        return math.nan
    shares = ((differences - differences.mean()) / differences.count()).sum(axis=1) / len(cells)
    return float(shares.std() * math.sqrt(len(shares)))


def against_majority(results: Results, cell: int, variant: str, metric: str = "test_error") -> Difference | None:
    """On real data, a method's value less that of always saying the largest class, and the p-value of that alone."""
    return results.against_majority(cell, variant, metric) if results.is_real else None  # type: ignore


def beat_majority(results: Results, *metrics: str) -> dict[int, list[str]]:
    """By cell, the contenders that did better than that rule in one of these metrics, by default the test error.

    Holm's method holds the chance of any false claim in the whole scenario to `LEVEL`.
    """
    tests = {
        (cell, variant, metric): test
        for cell in range(len(results.positions))
        for variant in contenders(results.scenario)
        for metric in metrics or ["test_error"]
        if not (_is_majority(results, variant) or mostly_failed(results, cell, variant))
        and (test := against_majority(results, cell, variant, metric))
    }
    clear = rejected_by_holm({key: test.p_value for key, test in tests.items()})
    better = {key[:2] for key in clear if loss(results, key[2], tests[key].mean) < 0}
    return {cell: [v for v in results.competitors if (cell, v) in better] for cell in range(len(results.positions))}


def rejected_by_holm(p_values: Mapping[Key, float]) -> list[Key]:
    """The tests that stand at `LEVEL` when all of them are allowed for."""
    order = sorted((key for key, p_value in p_values.items() if not math.isnan(p_value)), key=p_values.__getitem__)
    return order[: next((k for k, key in enumerate(order) if p_values[key] * (len(order) - k) >= LEVEL), len(order))]


def _is_majority(results: Results, variant: str) -> bool:
    return variant == "Majority" and results.competitors[variant].own_number is None
