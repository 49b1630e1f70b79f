"""What the summaries notice: a wrong exact risk, a sweep without effect, and a method that mostly failed."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from workspace import study

from pclda.results import ranking
from pclda.results.replicates import Replicates
from pclda.results.results import Results
from pclda.simulation import exact_risk
from pclda.simulation.summaries import summarize_simulation
from pclda.study.block import Block, Remark, run_block
from pclda.study.replicate import Experiment

OWN_CODE = """
    from pclda import FactorModel

    class Flipped(FactorModel):
        risk = FactorModel.risk

        def __init__(self, flip, random_state, **values):
            super().__init__(**values, random_state=random_state)
            self.flip = flip

        def sample(self, n, random_state):
            X, y, _ = super().sample(n, random_state)
            return X, y ^ (random_state.random(n) < self.flip)

    class Means:
        def __init__(self, shift=0, ignored=0, fails_above=9):
            self.shift, self.fails_above = shift, fails_above

        def fit(self, X, y):
            if X[0, 0] > self.fails_above:
                raise RuntimeError("no convergence")
            first, second = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
            self.coef_, self.intercept_ = second - first, self.shift - (second - first) @ (first + second) / 2
            return self

        def predict(self, X):
            return (X @ self.coef_ + self.intercept_ > 0).astype(int)
