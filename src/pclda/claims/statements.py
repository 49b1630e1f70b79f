"""The job that checks the statements which need no scenario."""

import json
from collections.abc import Callable
from pathlib import Path

from pclda.claims import Verdict, bayes_rule, bounds, interpolation
from pclda.engine.seeds import random_stream
from pclda.files import check_unchanged, write_text

#: In the order of the slides.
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


def main(spec: str, output: str) -> None:
    plan = json.loads(spec)
    rows = [check(random_stream(plan["seed"], "claim", check.__name__)).row(check.__name__) for check in CHECKS]
    check_unchanged(plan["sources"])
    write_text(Path(output), json.dumps(rows))
    print(f"checked {len(rows)} statements of the theory")
