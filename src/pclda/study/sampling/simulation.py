"""A replicate drawn from any model, through the `Model` contract alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from pclda.errors import InputError, exhaustion, one_line
from pclda.linear.rule import LinearRule
from pclda.models.streams import Streams
from pclda.study.contracts import Evaluation, Fit, NotApplicable, Params, Rows, Trial, share_wrong
from pclda.study.outcome import Outcome
from pclda.study.plugins.loading import Reference, place_in_own_code
from pclda.study.sampling.support import contrasts, without_rounding
from pclda.study.seeds import random_stream, seed_global_generators

NO_CLOSED_FORM = "no closed form"
MAX_CLASSES = 1000


@dataclass(frozen=True)
class Simulation:
    """A model with its values, and the sizes of the samples that are drawn from it."""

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
    #: Whether other cells share its `seed_name`, so that each ingredient needs a stream of its own.
    has_common_draws: bool = False

    def trials(self, seed: int, replicate: int, cohort: Any = None) -> Iterator[Trial]:
        yield self.trial(self, seed, replicate)

    def new_outcome(self) -> Outcome:
        return Outcome()


class SimulatedTrial(Trial):
    """Each sample has a random stream of its own, and is drawn only if some method asks for it."""

    def __init__(self, simulation: Simulation, seed: int, replicate: int) -> None:
        super().__init__(seed, simulation.seed_name, replicate)
        self.simulation, self._replicate = simulation, replicate
        self._prepare()

    def _prepare(self) -> None:
        with self._calling("building it"):
            make = self._model_class()  # first, since importing it may move the global generators
            seed_global_generators(self.seed_for("<parameters>"))
            self.model = make(**deepcopy(self.simulation.values), random_state=self._random_state("parameters"))
        self._width: int | None = None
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
        """Whether a method has asked for the "holdout" or the "auxiliary" sample."""
        return f"_{purpose}" in vars(self)

    def evaluate(self, fit: Fit) -> Evaluation:
        train_error = share_wrong(fit.predict(self.train.X), self.train.y)
        return Evaluation(self, fit, train_error, fit, self.test, fit.predict(self.test.X))

    def risk(self, fit: Fit) -> float:
        """The exact error probability of a fit."""
        if fit.rule is None or not hasattr(self.model, "risk") or len(contrasts(fit.rule)) != self.n_classes - 1:
            raise NotApplicable(NO_CLOSED_FORM)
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
        if risk is not None and not 0 <= (risk := np.asarray(risk, dtype=float).item()) <= 1:
            raise ValueError(f"it returned {risk}, which is no probability")
        return risk

    @cached_property
    def _risk_takes_many_classes(self) -> bool:
        """Pass a rule's scores round the classes. Each row is called rightly just once, so accuracies add up to 1."""
        if self.simulation.model.is_built_in:
            return True
        coef = self.stream("trial of risk").standard_normal((self.n_classes, self.train.X.shape[1]))
        rules = (LinearRule(np.roll(coef, turn, axis=0), np.zeros(len(coef))) for turn in range(len(coef)))
        try:
            with self.simulation.model.scope():
                risks = [self._model_risk(rule) for rule in rules]
        except Exception as error:  # a formula for two classes is not expected to take a matrix
            if fatal := exhaustion(error):
                raise fatal from error
            return False
        return abs(sum(1 - risk for risk in risks if risk is not None) - 1) < 0.05

    @cached_property
    def bayes_risk(self) -> float:
        return self.risk(self.bayes)

    @cached_property
    def bayes(self) -> Fit:
        """The best classifier that the model knows."""
        with self._calling("bayes"):
            best = getattr(self.model, "bayes", None)
            rule = without_rounding(self._rule_of(best), self.train.X) if hasattr(best, "coef_") else None
        if best is None:
            raise NotApplicable("the model has no `bayes`")

        def applied(name: str) -> Callable[[np.ndarray], np.ndarray] | None:
            def call(X: np.ndarray) -> np.ndarray:
                with self._calling(f"bayes.{name}"):
                    result = np.asarray(getattr(best, name)(X.copy()))
                    return _checked_labels(result, len(X)) if name == "predict" else result

            return call if name == "predict" or hasattr(best, name) else None

        predict, decide = applied("predict"), applied("decision_function") or (rule.scores if rule else None)
        assert predict is not None
        if rule and not np.array_equal(predict(self.test.X), rule.predict(self.test.X)):
            raise self._fault("bayes", "its coef_ and intercept_ do not give the labels that its predict gives")
        return Fit(predict, 0, decide, applied("predict_proba"), rule, original=best)

    def true_features(self) -> np.ndarray:
        """Which features the best rule on X uses: a mask of shape (p,)."""
        if self.bayes.rule is None:
            raise NotApplicable("the Bayes rule is not linear")
        return np.count_nonzero(contrasts(self.bayes.rule), axis=0) > 0

    def facts(self) -> dict[str, float]:
        try:
            return {"bayes_risk_x": self.bayes_risk}
        except NotApplicable:
            return {}

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | self._further_samples()

    def _further_samples(self) -> dict[str, np.ndarray]:
        return {"X_unlabeled": self._auxiliary.X, "X_holdout": self._holdout.X, "y_holdout": self._holdout.y}

    def _rule_of(self, best: Any) -> LinearRule:
        coef, intercept = np.asarray(best.coef_, dtype=float), np.asarray(best.intercept_, dtype=float)
        if coef.size == self._width:
            return LinearRule(coef.ravel(), intercept.item())
        if coef.ndim != 2 or coef.shape[1] != self._width:
            raise ValueError(f"coef_ has shape {coef.shape}, but X has {self._width} columns")
        return LinearRule.from_class_scores(coef, np.broadcast_to(intercept.ravel(), len(coef)))

    def draw(self, purpose: str, n: int, test: bool = False) -> Rows:
        """A sample from this purpose's stream. With `test`, its rows are independent and have their true labels."""
        with self._calling(f"sample({n}, …)"):
            seed_global_generators(self.seed_for(f"<{purpose}>"))
            told = {"test": True} if test and _tells_test_rows_apart(self.model.sample) else {}
            drawn = self.model.sample(n, self._random_state(purpose), **told)
            if not isinstance(drawn, tuple | list) or len(drawn) < 2:
                raise ValueError(f"it must return X and y, and returned {type(drawn).__name__}")
            X = np.array(drawn[0], dtype=float, order="C")  # a copy, in case the model fills the same array again
            if X.ndim != 2 or len(X) != n or not X.size or X.shape[1] != (self._width or X.shape[1]):
                raise ValueError(f"X has shape {X.shape}, and should have shape ({n}, {self._width or 'p'})")
            if not np.isfinite(X).all():
                i, j = np.argwhere(~np.isfinite(X))[0]
                raise ValueError(f"X[{i}, {j}] is {X[i, j]}, and every value must be finite")
            self._width = X.shape[1]
            return Rows(X, _checked_labels(np.asarray(drawn[1]), n))

    @contextmanager
    def _calling(self, what: str) -> Iterator[None]:
        """A fault in the model is no method's failure: it ends the study."""
        try:
            with self.simulation.model.scope():
                yield
        except (Exception, SystemExit) as error:
            raise exhaustion(error) or self._fault(what, one_line(error) + place_in_own_code(error)) from error

    def _fault(self, what: str, cause: str) -> InputError:
        values = ", ".join(f"{key}={value!r}" for key, value in self.simulation.values.items())
        return InputError(f"the model {self.simulation.model}({values}), replicate {self._replicate}, {what}: {cause}")


def of_model(trial: Trial) -> SimulatedTrial:
    if not isinstance(trial, SimulatedTrial):
        raise NotApplicable("it needs the true model")
    return trial


def _tells_test_rows_apart(sample: Any) -> bool:
    """Whether it has the keyword-only parameter `test`, with a default."""
    return "test" in (getattr(sample, "__kwdefaults__", None) or {})


def _checked_labels(y: np.ndarray, n: int) -> np.ndarray:
    if y.shape != (n,):
        raise ValueError(f"the labels have shape {y.shape}, and should have shape ({n},)")
    if y.dtype.kind not in "biuf" or not np.isin(y, range(MAX_CLASSES)).all():
        raise ValueError(f"the labels must be 0, 1, …, and are {', '.join(map(repr, np.unique(y)[:5].tolist()))}")
    return y.astype(int)
