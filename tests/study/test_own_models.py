"""Users' own models."""

import re

import numpy as np
import pytest
from adapted import simulated, succeed, variant
from scipy import stats
from workspace import study

from pclda.errors import InputError
from pclda.pipeline.trial_run import try_scenarios
from pclda.study.sampling.model_checks import check_model

MODELS = """
import numpy as np
from scipy.stats import norm

class Plain:
    def __init__(self, sd=1.0, shifts=(0, 2), fault=None, random_state=None):
        self.sd, self.shifts, self.fault = sd, np.array(shifts), fault
        self.offset = random_state.normal()
    def sample(self, n, random_state):
        y = random_state.integers(len(self.shifts), size=n)
        if self.fault == "warns":
            random_state.multivariate_normal([0, 0], [[1, 2], [2, 1]])
        X = self.sd * np.random.normal(size=(n, 3))
        X[:, 0] += self.shifts[y] + self.offset
        X[0, 1] = np.nan if self.fault == "nan" else X[0, 1]
        faults = {"turned": (X.T, y), "labels": (X, 2 * y - 1), "short": (X, y[1:]), "alone": X, "from 1": (X, y + 1)}
        faults["fixed"] = np.ones((n, 3)), np.arange(n) % 2
        return faults.get(self.fault, (X, y, "more"))

class Best:
    def __init__(self, middle):
        self.coef_, self.intercept_ = np.array([1.0, 0, 0]), -middle
    def predict(self, X):
        return X @ self.coef_ + self.intercept_ > 0

class Known(Plain):
    @property
    def bayes(self):
        return Best(self.offset + 1)
    def risk(self, coef, intercept):
        if self.fault == "percent":
            return 15.9
        means, sd = coef[0] * (self.shifts + self.offset) + intercept, self.sd * np.linalg.norm(coef)
        return (norm.cdf(means[0] / sd) + norm.cdf(-means[1] / sd)) / 2
"""


def own_model(work, name, methods=("Ridge-LOO", "Bayes"), params=None, grid=None, **scenario):
    work.write("models.py", MODELS)
    config = study(methods, **scenario)
    config["models"] = {"M": {"generator": f"models.py:{name}", "params": params or {}}}
    config["scenarios"]["s"]["model"] = {"use": "M", "n": 40, **(grid or {})}
    return config


def test_the_optional_members_switch_on_the_exact_risk_and_bayes(work):
    work.compute(own_model(work, "Known", n_test=20_000, metrics=["selection_tpr", "selection_fpr"]))
    means = work.means()
    assert means["risk"]["Bayes"] == pytest.approx(stats.norm.cdf(-1))
    assert means["excess_risk"].tolist() == pytest.approx([0, means["risk"]["Ridge-LOO"] - stats.norm.cdf(-1)])
    assert means["test_error"].tolist() == pytest.approx(means["risk"].tolist(), abs=0.006)
    assert means[["selection_tpr", "selection_fpr"]].to_numpy().tolist() == [[1, 0], [1, 1]]
    assert work.csv("cells")["bayes_risk_x"].item() == means["risk"]["Bayes"]


def test_without_them_those_are_empty_with_a_reason_and_any_number_of_classes_will_do(work):
    methods = ["Ridge-LOO", "Bayes", "DSDA"]
    work.compute(own_model(work, "Plain", methods, {"shifts": [0, 9, -9]}, {"sd": [1, 2]}, metrics="selection_tpr"))
    summary = work.csv("summary").query("model_sd == 1").set_index(["method", "metric"])
    assert summary.loc[("Ridge-LOO", "test_error"), "replicates"] == 3
    assert summary["note"]["Ridge-LOO", "risk"] == "no closed form"
    assert summary["note"]["Ridge-LOO", "selection_tpr"] == "the model has no `bayes`"
    assert summary["note"]["Bayes", "test_error"] == "not applicable: the model has no `bayes`"
    assert summary["note"]["DSDA", "test_error"] == "not applicable: a two-class method, on 3 classes"


