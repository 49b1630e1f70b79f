"""Check the statements about the uncentred minimum-norm fit when p ≫ n."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pclda import theory
from pclda.linear.gls import INTERPOLATION_TOLERANCE, fit_gls
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import Spectrum
from pclda.models.factor import FactorModel
from pclda.results.claims import Verdict, at_most

Fitter = Callable[..., LinearRule]

_N, _DRAWS = 100, 20


def _draws(rng: Any, p: int, pi1: float, covariance: str = "identity") -> Iterator[tuple[FactorModel, Spectrum, Any]]:
    for _ in range(_DRAWS):
        model = FactorModel(p, 5, 8, pi1=pi1, covariance=covariance, random_state=rng)
        X, y, _ = model.sample(_N)
        yield model, Spectrum(X, center=False), y


def _training_errors(rule: LinearRule, spectrum: Spectrum, y: np.ndarray) -> int:
    return int(np.sum((rule.scores(spectrum.X) > INTERPOLATION_TOLERANCE) != y))


def smallest_singular_value(rng: Any, share_of_trace: float = 1 / 8) -> Verdict:
    held = {
        (covariance, ratio): sum(
            spectrum.eigenvalues(_N)[_N - 1] >= share_of_trace * model.p
            for model, spectrum, _ in _draws(rng, ratio * _N, 0.5, covariance)
        )
        for covariance in ("identity", "correlated")
        for ratio in (2, 3, 10, 30)
    }
    return Verdict(
        "σₙ²(X) ≥ tr(Σ_W)/8 once the effective rank of Σ_W is large beside n.",
        "It holds in every draw with p/n ≥ 10, in both covariance designs.",
        f"Draws out of {_DRAWS} in which it holds, at n = {_N}: "
        + ", ".join(f"{count} at p/n = {ratio} ({covariance})" for (covariance, ratio), count in held.items())
        + ".",
        all(count == _DRAWS for (_, ratio), count in held.items() if ratio >= 10),
    )


def interpolates(rng: Any, fit: Fitter = fit_gls) -> Verdict:
    def worst(p: int) -> float:
        return max(np.abs(fit(s, y, 0).scores(s.X) - y).max() for _, s, y in _draws(rng, p, 0.5, "correlated"))

    below, above = worst(_N // 2), worst(10 * _N)
    return Verdict(
        "θ̂ = X⁺y interpolates once p/n is large.",
        "At p/n = 10, no training label is missed by more than 1e-8.",
        f"The largest |Xθ̂ − y| in {_DRAWS} draws is {at_most(above)} at p/n = 10, and {below:.2f} at p/n = ½.",
        above <= INTERPOLATION_TOLERANCE,
    )


def zero_training_error(rng: Any, fit: Fitter = fit_gls) -> Verdict:
    draws, inside, outside = list(_draws(rng, 10 * _N, 0.3)), (-0.999, -0.5, -0.1, 0), (-1.001, 0.001)
    errors = {b: sum(_training_errors(fit(s, y, b), s, y) for _, s, y in draws) for b in inside + outside}
    return Verdict(
        "An interpolating θ̂ has zero training error with any intercept in (−1, 0].",
        "No training row is misclassified at four intercepts across that range.",
        f"Errors in {_N * _DRAWS:,} rows: " + ", ".join(f"{count} at {b:g}" for b, count in errors.items()) + ".",
        not any(errors[b] for b in inside),
    )


def coding_matters(rng: Any, fit: Fitter = fit_gls) -> Verdict:
    perfect = {
        (coding, pi1): sum(
            _training_errors(fit(s, y, theory.regression_rule(model)[1], coding), s, y) == 0
            for model, s, y in _draws(rng, 10 * _N, pi1)
        )
        for coding in ("zero_one", "plus_minus")
        for pi1 in (0.25, 0.75)
    }
    return Verdict(
        "With the true intercept, labels 0 and 1 give zero training error only if the larger class is 0; ±1 always do.",
        "The training error is zero in every draw, except with labels 0 and 1 at π₁ > ½, where it is in none.",
        f"Draws out of {_DRAWS} with zero training error: "
        + ", ".join(f"{count} for {coding} at π₁ = {pi1}" for (coding, pi1), count in perfect.items())
        + ".",
        all(count == (0 if case == ("zero_one", 0.75) else _DRAWS) for case, count in perfect.items()),
    )


def naive_intercept(rng: Any, fit: Fitter = fit_gls) -> Verdict:
    draws = [draw for pi1 in (0.25, 0.5, 0.75) for draw in _draws(rng, 10 * _N, pi1)]
    worst = max(abs(fit(s, y, "naive").intercept + 0.5) for _, s, y in draws)
    truths = [theory.regression_rule(model)[1] for model, _, _ in draws]
    return Verdict(
        "Under interpolation the naive intercept is −½, whatever β₀ is.",
        "It is within 1e-8 of −½ in every draw.",
        f"In {len(draws)} draws its distance from −½ is {at_most(worst)}, "
        f"with β₀ from {min(truths):.2f} to {max(truths):.2f}.",
        worst <= INTERPOLATION_TOLERANCE,
    )