"""


def summarized(work, config):
    """The results of the scenario `s`, and what the run says of them."""
    work.write("own.py", OWN_CODE)
    settings = work.settings(config)
    scenario, blocks = settings.scenarios["s"], {}
    variants = tuple(competitor.variant for competitor in scenario.competitors)
    for cell in scenario.cells:
        experiment = Experiment(settings.config.seed, cell.source, variants, scenario.metrics)
        run_block(experiment, 1, scenario.replicates).save(work.folder / cell.id)
        blocks[cell.id] = [(range(len(variants)), [work.folder / cell.id])]
    notices = summarize_simulation(scenario, blocks, work.results / "s")
    assert notices.errors == []
    return Results(work.results, scenario), "\n".join(notices.messages)


def test_a_wrong_exact_risk_is_withheld_from_every_file_in_its_cell_alone(work):
    config = study(["Ridge-LOO", "Bayes"], {"use": "Flipped", "flip": [0, 0.2]}, replicates=5)
    _, said = summarized(work, config | {"models": {"Flipped": {"generator": "own.py:Flipped"}}})
    assert "left empty in s at (flip = 0.2)" in said
    numbers = ["mean", "sd", "median", "q1", "q3", "low", "high", "p_value", "risk", "excess_risk", "bayes_risk_x"]
    for name in ("summary", "differences", "replicates", "cells"):
        rows = work.csv(name)
        rows = rows[rows["metric"].str.endswith("risk")] if "metric" in rows else rows
        assert rows.query("flip == 0").filter(numbers).notna().all(axis=None), name
        assert rows.query("flip > 0").filter(numbers).isna().all(axis=None), name
    wrong = work.csv("summary").query("flip > 0").set_index("metric")
    assert wrong.loc[["risk", "excess_risk"], "note"].str.contains("disagrees with its own samples").all()
    assert wrong.loc["test_error", "mean"].notna().all()


def disputed(scenario, risks, chances, rng):
    """Of made-up replicates (cells, replicates), whose test points are wrong with these chances."""
    names = ["cell", "replicate", "competitor"]
    index = pd.MultiIndex.from_product([*map(range, risks.shape), [0]], names=names)
    values = pd.DataFrame({"test_error": rng.binomial(200, chances).ravel() / 200, "risk": risks.ravel()}, index)
    return exact_risk.disputed_cells(scenario, exact_risk.count_errors(scenario, Replicates(values, None, None, {})))


@pytest.mark.parametrize("replicates", [1, 3, 100])
def test_a_right_risk_is_left_alone_over_many_seeds(work, replicates):
    scenario, rng = work.settings(study(model={"n": list(range(10, 1010))})).scenarios["s"], np.random.default_rng(0)
    risks = 10 ** rng.uniform(-7, -0.31, size=(1000, 1)) * rng.uniform(0.5, 1.5, size=(1000, replicates))
    assert disputed(scenario, risks, risks, rng) == {}


def test_dependent_test_points_are_allowed_for_and_a_small_fault_shows_over_the_cells(work):
    scenario, rng = work.settings(study(model={"n": list(range(10, 210))})).scenarios["s"], np.random.default_rng(0)
    risks = np.full((200, 30), 0.2)
    assert disputed(scenario, risks, rng.beta(2, 8, size=risks.shape), rng) == {}
    assert len(disputed(scenario, risks, risks + 0.01, rng)) == 200


def test_a_swept_parameter_without_effect_is_named_and_one_with_effect_is_not(work):
    own = {"Means": {"estimator": "own.py:Means", "sweep": {"ignored": [0, 1, 2], "shift": [0, 0.001]}}}
    results, said = summarized(work, study(["Means"], own=own, metrics="seconds"))
    assert results.idle_parameters == [("Means", "ignored")]
    assert "`ignored` of Means changed no number in any replicate" in said
    assert "shift" not in said


@pytest.mark.parametrize(("fails_above", "competes"), [(-0.5, False), (1.5, True)])
def test_a_method_that_mostly_failed_is_never_the_best(work, fails_above, competes):
    own = {"Flaky": {"estimator": "own.py:Means", "params": {"fails_above": fails_above}}}
    results, _ = summarized(work, {"methods": own, "replicates": 20} | gaussian(["Majority", "Flaky"]))
    flaky = results.row(0, "Flaky", "risk")
    assert 0 < flaky.failed == 20 - flaky.replicates
    assert flaky.mean < results.mean(0, "Majority", "risk")
    assert ranking.leaders(results, 0, "risk") == ["Flaky" if competes else "Majority"]


def gaussian(methods, n=30, **keys):
    return {"scenarios": {"s": {"model": {"use": "gaussian", "n": n, "p": 20}, "methods": methods, **keys}}}


@pytest.mark.parametrize("draws", ["independent", "common"])
def test_the_test_over_a_whole_scenario(work, draws):
    results, _ = summarized(work, {"replicates": 8} | gaussian(["Ridge-LOO", "GLS-LOO"], [30, 31], draws=draws))
    risks = work.csv("replicates").pivot(index="replicate", columns=["method", "n"], values="risk")
    differences = risks["Ridge-LOO"] - risks["GLS-LOO"]
    if draws == "common":
        expected = stats.ttest_1samp(differences.mean(axis=1), 0)
    else:
        expected = stats.ttest_ind(differences[30] / 2, -differences[31] / 2, equal_var=False)
    found = ranking.overall_difference(results, "Ridge-LOO", "GLS-LOO", "risk", [0, 1])
    assert (found.low, found.high, found.p_value) == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_failing_on_the_hard_replicates_does_not_win(work):
    scenario = work.settings({"replicates": 5} | gaussian(["GLS-LOO", "Ridge-LOO"])).scenarios["s"]
    errors = np.array([[0.1, 0.11], [0.1, 0.12], [0.1, 0.11], [0.4, np.nan], [0.4, np.nan]])
    values = np.repeat(errors[..., None], len(scenario.metrics), axis=2)
    failures = [Remark(replicate, 1, "failure", "too hard") for replicate in (4, 5)]
    block = Block(1, list(scenario.metrics), values, values[:, None][:, :0], {}, failures, [{}, {}])
    block.save(work.folder / "block")
    summarize_simulation(scenario, {scenario.cells[0].id: [((0, 1), [work.folder / "block"])]}, work.results / "s")
    gaps = ranking.gaps(Results(work.results, scenario), 0, "risk")
    assert gaps == pytest.approx({"GLS-LOO": 0, "Ridge-LOO": 0.04 / 3})
