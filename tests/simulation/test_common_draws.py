"""`draws: common`."""

import numpy as np
import pytest
from scipy import stats
from workspace import MODEL, study

from pclda.errors import InputError
from pclda.results.rates import slopes
from pclda.results.results import Results

SLIDES = {"n": 100, "p": [300, 500], "K": 5, "eta": 5, "sigma_A": 0.3, "covariance": "correlated"}


def risks(work, scenario, method, key):
    """Replicates by cells."""
    return (
        work.csv("replicates", scenario)
        .query(f"method == '{method}'")
        .pivot(index="replicate", columns=key, values="risk")
    )


@pytest.mark.slow
def test_a_curve_loses_its_noise_and_a_cell_keeps_its_numbers(work):
    scenario = {"model": SLIDES, "methods": ["PCLDA", "Bayes"]}
    scenarios = {"independent": scenario, "common": scenario | {"draws": "common"}}
    work.compute({"replicates": 60, "scenarios": scenarios})
    assert risks(work, "common", "Bayes", "p").nunique(axis=1).eq(1).all()
    common, independent = (risks(work, name, "PCLDA", "p") for name in ("common", "independent"))
    assert 10 * np.var(common[500] - common[300]) < np.var(independent[500] - independent[300])
    work.compute({"replicates": 5, "scenarios": {"alone": scenarios["common"] | {"model": SLIDES | {"p": 500}}}})
    assert risks(work, "alone", "PCLDA", "p")[500].tolist() == common[500].tolist()[:5]


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["full", "reduced"])
def test_a_cell_keeps_its_law(work, sampler):
    scenario = study(["PCLDA-split", "GLS-Plugin"], {"n": 12, "p": 20, "label_noise": 0.1}, sampler=sampler)[
        "scenarios"
    ]["s"]
    work.compute({"replicates": 300, "scenarios": {"independent": scenario, "common": scenario | {"draws": "common"}}})
    for method in scenario["methods"]:
        for metric in ("risk", "test_error"):
            both = (
                work.csv("replicates", name).query(f"method == '{method}'")[metric].dropna()
                for name in ("common", "independent")
            )
            assert stats.mannwhitneyu(*both).pvalue > 1e-3


@pytest.mark.parametrize("model", [MODEL, {"use": "gaussian", "p": 20}], ids=["factor", "gaussian"])
def test_a_larger_sample_begins_with_the_smaller_one(work, model):
    config = study(["Bayes"], draws="common")
    config["scenarios"]["s"]["model"] = model | {"n": [20, 50], "label_noise": 0.2}
    small, large = (next(cell.source.trials(1, 1)) for cell in work.settings(config).scenarios["s"].cells)
    np.testing.assert_allclose(small.train.X, large.train.X[:20])
    assert small.train.y.tolist() == large.train.y[:20].tolist()
    samples = small.train, small.test, small.with_holdout(0.5, None)[1], small.with_auxiliary()[1]
    assert len({rows.X[0, 0] for rows in samples}) == 4


def test_a_users_model_gets_the_same_generators_in_every_cell(work):
    code = """
        class M:
            def __init__(self, sd, random_state):
                self.sd = sd * random_state.uniform()
            def sample(self, n, random_state):
                return self.sd * random_state.normal(size=(n, 3)), random_state.integers(2, size=n)
        """
    work.write("scaled.py", code)
    config = study(["Majority"], draws="common") | {"models": {"M": {"generator": "scaled.py:M"}}}
    config["scenarios"]["s"]["model"] = {"use": "M", "n": 20, "sd": [1, 2]}
    one, two = (
        [next(c.source.trials(1, r)).train.X for r in (1, 2)] for c in work.settings(config).scenarios["s"].cells
    )
    np.testing.assert_allclose(np.multiply(2, one), two)
    assert not np.allclose(*one)


def test_a_slope_is_as_uncertain_as_its_replicates_resampled_whole(work):
    plan = work.compute(study(["PCLDA"], {"K": [2, 3], "n": 40}, replicates=200, draws="common", sampler="reduced"))
    (fitted,) = slopes(Results(work.results, plan.study.scenarios["s"]), "K", None, None)
    excess = work.csv("replicates").pivot(index="replicate", columns="K", values="excess_risk").to_numpy()
    means = excess[np.random.default_rng(0).integers(200, size=(4000, 200))].mean(axis=1)
    assert (fitted.slope_high - fitted.slope) / 1.96 == pytest.approx(
        np.std(np.diff(np.log(means)) / np.log(1.5)), rel=0.05
    )


def test_real_data_have_no_draws_to_share(work):
    with pytest.raises(InputError, match="draws: this key needs `model`"):
        work.settings({"scenarios": {"s": {"datasets": "colon", "methods": ["PAMR"], "draws": "common"}}})