@pytest.mark.slow
def test_a_replicate_can_be_replayed_even_if_the_model_draws_from_the_global_generator(work):
    work.compute(own_model(work, "Known", ["PAMR", "GLS-Plugin"]))
    fit = work.csv("replicates").query("replicate == 2 and method == 'GLS-Plugin'").iloc[0]
    output = work.pclda("replay", "study.yaml", "s", "--replicate", 2, "--method", "GLS-Plugin", "--save", "one.npz")
    replayed = re.search(r"test_error = (\S+), risk = (\S+),", output).groups()
    assert list(map(float, replayed)) == pytest.approx([fit["test_error"], fit["risk"]], rel=1e-9)
    saved = np.load(work.folder / "one.npz")
    assert len({saved[name][0, 1] for name in ("X", "X_test", "X_holdout", "X_unlabeled")}) == 4


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"fault": "turned"}, r"X has shape \(3, 40\), and should have shape \(40, p\)"),
        ({"fault": "nan"}, r"X\[0, 1\] is nan"),
        ({"fault": "labels"}, r"the labels must be 0, 1, …, and are -1, 1"),
        ({"fault": "short"}, r"the labels have shape \(39,\)"),
        ({"fault": "alone"}, r"it must return X and y"),
        ({"fault": "percent"}, r"risk: .*15.9, which is not a probability"),
        ({"sd": "wide"}, r"sample\(40, …\): UFuncTypeError: .* \(models.py, line 13\)"),
        ({"fault": "from 1"}, r"the labels \[1, 2\], and they must start at 0"),
        ({"fault": "fixed"}, r"the same data in every replicate"),
        ({"shift": 1}, r"line \d+: models.M.params.shift: unknown key; did you mean 'shifts'"),
    ],
)
def test_a_fault_in_a_model_is_explained(work, params, message):
    with pytest.raises(InputError, match=message):
        work.compute(own_model(work, "Known", params=params))


def test_a_models_warning_counts_for_every_method(work):
    work.compute(own_model(work, "Known", grid={"fault": [None, "warns"]}))
    summary = work.csv("summary").query("metric == 'risk'")
    assert summary["warned"].tolist() == [0, 0, 3, 3]
    assert work.csv("warnings")["warning"].str.match("in making the data: RuntimeWarning: covariance is not").all()


def test_a_key_named_model_does_not_hide_the_models_name(work):
    code = "class M:\n  def __init__(self, model, random_state): ...\n"
    work.write(
        "numbered.py", code + "  def sample(self, n, rng): return rng.normal(size=(n, 2)), rng.integers(2, size=n)"
    )
    config = study(["Majority"]) | {"models": {name: {"generator": "numbered.py:M"} for name in "AB"}}
    config["scenarios"]["s"]["model"] = {"use": ["A", "B"], "n": 20, "model": [1, 2]}
    work.compute(config)
    assert work.csv("cells")[["model", "model_model"]].to_numpy().tolist() == [["A", 1], ["A", 2], ["B", 1], ["B", 2]]


DRAWING = """
import random
import numpy as np
from scipy import stats
OWN = np.random.default_rng(2024)
{at_import}

class M:
    kept = None
    def __init__(self, p, mode="plain", random_state=None):
        self.p, self.mode, self.rng, self.shift = p, mode, random_state, 1.0
        {built}
    def sample(self, n, random_state):
        labels = noise = random_state
        {sampled}
        y = (labels.random(n) < 0.5).astype(int)
        X = noise.standard_normal((n, self.p)) + self.shift * y[:, None]
        {after}
        return X, y
"""
TWO_SAMPLES, ANOTHER_MODEL = "two different samples from one seed", "a different model each time"
DISHONEST = {
    "a generator of the module": ({"sampled": "labels = noise = OWN"}, TWO_SAMPLES),
    "an unseeded generator": ({"sampled": "noise = np.random.default_rng()"}, TWO_SAMPLES),
    "the constructor's generator": ({"sampled": "labels = noise = self.rng"}, TWO_SAMPLES),
    "in one cell only": ({"sampled": "noise = OWN if self.mode == 'other' else noise"}, TWO_SAMPLES),
    "a global seed": ({"sampled": "np.random.seed(1); labels = noise = np.random"}, "same data in every replicate"),
    "a fixed seed for the noise": ({"sampled": "noise = np.random.default_rng(0)"}, "same rows from two"),
    "a seed kept from the constructor": (
        {
            "built": "self.seed = random_state.integers(99999)",
            "sampled": "labels = noise = np.random.default_rng(self.seed)",
        },
        "same rows from two",
    ),
    "parameters from the module's": ({"built": "self.shift = OWN.normal()"}, ANOTHER_MODEL),
    "unseeded parameters": ({"built": "self.shift = np.random.default_rng().normal()"}, ANOTHER_MODEL),
    "the first replicate's parameters": (
        {"built": "self.shift = M.kept = M.kept or random_state.normal()"},
        ANOTHER_MODEL,
    ),
    "unseeded at import": ({"at_import": "SHIFT = np.random.normal()", "built": "self.shift = SHIFT"}, ANOTHER_MODEL),
}
HONEST = {
    "plain": {},
    "spawned": {"sampled": "labels, noise = random_state.spawn(2)"},
    "global generators": {"built": "self.shift = random.random() + stats.norm.rvs()", "sampled": "noise = np.random"},
    "fixed parameters": {"built": "self.shift = np.random.default_rng(0).normal()"},
    "seeded at import": {"at_import": "SHIFT = OWN.normal()", "built": "self.shift = SHIFT"},
    "discrete": {"after": "X = (X > 0.5).astype(float)"},
    "sorted, with a trend": {"after": "X, y = X[np.argsort(y)], np.sort(y); X[:, 0] = np.arange(n)"},
}


