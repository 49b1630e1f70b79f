"""A replicate drawn from the factor model, and its metrics. A sample is drawn only if a method asks for it."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from pclda.engine.seeds import cell_key
from pclda.engine.trial import INTERPOLATION_TOLERANCE, Fit, Rows, Trial, share_wrong
from pclda.model import bayes
from pclda.model.factor import FactorModel
from pclda.model.reduced import ReducedModel


class SimulatedTrial(Trial):
    """`design` has the `cell`, the `sampler`, and the sizes `n_test`, `n_holdout` and `n_auxiliary`."""

    def __init__(self, seed: int, replicate: int, design: dict[str, Any]) -> None:
        super().__init__(seed, cell_key(design["cell"]), replicate)
        values = {key: value for key, value in design["cell"].items() if value is not None}
        n, n_holdout, n_auxiliary = values.pop("n"), design["n_holdout"], design["n_auxiliary"]
        # The reduced sampler gives each sample a fixed place among the rows, drawn or not.
        self._places = {"training": (0, n), "holdout": (n, n_holdout), "auxiliary": (n + n_holdout, n_auxiliary)}
        self._n_test = design["n_test"]
        values["random_state"] = self.stream("parameters")
        if design["sampler"] == "reduced":
            self.model: FactorModel = ReducedModel(rows=n + n_holdout + n_auxiliary, **values)
        else:
            self.model = FactorModel(**values)
        self.is_gaussian = self.model._noise.kind == "gaussian"
        self.beta, self.beta0 = bayes.regression_rule(self.model)
        self._delta = bayes.mahalanobis(self.model)
        self._bayes_risk = bayes.bayes_risk(self._delta, self.model.pi1)
        self.train, self.Z = self._draw("training")

    def with_holdout(self, share: float, random_state: int | None) -> tuple[Rows, Rows]:
        return self.train, self._holdout

    def with_auxiliary(self) -> tuple[Rows, Rows]:
        return self.train, self._auxiliary

    @cached_property
    def test(self) -> Rows:
        y, Z, _ = self._test_points
        return Rows(self.model._observe(Z, self.stream("test", "noise")), y)

    def facts(self) -> dict[str, float]:
        facts = {
            "delta_squared": self._delta**2,
            "xi": bayes.signal_to_noise(self.model),
            "bayes_risk_z": self._bayes_risk,
        }
        return facts | ({"bayes_risk_x": bayes.observed_bayes_risk(self.model)} if self.is_gaussian else {})

    def measure(self, fit: Fit) -> dict[str, float]:
        seen = self.Z if fit.on_Z else self.train.X
        metrics = {"train_error": fit.error_rate(seen, self.train.y, INTERPOLATION_TOLERANCE)}
        if fit.rank is not None:
            metrics["finds_K"] = int(fit.rank == self.model.K)
        if fit.rule is not None:
            metrics |= self._measure_linear(fit, fit.rule.coef, float(fit.rule.intercept))
        if fit.predict or "test_error" not in metrics:
            metrics["test_error"] = fit.error_rate(self.test.X, self.test.y)
        return metrics

    def _measure_linear(self, fit: Fit, theta: np.ndarray, b: float) -> dict[str, float]:
        metrics = {}
        u = theta if fit.on_Z else self.model.A.T @ theta
        if fit.on_Z or self.is_gaussian:
            variance = 0.0 if fit.on_Z else self.model._noise.variance(theta)
            risk, balanced = self.model._score_risks(u, b, variance)
            # The score of a test point has this law exactly, so no test matrix is needed.
            y, Z, epsilon = self._test_points
            metrics["test_error"] = share_wrong(Z @ u + b + math.sqrt(variance) * epsilon > 0, y)
            excess = risk - self._bayes_risk
            metrics["excess_risk"] = 0.0 if abs(excess) <= 1e-12 * risk else excess
            metrics |= {"risk": risk, "balanced_risk": balanced}
        if fit.on_beta_scale:
            gap = self.beta - u
            metrics |= {"beta_error": math.sqrt(gap @ self.model.Sigma_Z @ gap), "beta0_error": abs(b - self.beta0)}
        return metrics

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"X": self.train.X, "y": self.train.y, "Z": self.Z, "A": self.model.A}
        arrays |= {"Sigma_ZY": self.model.Sigma_ZY, "alpha": self.model.alpha, "X_unlabeled": self._auxiliary.X}
        arrays |= {"X_holdout": self._holdout.X, "y_holdout": self._holdout.y}
        return arrays if isinstance(self.model, ReducedModel) else arrays | super().arrays()

    def _draw(self, sample: str) -> tuple[Rows, np.ndarray]:
        first, n = self._places[sample]
        if isinstance(self.model, ReducedModel):
            X, y, Z = self.model.sample_rows(first, n, self.stream(sample))
        else:
            X, y, Z = self.model.sample(n, self.stream(sample))
        return Rows(X, y, self.model.p), Z

    @cached_property
    def _holdout(self) -> Rows:
        return self._draw("holdout")[0]

    @cached_property
    def _auxiliary(self) -> Rows:
        return self._draw("auxiliary")[0]

    @cached_property
    def _test_points(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rng = self.stream("test")
        return *self.model._draw_latent(self._n_test, rng), rng.standard_normal(self._n_test)
