"""Check the statements that need no scenario."""

from collections.abc import Callable

from pclda.results.claims import Verdict, bayes_rule, bounds, interpolation
from pclda.study.seeds import random_stream

#: These are in the order of the slides.
CHECKS: list[Callable[..., Verdict]] = [
    bayes_rule.bayes_gap,
    bayes_rule.limit_far_apart,
    bayes_rule.limit_unbalanced,
    bayes_rule.limit_balanced,
    bayes_rule.regression_is_bayes,
    bounds.excess_risk_bound,
    bounds.mass_moderate,
    bounds.mass_far_apart,
    bounds.mass_unbalanced,
    bounds.mass_balanced,
    interpolation.smallest_singular_value,
    interpolation.interpolates,
    interpolation.zero_training_error,
    bayes_rule.intercept_sign_and_size,
    interpolation.coding_matters,
    interpolation.naive_intercept,
]


def check_statements(seed: int) -> list[dict[str, str | bool]]:
    """Return their rows of claims.csv."""
    return [check(random_stream(seed, "claim", check.__name__)).row(check.__name__) for check in CHECKS]
