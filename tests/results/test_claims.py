"""Each check of the theory passes as it stands, and fails when given a wrong rule or formula."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from workspace import Workspace, study

from pclda import theory
from pclda.linear.gls import fit_gls
from pclda.linear.ridge import fit_ridge
from pclda.models.risk import normal_cdf
from pclda.pipeline.study import Study
from pclda.results.claims.evidence import SCENARIO_CLAIMS
from pclda.results.claims.statements import CHECKS
from pclda.results.rates import fit_line, slope_mcse
from pclda.results.results import Results
from pclda.theory.prediction import predict_for


def ridge_instead(spectrum, y, intercept, coding="zero_one"):
    rule = fit_ridge(spectrum, y, [1e5])[0]
    return rule if isinstance(intercept, str) else replace(rule, intercept=intercept)


def with_intercept(change):
    return lambda model: (theory.regression_rule(model)[0], change(theory.regression_rule(model)[1]))


WRONG = {
    "bayes_gap": [lambda m: theory.observed_bayes_risk(m) - 1e-3, lambda m: theory.observed_bayes_risk(m) + 0.02],
    "limit_far_apart": [lambda delta, pi1: normal_cdf(delta / 2)],
    "limit_unbalanced": [lambda delta, pi1: normal_cdf(-delta / 2)],
    "limit_balanced": [lambda delta, pi1: pi1 * normal_cdf(-delta / 2)],
    "regression_is_bayes": [with_intercept(lambda beta0: 0.99 * beta0)],
    "excess_risk_bound": [lambda model, coef, b, t: t * theory.boundary_mass(t, theory.mahalanobis(model), model.pi1)],
    "mass_moderate": [lambda t, delta, pi1: theory.boundary_mass(math.sqrt(t), delta, pi1)],
    "mass_far_apart": [lambda t, delta, pi1: theory.boundary_mass(t ** (1 / 3), delta, pi1)],  # along t = 1/Δ
    "mass_unbalanced": [lambda t, delta, pi1: theory.boundary_mass(t, delta, 0.5)],
    "mass_balanced": [lambda t, delta, pi1: theory.boundary_mass(t / delta, delta, pi1)],
    "smallest_singular_value": [1.0],
    "interpolates": [ridge_instead],
    "zero_training_error": [ridge_instead],
    "intercept_sign_and_size": [with_intercept(lambda beta0: -beta0), with_intercept(lambda beta0: 2 * beta0)],
    "coding_matters": [lambda spectrum, y, intercept, coding: fit_gls(spectrum, y, intercept)],
    "naive_intercept": [lambda spectrum, y, intercept: fit_gls(spectrum, y, "loo")],
}


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_a_statement_and_its_negative_controls(check):
    assert check(np.random.default_rng(0)).holds
    for wrong in WRONG[check.__name__]:
        assert not check(np.random.default_rng(0), wrong).holds


@pytest.mark.workflow
def test_scenario_claims_and_their_negative_controls(tmp_path):
    work = Workspace(tmp_path)
    intercepts = {"n": [25, 200], "p": 1e9, "K": 5, "eta": 8, "sigma_A": 1, "pi1": 0.3}
    scenarios = {
        "intercepts": {"model": intercepts, "methods": ["GLS-Naive", "GLS-Zero", "GLS-Plugin"]},
        "split": {"model": {"n": 50, "p": [50, 1e6], "K": 2, "eta": 8, "pi1": 0.3, "loading_norm": 70}},
    }
    scenarios["intercepts"] |= {"claims": list(SCENARIO_CLAIMS)[1:4], "sampler": "reduced"}
    scenarios["split"] |= {"claims": ["split_gains"], "sampler": "reduced", "methods": ["PCLDA-split", "PCLDA"]}
    assert "4 of 4 claims hold" in work.run({"scenarios": scenarios})
    assert pd.read_csv(work.results / "claims.csv")["holds"].tolist() == [True] * 4
    for name, scenario, wrong_methods in [
        ("split_gains", "split", ("PCLDA-split", "PCLDA")),
        ("naive_is_inconsistent", "intercepts", ("GLS-Plugin",)),
        ("zero_intercept_fails", "intercepts", ("GLS-Plugin",)),
        ("holdout_is_consistent", "intercepts", ("GLS-Naive",)),
    ]:
        results = Results(work.results, Study(work.folder / "study.yaml").scenarios[scenario])
        assert not replace(SCENARIO_CLAIMS[name], methods=wrong_methods).judge(name, results)["holds"]


@pytest.mark.parametrize(("shift", "only_at", "holds"), [(0, None, True), (0.01, None, False), (0.05, 80, False)])
def test_the_claim_on_the_prediction_fails_if_that_is_off_everywhere_or_in_one_cell(
    work, monkeypatch, shift, only_at, holds
):
    def shifted(method, params, n, *others):
        return predict_for(method, params, n, *others) + shift * (only_at in (None, n))

    config = study(["PCLDA", "PCLDA-Khat"], {"n": [60, 70, 80], "p": 200}, replicates=30, claims=["prediction_agrees"])
    results = Results(work.results, work.compute(config).study.scenarios["s"])
    monkeypatch.setattr("pclda.theory.prediction.predict_for", shifted)
    verdict = SCENARIO_CLAIMS["prediction_agrees"].judge("prediction_agrees", results)
    assert verdict["holds"] == holds
    assert verdict["evidence"].startswith("3 of 6 means have a prediction")


@pytest.mark.parametrize("shared", [0, 0.95])
def test_a_slopes_interval_covers_the_true_slope(shared):
    rng, x = np.random.default_rng(0), np.array([25.0, 50, 100, 400])
    truth, slopes, errors = 3 * x**-0.8, [], []
    for _ in range(500):
        noise = math.sqrt(shared) * rng.normal(size=60) + math.sqrt(1 - shared) * rng.normal(size=(4, 60))
        values = truth[:, None] * (1 + [[0.3], [0.5], [0.4], [0.35]] * noise)
        series = [dict(enumerate(row[failed:], failed)) for failed, row in enumerate(values)]
        slopes.append(fit_line(x, np.array([np.mean(list(s.values())) for s in series]))[0])
        errors.append([slope_mcse(x, series, has_common_draws) for has_common_draws in (shared > 0, False)])
    right, as_if_independent = np.transpose(errors)
    assert np.mean(np.abs(np.add(slopes, 0.8)) <= 1.96 * right) == pytest.approx(0.95, abs=0.03)
    assert (as_if_independent.mean() > 2 * np.std(slopes)) == (shared > 0)
    assert fit_line(x, truth) == pytest.approx((-0.8, np.log(3)))
