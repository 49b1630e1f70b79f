"""Other methods are compared with these baselines: the oracles, which know the true model, and Majority."""

import numpy as np

from pclda.linear.pcr import fit_pclda
from pclda.linear.rule import LinearRule, plug_in_intercept
from pclda.linear.spectrum import Spectrum
from pclda.models.bayes import observed_bayes_rule
from pclda.study.contracts import Fit, NotApplicable, Trial
from pclda.study.sampling.factor_trial import FactorTrial, of_factor_model
from pclda.study.sampling.simulation import of_model


def oracle_ls(trial: Trial, name: str, /) -> Fit:
    """Fit least squares to the true factors Z, of shape (n, K)."""
    Z, y = of_factor_model(trial).Z, trial.training_rows().y
    if trial.n_classes > 2:  # LDA on the true factors
        return Fit.linear(fit_pclda(Z, y, Spectrum(Z, center=True), min(Z.shape))[0], len(y), on_Z=True)
    beta = Spectrum(Z, center=True).least_squares(y)
    return Fit.linear(LinearRule(beta, plug_in_intercept(Z @ beta, y, y.mean()), on_beta_scale=True), len(y), on_Z=True)


def bayes(trial: Trial, name: str, /) -> Fit:
    return of_model(trial).bayes


def bayes_on_X(trial: Trial, name: str, /) -> Fit:
    """Return the best classifier of X. It differs from `bayes` only in the factor model, where `bayes` sees Z."""
    if not isinstance(trial, FactorTrial):
        return bayes(trial, name)
    if not trial.is_gaussian:
        raise NotApplicable("the best rule on X has a closed form under Gaussian noise only")
    return Fit.linear(LinearRule(*observed_bayes_rule(trial.model), log_odds_unit=1), 0)


def majority(trial: Trial, name: str, /) -> Fit:
    """Always predict the largest class. The score is always zero, so the AUC is ½.

    On real data the class is that of the whole data set. Otherwise a fold that tests more samples of one class would
    have fewer of them to train on, and would predict the other class.
    """
    rows = trial.training_rows()
    counts = np.bincount(rows.y)
    is_chosen = np.arange(len(counts)) == (counts.argmax() if trial.majority_class is None else trial.majority_class)
    rule = LinearRule.from_class_scores(np.zeros((len(counts), rows.X.shape[1])), is_chosen.astype(float))
    return Fit(rule.predict, len(rows.y), decide=_zero_scores if len(counts) == 2 else None, rule=rule)


def _zero_scores(X: np.ndarray) -> np.ndarray:
    return np.zeros(len(X))
