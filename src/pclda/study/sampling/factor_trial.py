"""This module draws a replicate of the factor model."""

import math
from functools import cached_property

import numpy as np

from pclda.linear.rule import LinearRule
from pclda.models import bayes
from pclda.models.factor import FactorModel
from pclda.models.reduced import ReducedModel
from pclda.models.risk import class_errors
from pclda.models.streams import as_streams
from pclda.study.contracts import Evaluation, Fit, NotApplicable, Rows, Trial
from pclda.study.sampling.simulation import NO_CLOSED_FORM, SimulatedTrial

_ONE = np.ones(1)


class FactorTrial(SimulatedTrial):
    """This trial knows the factors Z. So it can test oracles, and test a linear classifier without a test matrix."""

    model: FactorModel

    def _prepare(self) -> None:
        sizes, random_state = self.simulation, self._random_state("parameters")
        if sizes.sampler == "reduced":
            rows = sizes.n + sizes.n_holdout + sizes.n_auxiliary
            self.model = ReducedModel(rows=rows, **sizes.values, random_state=random_state)
        else:
            self.model = FactorModel(**sizes.values, random_state=random_state)
        self.n_classes, self.is_gaussian = self.model.n_classes, self.model._noise.kind == "gaussian"
        self._errors: dict[Fit, np.ndarray] = {}
        if self.n_classes == 2:
            self._delta = bayes.mahalanobis(self.model)
            self.bayes = Fit.linear(LinearRule(*bayes.regression_rule(self.model), on_beta_scale=True), 0, on_Z=True)
            self.bayes_risk = bayes.bayes_risk(self._delta, self.model.pi1)
        else:
            self.bayes = Fit.linear(self.model._best_rule(on_Z=True), 0, on_Z=True)
            self.bayes_risk = self.risk(self.bayes)
        self.train, self.Z = self._draw_with_factors("training", sizes.n, test=False)

    @property
    def beta(self) -> np.ndarray:
        """Return the coefficients of the population regression of Y on Z, of shape (K,)."""
        return self._regression_rule().coef

    @property
    def beta0(self) -> float:
        """Return the intercept with which β gives the Bayes classifier on Z."""
        return float(self._regression_rule().intercept)

    @cached_property
    def test(self) -> Rows:
        y, Z, _ = self._test_points
        return Rows(self.model._observe(Z, self.stream("test", "noise")), y)

    def evaluate(self, fit: Fit) -> Evaluation:
        y, Z, _ = self._test_points
        if fit.on_Z:
            rows, test_fit = Rows(Z, y), fit
        elif self._is_tested_by_scores(fit):
            assert fit.rule is not None
            rows = Rows(self._test_scores(fit.rule)[:, None], y)
            test_fit = Fit.linear(LinearRule(_ONE, 0.0, fit.rule.tolerance, fit.rule.log_odds_unit), fit.labelled_rows)
        else:
            return super().evaluate(fit)
        train_error = fit.error_on(self.Z if fit.on_Z else self.train.X, self.train.y)
        return Evaluation(self, fit, train_error, test_fit, rows, test_fit.predict(rows.X))

    def test_matrix(self, fit: Fit) -> np.ndarray:
        """Return test rows with the model's distribution, on which the fit has the scores that gave its test error."""
        if fit.on_Z:
            return self._test_points[1]
        if not (fit.rule and self._is_tested_by_scores(fit) and fit.rule.coef.any()):
            return self.test.X
        # The noise's part along θ is independent of the rest of it, so it can be exchanged for another draw.
        gaps, noise = self._test_scores(fit.rule) - fit.rule.scores(self.test.X), self.model._noise
        return self.test.X + np.outer(gaps / noise.variance(fit.rule.coef), noise.times(fit.rule.coef))

    def risk(self, fit: Fit) -> float:
        return float(self.model.priors @ self._class_errors(fit))

    def balanced_risk(self, fit: Fit) -> float:
        """Return the unweighted mean of the exact error probabilities of the classes."""
        return sum(self._class_errors(fit).tolist()) / self.n_classes

    def on_factors(self, fit: Fit) -> np.ndarray:
        """Return u = Aᵀθ̂, of shape (K,), which holds the coefficients of a linear fit on Z."""
        assert fit.rule is not None
        return fit.rule.coef if fit.on_Z else fit.rule.coef @ self.model.A

    def true_features(self) -> np.ndarray:
        return np.arange(self.model.p) < self._count_true_features()

    def _count_true_features(self) -> int:
        """Count the features with loadings. Under correlated noise the next one is true too, as it predicts noise."""
        model = self.model
        has_signal = model.eta and model.sigma_A
        return min(model._loaded + bool(model._noise.rho), model.p) if has_signal else 0

    def facts(self) -> dict[str, float]:
        facts = {"delta_squared": self._delta**2} if self.n_classes == 2 else {}
        facts |= {"xi": bayes.signal_to_noise(self.model), "bayes_risk_z": self.bayes_risk}
        facts["n_true_features"] = self._count_true_features()
        if self.is_gaussian:
            facts["bayes_risk_x"] = bayes.observed_bayes_risk(self.model)
        return facts

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"X": self.train.X, "y": self.train.y, "Z": self.Z, "A": self.model.A}
        arrays |= {"Sigma_ZY": self.model.Sigma_ZY, "alpha": self.model.alpha}
        if isinstance(self.model, ReducedModel):
            return arrays | self._further_samples()
        return arrays | super().arrays()

    def _regression_rule(self) -> LinearRule:
        if self.n_classes > 2:
            raise NotApplicable(f"β and β₀ are for two classes, and there are {self.n_classes}")
        assert self.bayes.rule is not None
        return self.bayes.rule

    def _class_errors(self, fit: Fit) -> np.ndarray:
        if fit.rule is None or not (fit.on_Z or self.is_gaussian):
            raise NotApplicable(NO_CLOSED_FORM)
        if fit not in self._errors:
            law = self.model._factor_score_law if fit.on_Z else self.model._score_law
            self._errors[fit] = class_errors(fit.rule, law)
        return self._errors[fit]

    def _is_tested_by_scores(self, fit: Fit) -> bool:
        """Return whether the test scores can be drawn directly. A user's classifier always gets a test matrix."""
        return fit.rule is not None and fit.original is None and self.is_gaussian and self.n_classes == 2

    def _test_scores(self, rule: LinearRule) -> np.ndarray:
        """Return test scores of shape (n_test,). Under Gaussian noise, a linear score is uᵀZ + b + N(0, θᵀΣ_Wθ)."""
        _, Z, epsilon = self._test_points
        sd = math.sqrt(self.model._noise.variance(rule.coef))
        return Z @ (rule.coef @ self.model.A) + rule.intercept + sd * epsilon

    @cached_property
    def _test_points(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the labels (n_test,), the factors (n_test, K), and standard normal noise (n_test,) for the scores."""
        streams, n = as_streams(self._random_state("test")), self.simulation.n_test
        return *self.model._draw_latent(n, streams, test=True), streams.of("score noise").standard_normal(n)

    def draw(self, purpose: str, n: int, test: bool = False) -> Rows:
        return self._draw_with_factors(purpose, n, test)[0]

    def _draw_with_factors(self, purpose: str, n: int, test: bool) -> tuple[Rows, np.ndarray]:
        random_state = self._random_state(purpose)
        if isinstance(self.model, ReducedModel):
            # Each sample has a fixed place among the rows, whether or not the others are drawn.
            sizes = self.simulation
            first = {"training": 0, "holdout": sizes.n, "auxiliary": sizes.n + sizes.n_holdout}[purpose]
            X, y, Z = self.model.sample_rows(first, n, random_state, test=test)
        else:
            X, y, Z = self.model.sample(n, random_state, test=test)
        return Rows(X, y, p=self.model.p, is_well_scaled=True), Z


def of_factor_model(trial: Trial) -> FactorTrial:
    """Return the trial, or raise NotApplicable if it is not drawn from the factor model."""
    if not isinstance(trial, FactorTrial):
        raise NotApplicable("it needs the factor model")
    return trial
