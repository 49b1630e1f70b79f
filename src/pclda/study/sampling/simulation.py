"""This module draws a replicate from any model. It uses only what the `Model` contract promises."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from pclda.errors import InputError, exhaustion, one_line
from pclda.linear.rule import LinearRule
from pclda.models.streams import Streams
from pclda.study.coefficients import contrasts, used_features, without_rounding
from pclda.study.contracts import Evaluation, Fit, NotApplicable, OfRows, Params, Rows, Trial
from pclda.study.outcome import Outcome
from pclda.study.plugins.loading import Reference, place_in_own_code
from pclda.study.seeds import random_stream, seed_global_generators

NO_CLOSED_FORM = "no closed form"
MAX_CLASSES = 1000
INHERITED_RISK = (
    "the model has its own `sample`, but inherits a `risk` that was written for another one. "
    "If that formula still holds, add a line such as `risk = GaussianModel.risk` to the class"
)


@dataclass(frozen=True)
class Simulation:
    """A simulation is a model with its values, and the sizes of the samples that are drawn from it."""

    model: Reference
    values: Params
    #: With the study's seed and the replicate's number, this fixes the data.
    seed_name: str
    n: int
    n_test: int
    n_holdout: int
    n_auxiliary: int
    sampler: str
    trial: Callable[["Simulation", int, int], Trial]
    #: Whether other cells share its `seed_name`. The labels, the factors and the noise then each need their own stream.
    has_common_draws: bool = False

    def trials(self, seed: int, replicate: int, cohort: Any = None) -> Iterator[Trial]:
        yield self.trial(self, seed, replicate)

    def new_outcome(self) -> Outcome:
        return Outcome()


class SimulatedTrial(Trial):
    """This is one replicate of a model. Each sample has its own random stream, and is drawn only if it is needed."""

    def __init__(self, simulation: Simulation, seed: int, replicate: int) -> None:
        super().__init__(seed, simulation.seed_name, replicate)
        self.simulation, self._replicate = simulation, replicate
        self._prepare()

    def _prepare(self) -> None:
        with self._calling("building it"):
            make = self._model_class()  # This comes first, since an import changes the global generators.
            seed_global_generators(self.seed_for("<parameters>"))
            self.model = make(**deepcopy(self.simulation.values), random_state=self._random_state("parameters"))
        self._n_features: int | None = None
        self.train = self.draw("training", self.simulation.n)
        self.n_classes = max(2, int(self.train.y.max()) + 1, int(self.test.y.max()) + 1)
        self.n_classes = max(self.n_classes, getattr(self.model, "n_classes", 2))

    def _model_class(self) -> Any:
        return self.simulation.model.load()

    def _random_state(self, purpose: str) -> np.random.Generator | Streams:
        if self.simulation.has_common_draws and self.simulation.model.is_built_in:
            return Streams(partial(random_stream, *self._names, purpose))
        return self.stream(purpose)

    @cached_property
    def test(self) -> Rows:
        return self.draw("test", self.simulation.n_test, test=True)

    @cached_property
    def _holdout(self) -> Rows:
        return self.draw("holdout", self.simulation.n_holdout)

    @cached_property
    def _auxiliary(self) -> Rows:
        return self.draw("auxiliary", self.simulation.n_auxiliary, test=True)

    def with_holdout(self, share: float, random_state: int | None) -> tuple[Rows, Rows]:
        return self.train, self._holdout

    def with_auxiliary(self) -> tuple[Rows, Rows]:
        return self.train, self._auxiliary

    def has_drawn(self, purpose: str) -> bool:
        """Return whether a method has asked for the "holdout" or the "auxiliary" sample."""
        return f"_{purpose}" in vars(self)

    def evaluate(self, fit: Fit) -> Evaluation:
        train_error = fit.error_on(self.train.X, self.train.y)
        return Evaluation(self, fit, train_error, fit, self.test, fit.predict(self.test.X))

    def risk(self, fit: Fit) -> float:
        """Return the exact error probability of a fit, or raise NotApplicable if the model has no formula for it."""
        if fit.rule is None or not hasattr(self.model, "risk") or len(contrasts(fit.rule)) != self.n_classes - 1:
            raise NotApplicable(NO_CLOSED_FORM)
        if self._has_inherited_risk:
            raise NotApplicable(INHERITED_RISK)
        if self.n_classes > 2 and not self._risk_takes_many_classes:
            raise NotApplicable(f"{NO_CLOSED_FORM}: the model's `risk` does not work for {self.n_classes} classes")
        with self._calling("risk"):
            risk = self._model_risk(fit.rule)
        if risk is None:
            raise NotApplicable(NO_CLOSED_FORM)
        return risk

    def _model_risk(self, rule: LinearRule) -> float | None:
        intercept = float(rule.intercept) if rule.coef.ndim == 1 else np.array(rule.intercept)
        risk = self.model.risk(rule.coef.copy(), intercept)
        if risk is None:
            return None
        risk = np.asarray(risk, dtype=float).item()
        if not 0 <= risk <= 1:
            raise ValueError(f"it returned {risk}, which is not a probability")
        return float(risk)

    @cached_property
    def _has_inherited_risk(self) -> bool:
        """Return whether the model's `risk` comes from a class whose `sample` the model has replaced."""
        if "risk" in getattr(self.model, "__dict__", {}):
            return False
        sample = inspect.getattr_static(self.model, "sample", None)
        owner = next((each for each in type(self.model).__mro__ if "risk" in vars(each)), None)
        if owner is None:  # The model's `__getattr__` takes `risk` from another object.
            return sample is not None
        sample_of_owner = inspect.getattr_static(owner, "sample", sample)
        return sample_of_owner is not sample and not getattr(sample_of_owner, "__isabstractmethod__", False)

    @cached_property
    def _risk_takes_many_classes(self) -> bool:
        """Return whether the model's `risk` works for more than two classes.

        The scores of one classifier are assigned to the classes in each cyclic order. Every row is classified correctly
        in exactly one of those orders, so the accuracies must add up to 1.
        """
        if self.simulation.model.is_built_in:
            return True
        coef = self.stream("trial of risk").standard_normal((self.n_classes, self.train.X.shape[1]))
        rules = (LinearRule(np.roll(coef, turn, axis=0), np.zeros(len(coef))) for turn in range(len(coef)))
        try:
            with self.simulation.model.scope():
                risks = [self._model_risk(rule) for rule in rules]
        except Exception as error:  # A formula for two classes is not expected to take a matrix.
            fatal = exhaustion(error)
            if fatal:
                raise fatal from error
            return False
        return abs(sum(1 - risk for risk in risks if risk is not None) - 1) < 0.05

    @cached_property
    def bayes_risk(self) -> float:
        """Return the exact error probability of the Bayes classifier."""
        return self.risk(self.bayes)

    @cached_property
    def bayes(self) -> Fit:
        """Return the model's Bayes classifier, or raise NotApplicable if it has none."""
        with self._calling("bayes"):
            best = getattr(self.model, "bayes", None)
            rule = without_rounding(self._rule_of(best), self.train.X) if hasattr(best, "coef_") else None
        if best is None:
            raise NotApplicable("the model has no `bayes`")

        def output_of(name: str) -> OfRows | None:
            def call(X: np.ndarray) -> np.ndarray:
                with self._calling(f"bayes.{name}"):
                    result = np.asarray(getattr(best, name)(X.copy()))
                    return _checked_labels(result, len(X)) if name == "predict" else result

            return call if name == "predict" or hasattr(best, name) else None

        predict, decide = output_of("predict"), output_of("decision_function") or (rule.scores if rule else None)
        assert predict is not None
        if rule and not np.array_equal(predict(self.test.X), rule.predict(self.test.X)):
            raise self._fault("bayes", "its coef_ and intercept_ do not give the labels that its predict gives")
        return Fit(predict, 0, decide, output_of("predict_proba"), rule, original=best)

    def true_features(self) -> np.ndarray:
        """Return a mask of shape (p,) of the features that the Bayes classifier on X uses."""
        if self.bayes.rule is None:
            raise NotApplicable("the Bayes classifier is not linear")
        return used_features(self.bayes.rule)

    def facts(self) -> dict[str, float]:
        facts = {}
        with suppress(NotApplicable):
            facts["bayes_risk_x"] = self.bayes_risk
        with suppress(NotApplicable):
            facts["n_true_features"] = int(self.true_features().sum())
        return facts

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | self._further_samples()

    def _further_samples(self) -> dict[str, np.ndarray]:
        return {"X_unlabeled": self._auxiliary.X, "X_holdout": self._holdout.X, "y_holdout": self._holdout.y}

    def _rule_of(self, best: Any) -> LinearRule:
        coef, intercept = np.asarray(best.coef_, dtype=float), np.asarray(best.intercept_, dtype=float)
        if coef.size == self._n_features:
            return LinearRule(coef.ravel(), intercept.item())
        if coef.ndim != 2 or coef.shape[1] != self._n_features:
            raise ValueError(f"coef_ has shape {coef.shape}, but X has {self._n_features} columns")
        return LinearRule.from_class_scores(coef, np.broadcast_to(intercept.ravel(), len(coef)))

    def draw(self, purpose: str, n: int, test: bool = False) -> Rows:
        """Draw n rows from this purpose's stream. With `test`, they are independent and have their true labels."""
        with self._calling(f"sample({n}, …)"):
            seed_global_generators(self.seed_for(f"<{purpose}>"))
            options = {"test": True} if test and _has_test_parameter(self.model.sample) else {}
            drawn = self.model.sample(n, self._random_state(purpose), **options)
            if not isinstance(drawn, tuple | list) or len(drawn) < 2:
                raise ValueError(f"it must return X and y, and returned {type(drawn).__name__}")
            X = np.array(drawn[0], dtype=float, order="C")  # This is a copy, in case the model reuses its array.
            if X.ndim != 2 or len(X) != n or not X.size or X.shape[1] != (self._n_features or X.shape[1]):
                raise ValueError(f"X has shape {X.shape}, and should have shape ({n}, {self._n_features or 'p'})")
            if not np.isfinite(X).all():
                i, j = np.argwhere(~np.isfinite(X))[0]
                raise ValueError(f"X[{i}, {j}] is {X[i, j]}, and every value must be finite")
            self._n_features = X.shape[1]
            return Rows(X, _checked_labels(np.asarray(drawn[1]), n))

    @contextmanager
    def _calling(self, what: str) -> Iterator[None]:
        """Run the model's code. An error in it ends the study, since it is not the failure of any method."""
        try:
            with self.simulation.model.scope():
                yield
        except (Exception, SystemExit) as error:
            raise exhaustion(error) or self._fault(what, one_line(error) + place_in_own_code(error)) from error

    def _fault(self, what: str, cause: str) -> InputError:
        values = ", ".join(f"{key}={value!r}" for key, value in self.simulation.values.items())
        return InputError(f"the model {self.simulation.model}({values}), replicate {self._replicate}, {what}: {cause}")


def of_model(trial: Trial) -> SimulatedTrial:
    """Return the trial, or raise NotApplicable if it is not drawn from a model."""
    if not isinstance(trial, SimulatedTrial):
        raise NotApplicable("it needs the true model")
    return trial


def _has_test_parameter(sample: Any) -> bool:
    """Return whether `sample` has the keyword-only parameter `test`, with a default."""
    return "test" in (getattr(sample, "__kwdefaults__", None) or {})


def _checked_labels(y: np.ndarray, n: int) -> np.ndarray:
    if y.shape != (n,):
        raise ValueError(f"the labels have shape {y.shape}, and should have shape ({n},)")
    if y.dtype.kind not in "biuf" or not np.isin(y, range(MAX_CLASSES)).all():
        raise ValueError(f"the labels must be 0, 1, …, and are {', '.join(map(repr, np.unique(y)[:5].tolist()))}")
    return y.astype(int)