def drawing_settings(work, lines):
    work.write("drawing.py", DRAWING.format(**dict.fromkeys(["at_import", "built", "sampled", "after"], "") | lines))
    config = study(["Ridge-LOO"]) | {"models": {"M": {"generator": "drawing.py:M"}}}
    config["scenarios"]["s"]["model"] = {"use": "M", "n": 40, "p": 5, "mode": ["plain", "other"]}
    return work.settings(config)


@pytest.mark.parametrize(("lines", "message"), DISHONEST.values(), ids=DISHONEST)
def test_a_model_that_ignores_its_generator_is_refused(work, lines, message):
    with pytest.raises(InputError, match=rf"line \d+: scenarios.s.model: .*{message}.*Draw from the `random_state`"):
        try_scenarios(drawing_settings(work, lines), ["s"])


def test_every_faulty_model_is_named_at_once(work):
    work.write("models.py", MODELS)
    models = {fault: {"generator": "models.py:Plain", "params": {"fault": fault}} for fault in ("fixed", "nan")}
    scenarios = {fault: {"model": {"use": fault, "n": 20}, "methods": ["PAMR"]} for fault in models}
    with pytest.raises(InputError, match=r"scenarios.fixed.model: .*\n.*scenarios.nan.model: "):
        work.compute({"models": models, "scenarios": scenarios})


@pytest.mark.parametrize("lines", HONEST.values(), ids=HONEST)
def test_an_honest_model_is_left_alone_at_any_seed(work, lines):
    simulation = drawing_settings(work, lines).scenarios["s"].cells[0].source
    assert [check_model(simulation, seed) for seed in range(12)] == [None] * 12


SOLVED = """
import numpy as np
class Rule:
    def __init__(self, w, b):
        self.coef_, self.intercept_ = w, b
    def predict(self, X):
        return X @ self.coef_ + self.intercept_ > 0
class AR:
    def __init__(self, p, unit, random_state):
        i, beta, units = np.arange(p), np.zeros(p), np.ones(p)
        S, beta[[0, 1, 4]], units[[4, 7]] = 0.5 ** abs(i[:, None] - i), (1.668, 0.834, 1.112), (unit, 1 / unit)
        self.mu, self.root = S @ beta * units, np.linalg.cholesky(S).T * units
        w = np.linalg.solve(S, S @ beta) / units
        assert np.count_nonzero(w) > 3
        self.bayes = Rule(w, -w @ self.mu / 2)
    def sample(self, n, random_state):
        y = random_state.integers(2, size=n)
        return random_state.normal(size=(n, len(self.mu))) @ self.root + np.outer(y, self.mu), y
"""


def test_rounding_in_a_bayes_rule_is_no_feature_in_any_units(work):
    work.write("solved.py", SOLVED)
    config = study(["Bayes"], metrics=["selected"]) | {"models": {"M": {"generator": "solved.py:AR"}}}
    config["scenarios"]["s"]["model"] = {"use": "M", "n": 50, "p": 50, "unit": [1, 1e12]}
    plan = work.compute(config)
    assert work.csv("summary").query("metric == 'selected'")["mean"].tolist() == [3, 3]
    for cell in plan.study.scenarios["s"].cells:
        assert np.flatnonzero(next(cell.source.trials(1, 1)).true_features()).tolist() == [0, 1, 4]


def test_a_risk_for_two_classes_is_not_believed_of_three(work):
    work.compute(own_model(work, "Known", ["Ridge-LOO", "Majority"], {"shifts": [0, 9, -9]}))
    risks = work.csv("summary").query("metric == 'risk'")
    assert risks["mean"].isna().all()
    assert risks["note"].str.contains("does not work for 3 classes").all()


