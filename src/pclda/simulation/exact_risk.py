"""This module checks a model's `risk` and `bayes` against the results, and withholds the numbers that they make wrong.

The formula for the risk must agree with the test errors of the same fits. No fit may have a lower risk than `bayes`.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from pclda.errors import abridge
from pclda.results.replicates import Replicates
from pclda.study.metrics.exact import BAYES_IS_BEATEN
from pclda.study.sampling.simulation import INHERITED_RISK, Simulation
from pclda.study.scenario import Scenario

#: These metrics depend on the formula. So do the facts whose names start with `_BAYES_RISK`.
_RISKS = ("risk", "excess_risk", "balanced_risk")
_BAYES_RISK = "bayes_risk"
#: This is Chernoff's bound on the probability that a correct formula is rejected, for one method in one cell.
_FALSE_ALARM = 1e-6
#: A formula may be off by this share of its value, since it may integrate numerically.
_TOLERANCE = 0.01


def count_errors(scenario: Scenario, replicates: Replicates) -> pd.DataFrame:
    """Return sums over the fits that have a risk, with a row for each cell and competitor.

    The columns are the number of test `points`, the numbers of errors `seen` and `expected`, the `variance` of their
    difference as estimated from the replicates, and whether some fit `beats_bayes`.
    """
    fits = replicates.values[["test_error", "risk"]].dropna()
    groups = fits.assign(gap=fits["test_error"] - fits["risk"]).groupby(["cell", "competitor"])
    sums, count = groups.sum(), groups.size()
    sources = [scenario.cells[cell].source for cell in sums.index.get_level_values("cell")]
    n_test = np.array([source.n_test for source in sources if isinstance(source, Simulation)], dtype=float)
    errors = pd.DataFrame({"points": count, "seen": sums["test_error"], "expected": sums["risk"]}).mul(n_test, axis=0)
    errors["variance"] = groups["gap"].var().fillna(0) * count * n_test**2
    reasons = [replicates.reasons.get((cell, competitor, "excess_risk")) for cell, competitor in errors.index]
    errors["beats_bayes"] = np.array([reason == BAYES_IS_BEATEN for reason in reasons], dtype=bool)
    return errors


def disputed_cells(scenario: Scenario, errors: pd.DataFrame) -> dict[int, str]:
    """Return the reason for each cell whose `risk` or `bayes` is wrong. `errors` comes from `count_errors`."""
    models = [str(cell.columns.get("model")) for cell in scenario.cells]
    errors = errors.reset_index()
    errors["model"] = [models[cell] for cell in errors["cell"]]
    disputed = _cells_with_wrong_risk(scenario, errors)
    # A mistake in `bayes` also lowers the excess risk in those cells of the model where no fit happens to beat it.
    beaten_models = set(errors.loc[errors["beats_bayes"] & ~errors["cell"].isin(list(disputed)), "model"])
    for cell, model in enumerate(models):
        if model in beaten_models:
            disputed.setdefault(cell, BAYES_IS_BEATEN)
    return dict(sorted(disputed.items()))


def withhold(replicates: Replicates, disputed: Mapping[int, str]) -> Replicates:
    """Return the replicates without the numbers that are wrong in the disputed cells."""
    if not disputed:
        return replicates
    values, facts, reasons = replicates.values.copy(), replicates.facts.copy(), dict(replicates.reasons)
    wrong_risk = [cell for cell, reason in disputed.items() if reason != BAYES_IS_BEATEN]
    for metric in values.columns.intersection(_RISKS):
        cells = list(disputed) if metric == "excess_risk" else wrong_risk
        is_withheld = values.index.isin(cells, "cell") & values[metric].notna().to_numpy()
        for cell, competitor in values.index[is_withheld].droplevel("replicate").unique():
            reasons[cell, competitor, metric] = disputed[cell]
        values.loc[is_withheld, metric] = np.nan
    facts.loc[facts.index.isin(list(disputed), "cell"), [name.startswith(_BAYES_RISK) for name in facts]] = np.nan
    return replace(replicates, values=values, facts=facts, reasons=reasons)


def warn_of_withheld(scenario: Scenario, disputed: Mapping[int, str], summary: pd.DataFrame) -> Iterator[str]:
    """Yield a warning for the end of the run for each kind of mistake in a model's `risk` or `bayes`."""
    inherited_risk = summary.index[summary["note"] == INHERITED_RISK].unique("cell").tolist()
    wrong_bayes = [cell for cell, reason in disputed.items() if reason == BAYES_IS_BEATEN]
    wrong_risk = [cell for cell, reason in disputed.items() if reason != BAYES_IS_BEATEN]
    for cells, what in ((inherited_risk, "exact risk"), (wrong_risk, "exact risk"), (wrong_bayes, "excess risk")):
        if cells:
            positions = abridge((f"({scenario.setting(scenario.cells[cell].position)})" for cell in cells), 3)
            where = scenario.name if len(cells) == len(scenario.cells) else f"{scenario.name} at {positions}"
            reason = INHERITED_RISK if cells is inherited_risk else disputed[cells[0]]
            yield f"warning: the {what} is left empty in {where}, because {reason}."


def _cells_with_wrong_risk(scenario: Scenario, errors: pd.DataFrame) -> dict[int, str]:
    disputed: dict[int, str] = {}
    for _, row in _disagreeing(errors).iterrows():
        disputed.setdefault(row["cell"], _reason(scenario, row["competitor"], row, ""))
    if scenario.has_common_draws:  # The cells are then dependent, so their evidence does not add up.
        return disputed
    # A mistake that is too small to show in any one cell may show in all of a model's cells together.
    rest = errors[~errors["cell"].isin(list(disputed))]
    for (model, competitor), row in _disagreeing(rest.groupby(["model", "competitor"]).sum()).iterrows():
        for cell in rest.loc[rest["model"] == model, "cell"]:
            disputed.setdefault(cell, _reason(scenario, competitor, row, " over its cells"))
    return disputed


def _disagreeing(errors: pd.DataFrame) -> pd.DataFrame:
    """Return the rows in which the errors seen are too far from the errors expected to be due to chance."""
    seen, expected = ((errors[column] / errors["points"]).clip(0, 1) for column in ("seen", "expected"))
    # A model's test points may depend on each other. They then count as fewer independent points.
    binomial_variance = errors["points"] * np.maximum(seen * (1 - seen), expected * (1 - expected))
    independent_points = errors["points"] / np.fmax(errors["variance"] / binomial_variance, 1)
    divergence = rel_entr(seen, expected) + rel_entr(1 - seen, 1 - expected)
    is_significant = independent_points * divergence > -math.log(_FALSE_ALARM)
    return errors[is_significant & ((seen - expected).abs() > _TOLERANCE * expected)]


def _reason(scenario: Scenario, competitor: int, errors: pd.Series, where: str) -> str:
    seen, expected = errors[["seen", "expected"]] / errors["points"]
    return (
        f"the model's formula for the risk disagrees with its own samples{where}: it gives {expected:.3g} "
        f"for {scenario.competitors[competitor].title}, whose test error is {seen:.3g}"
    )
