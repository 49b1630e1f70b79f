"""A model's formula for the risk, held against the test errors of the same fits."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from pclda.results.replicates import Replicates
from pclda.study.sampling.simulation import Simulation
from pclda.study.scenario import Scenario

#: The metrics that rest on the formula. So do the facts whose names start with `_BAYES_RISK`.
RESTING_ON_RISK = ("risk", "excess_risk", "balanced_risk")
_BAYES_RISK = "bayes_risk"
#: Chernoff's bound on the chance that a right formula is disputed, for one method in one cell.
_FALSE_ALARM = 1e-6
#: A formula may be off by this share of its value, as one that integrates numerically is.
_TOLERANCE = 0.01


def count_errors(scenario: Scenario, replicates: Replicates) -> pd.DataFrame:
    """By (cell, competitor), sums over the fits that have a risk.

    They are the test `points`, the errors `seen` and `expected`, and the `variance` of those two's difference as the
    replicates show it.
    """
    fits = replicates.values[["test_error", "risk"]].dropna()
    groups = fits.assign(gap=fits["test_error"] - fits["risk"]).groupby(["cell", "competitor"])
    sums, count = groups.sum(), groups.size()
    sources = [scenario.cells[cell].source for cell in sums.index.get_level_values("cell")]
    n_test = np.array([source.n_test for source in sources if isinstance(source, Simulation)], dtype=float)
    columns = {"points": count, "seen": sums["test_error"], "expected": sums["risk"]}
    return pd.DataFrame(columns).mul(n_test, axis=0).assign(variance=groups["gap"].var().fillna(0) * count * n_test**2)


def disputed_cells(scenario: Scenario, errors: pd.DataFrame) -> dict[int, str]:
    """The cells whose formula plainly disagrees with `count_errors`, each with the reason."""
    disputed: dict[int, str] = {}
    for (cell, competitor), row in _disagreeing(errors).iterrows():
        disputed.setdefault(cell, _reason(scenario, competitor, row, ""))
    if scenario.has_common_draws:  # the cells then repeat each other's evidence
        return disputed
    # A fault that is too small to show in any one cell may show in all of a model's cells together.
    rest = errors.reset_index().query("cell not in @disputed")
    rest["model"] = [str(scenario.cells[cell].columns.get("model")) for cell in rest["cell"]]
    for (model, competitor), row in _disagreeing(rest.groupby(["model", "competitor"]).sum()).iterrows():
        for cell in rest.loc[rest["model"] == model, "cell"]:
            disputed.setdefault(cell, _reason(scenario, competitor, row, " over its cells"))
    return dict(sorted(disputed.items()))


def withhold(replicates: Replicates, disputed: Mapping[int, str]) -> Replicates:
    """Without whatever rests on the formula in the disputed cells."""
    if not disputed:
        return replicates
    values, facts = replicates.values.copy(), replicates.facts.copy()
    rows, metrics = values.index.isin(list(disputed), "cell"), values.columns.intersection(RESTING_ON_RISK)
    had_value = values.loc[rows, metrics].stack().dropna().index.droplevel("replicate").unique()
    values.loc[rows, metrics] = np.nan
    facts.loc[facts.index.isin(list(disputed), "cell"), [name.startswith(_BAYES_RISK) for name in facts]] = np.nan
    reasons = {**replicates.reasons, **{key: disputed[key[0]] for key in had_value}}
    return replace(replicates, values=values, facts=facts, reasons=reasons)


def _disagreeing(errors: pd.DataFrame) -> pd.DataFrame:
    seen, expected = ((errors[column] / errors["points"]).clip(0, 1) for column in ("seen", "expected"))
    # A model's test points may depend on each other, and then count for fewer.
    binomial = errors["points"] * np.maximum(seen * (1 - seen), expected * (1 - expected))
    points = errors["points"] / np.fmax(errors["variance"] / binomial, 1)
    surprise = points * (rel_entr(seen, expected) + rel_entr(1 - seen, 1 - expected))
    return errors[(surprise > -math.log(_FALSE_ALARM)) & ((seen - expected).abs() > _TOLERANCE * expected)]


def _reason(scenario: Scenario, competitor: int, errors: pd.Series, where: str) -> str:
    seen, expected = errors[["seen", "expected"]] / errors["points"]
    return (
        f"the model's formula for the risk disagrees with its own samples{where}: it gives {expected:.3g} "
        f"for {scenario.competitors[competitor].title}, whose test error is {seen:.3g}"
    )