@pytest.mark.parametrize(("risk", "is_believed"), [("self.inner.risk(coef, intercept)", True), ("0.5", False)])
def test_a_models_own_risk_may_take_many_classes(work, risk, is_believed):
    code = f"""
        from pclda import GaussianModel
        class M:
            def __init__(self, random_state):
                self.inner = GaussianModel(6, classes=3, nonzero=2, label_noise=0.3)
            def sample(self, n, random_state, *, test=False):
                return self.inner.sample(n, random_state, test=test)
            def risk(self, coef, intercept):
                return {risk}
        """
    work.write("wrapped.py", code)
    config = study(["Ridge-LOO"], n_test=20_000) | {"models": {"M": {"generator": "wrapped.py:M"}}}
    config["scenarios"]["s"]["model"] = {"use": "M", "n": 60}
    work.compute(config)
    means = work.means().loc["Ridge-LOO"]
    assert means["risk"] == pytest.approx(means["test_error"] if is_believed else np.nan, abs=0.008, nan_ok=True)


INHERITING = """
from abc import abstractmethod
import numpy as np
from pclda import GaussianModel

class HeavyTails:
    def sample(self, n, random_state=None, *, test=False):
        X, y = GaussianModel.sample(self, n, random_state, test=test)
        return self.means[y] + (X - self.means[y]) * np.sqrt(6 / random_state.chisquare(8, size=(n, 1))), y
class Overriding(GaussianModel):
    sample = HeavyTails.sample
class Mixed(HeavyTails, GaussianModel): ...
class Grandchild(Overriding): ...
class Delegating(HeavyTails):
    def __init__(self, **values):
        self.inner = GaussianModel(**values)
    def __getattr__(self, name):
        return getattr(self.inner, name)

class Unchanged(GaussianModel): ...
class Confirming(GaussianModel):
    risk = GaussianModel.risk
    def sample(self, n, random_state):
        return super().sample(n, random_state)
class Abstract(GaussianModel):
    risk = GaussianModel.risk
    @abstractmethod
    def sample(self, n, random_state): ...
class Concrete(Abstract):
    sample = GaussianModel.sample
"""


@pytest.mark.parametrize(
    ("name", "has_risk"),
    [(name, False) for name in ("Overriding", "Mixed", "Grandchild", "Delegating")]
    + [(name, True) for name in ("Unchanged", "Confirming", "Concrete")],
)
def test_a_risk_that_was_written_for_another_sample_is_not_used(work, name, has_risk):
    work.write("heavy.py", INHERITING)
    source = simulated(work, {"M": {"generator": f"heavy.py:{name}"}}, use="M", n=20, p=5, nonzero=4)
    outcome = succeed(work, variant(work, "Bayes"), source, metrics=["risk", "excess_risk"])
    assert ("bayes_risk_x" in outcome.evaluations[0].trial.facts()) == has_risk
    if has_risk:
        assert outcome.values["risk"] == pytest.approx(stats.norm.cdf(-1))
    else:
        assert all("inherits a `risk`" in outcome.reasons[metric] for metric in ("risk", "excess_risk"))


def test_a_bayes_classifier_that_a_fit_beats_gives_no_excess_risk_in_any_cell_of_its_model(work):
    slip = "class Slip(Known):\n    bayes = property(lambda self: Best(self.offset + 1.4))\n"
    config = own_model(work, "Known", ["Ridge-LOO", "Bayes"], grid={"use": ["M", "Slip"], "n": [400, 8]})
    config["models"]["Slip"] = {"generator": "models.py:Slip"}
    work.write("models.py", MODELS + slip)
    output = work.summarize(config)
    assert "warning: the excess risk is left empty in s at (Slip, n = 400), (Slip, n = 8), because a fitted" in output
    summary = work.csv("summary").set_index(["model", "metric"]).sort_index()
    assert summary.loc[("Slip", "excess_risk"), "note"].str.contains("lower risk than the model's `bayes`").all()
    assert summary.loc[("Slip", "risk"), "mean"].notna().all()
    for name, column in (("replicates", "excess_risk"), ("cells", "bayes_risk_x")):
        rows = work.csv(name)
        assert rows.query("model == 'Slip'")[column].isna().all()
        assert (rows.query("model == 'M'")[column] >= 0).all()


def test_the_run_says_why_an_inherited_risk_is_left_out(work):
    work.write("heavy.py", INHERITING)
    scenario = {"model": {"use": "M", "n": 20, "p": 10}, "methods": ["Bayes"], "replicates": 2}
    output = work.summarize({"models": {"M": {"generator": "heavy.py:Overriding"}}, "scenarios": {"s": scenario}})
    assert "warning: the exact risk is left empty in s, because the model has its own `sample`" in output
