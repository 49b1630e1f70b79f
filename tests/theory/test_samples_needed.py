"""The least sample size, against a search through every n."""

import math

import pytest

from pclda import theory


def risks_by_n(method, cell, largest):
    risks = {}
    for n in range(1, largest):
        try:
            risks[n] = theory.predicted_risk(method, n=n, **cell)
        except ValueError:
            risks[n] = math.inf
    return risks


@pytest.mark.parametrize("method", ["PCLDA", "PCLDA-split", "PCLDA-LOO"])
def test_it_is_the_first_n_that_reaches_the_target(method):
    cell = {"p": 4000, "K": 5, "eta": 8, "sigma_A": 0.05, "pi1": 0.4}
    risks = risks_by_n(method, cell, 200)
    assert theory.samples_needed(method, risk=0.14, **cell) == min(n for n in risks if risks[n] <= 0.14)


@pytest.mark.parametrize("method", ["GLS-LOO", "GLS-Plugin"])
def test_it_is_right_on_both_sides_of_the_peak_at_n_equal_to_p(method):
    cell = {"p": 150, "K": 3, "eta": 8, "sigma_A": 0.5}
    risks = risks_by_n(method, cell, 1200)
    dip = min(risks[n] for n in range(1, 150))
    assert risks[150] > dip + 0.2
    found = [theory.samples_needed(method, risk=target, **cell) for target in (dip + 0.002, dip, dip - 1e-6)]
    assert found == [min(n for n in risks if risks[n] <= target) for target in (dip + 0.002, dip, dip - 1e-6)]
    assert found[1] < 150 < found[2]


@pytest.mark.parametrize(
    ("method", "risk", "message"),
    [
        ("PCLDA", 0.05, r"no n up to 10¹² reaches the risk 0.05: the least predicted risk is 0.07[89]"),
        ("PCLDA", 0.4, "n = 15 reaches the risk 0.4, but a smaller n may do so too"),
        ("Ridge-LOO", 0.2, "give alpha"),
        ("PAMR", 0.2, "no prediction for 'PAMR'"),
        ("PCLDA", 12, "risk must be a probability"),
    ],
)
def test_where_there_is_no_answer_the_reason_is_given(method, risk, message):
    with pytest.raises(ValueError, match=message):
        theory.samples_needed(method, risk=risk, p=4000, K=5, eta=8)
