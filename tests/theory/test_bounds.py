"""The bounds and rates, against simulation and by hand."""

import numpy as np
import pytest

from pclda import FactorModel, theory
from pclda.theory.bounds import why_no_rate


def test_boundary_mass_and_bound_match_simulation():
    model = FactorModel(8, 2, 3, pi1=0.3, covariance="correlated", random_state=4)
    X, y, Z = model.sample(400_000)
    beta, beta0 = theory.regression_rule(model)
    delta, t = theory.mahalanobis(model), 0.05
    G, c = Z @ beta + beta0, (1 + 0.21 * delta**2) / 0.21
    mass = np.mean(np.where(y == 1, (G > 0) & (c * t > G), (G < 0) & (-c * t < G)))
    assert theory.boundary_mass(t, delta, 0.3) == pytest.approx(mass, abs=0.003)
    theta = np.linalg.pinv(X[:200]) @ y[:200]
    simulated = np.mean(np.abs(X @ theta - 0.1 - G) > t) + c * t * mass
    assert theory.excess_risk_bound(model, theta, -0.1, t) == pytest.approx(simulated, abs=0.004)


def test_rates_and_lower_bounds_by_hand():
    sizes = {"n": 100, "p": 1000, "K": 5, "xi": 20}
    log = np.log(100)
    assert theory.rate("PCLDA-split", **sizes) == pytest.approx((0.05 * log + 0.05) * log)
    assert theory.rate("PCLDA", **sizes) == pytest.approx((0.05 * log + 0.05 + 0.25) * log)
    assert theory.rate("GLS", **sizes) == pytest.approx((0.05 * log + 0.1 + 0.25 + 0.05) * log)
    assert theory.omega_squared(delta=2, **sizes) == pytest.approx(0.05 + 0.1 + 0.05)
    assert theory.minimax_lower_bound(delta=2, **sizes) == pytest.approx(0.2)
    assert theory.minimax_lower_bound(delta=2, regime="large", **sizes) == pytest.approx(0.2 / np.sqrt(np.e))
    assert theory.minimax_lower_bound(delta=2, regime="small", **sizes) == pytest.approx(0.1)
    assert theory.minimax_lower_bound(delta=0, regime="small", **sizes) == pytest.approx(np.sqrt(0.05))


@pytest.mark.parametrize(
    ("method", "changed", "reason"),
    [
        ("GLS", {"p": 20}, "p far above n"),
        ("GLS", {"p": 299}, "p far above n"),
        ("GLS", {"K": 50}, "n far above K"),
        ("PCLDA", {"K": 100}, "n above K"),
        ("PCLDA-split", {"xi": 0}, "ξ > 0"),
    ],
)
def test_no_rate_is_given_outside_its_theorem(method, changed, reason):
    sizes = {"n": 100, "p": 300, "K": 5, "xi": 20}
    assert why_no_rate(method, **sizes) is None
    assert reason in why_no_rate(method, **sizes | changed)
    for function in (theory.rate, theory.rate_terms):
        with pytest.raises(ValueError, match=reason):
            function(method, **sizes | changed)


def test_a_small_second_sample_matters_only_to_the_methods_that_use_one():
    reasons = [why_no_rate(method, 100, 1000, 5, 20, n_second=10) for method in ("PCLDA", "PCLDA-split", "GLS")]
    assert [reason is None for reason in reasons] == [True, False, False]


@pytest.mark.parametrize("changed", [{"K": 1}, {"K": 100}, {"xi": 10}, {"p": 50, "xi": 0.9}])
def test_no_lower_bound_is_given_outside_its_theorem(changed):
    with pytest.raises(ValueError, match="the lower bound needs"):
        theory.minimax_lower_bound(**{"n": 100, "p": 1000, "K": 5, "delta": 2, "xi": 20} | changed)
