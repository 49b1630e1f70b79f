"""The standard error of a median."""

import math
from itertools import product

import numpy as np
import pytest

from pclda.results.medians import median_standard_error


def test_it_is_the_standard_deviation_over_all_bootstrap_samples():
    values = [0.3, -1.2, 5.0, 0.3, 2.1]
    every_median = np.median(list(product(values, repeat=5)), axis=1)
    assert median_standard_error(values) == pytest.approx(every_median.std())


def test_one_value_has_none_and_equal_values_have_zero():
    assert math.isnan(median_standard_error([0.2]))
    assert median_standard_error([0.2] * 6) == 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.normal(size=size),
        lambda rng, size: rng.lognormal(size=size),
        lambda rng, size: rng.binomial(200, 0.15, size) / 200,
    ],
    ids=["normal", "skewed", "test error"],
)
@pytest.mark.parametrize(("n", "most"), [(20, 1.25), (101, 1.15)])
def test_it_is_near_the_true_standard_deviation_of_the_median(draw, n, most):
    """The bootstrap is known to be too large for a median, by a share that falls slowly with n."""
    samples = draw(np.random.default_rng(0), (2000, n))
    errors = np.array([median_standard_error(sample) for sample in samples])
    assert 0.95 < math.sqrt(np.mean(errors**2)) / np.median(samples, axis=1).std() < most
