"""Check the statements whose evidence is an ordinary scenario. The scenario names them under `claims`."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from statistics import median
from types import SimpleNamespace
from typing import Any

from pclda.results.claims import Verdict
from pclda.results.claims.across_cells import Series, combined_mcse, series_of
from pclda.results.curves import trace_curves
from pclda.results.results import Results
from pclda.study.curve import PREDICTED

#: The evidence of one sweep, and whether it meets the criterion.
Finding = tuple[str, bool]


@dataclass(frozen=True)
class ScenarioClaim:
    """`findings(results, *methods)` judges each sweep over the key `sweep` that bears on the statement."""

    statement: str
    criterion: str
    methods: tuple[str, ...]
    sweep: str | None
    findings: Callable[..., Iterator[Finding]]

    def judge(self, name: str, results: Results) -> dict[str, Any]:
        findings = list(self.findings(results, *self.methods))
        evidence = " ".join(text for text, _ in findings) or "The scenario has no cells that bear on it."
        holds = bool(findings) and all(met for _, met in findings)
        return Verdict(self.statement, self.criterion, evidence, holds).row(name, results.name)


def _ends(results: Results, key: str) -> Iterator[tuple[str, Any, Any]]:
    """Yield for each sweep over `key` the other swept values, and its first and last cells with their mean ξ."""
    sweeps: dict[str, list[Any]] = {}
    xis = results.values_of("xi")
    every = [SimpleNamespace(cell=at, xi=xis[at], **cell.columns) for at, cell in enumerate(results.scenario.cells)]
    for cell in sorted(every, key=attrgetter(key)):
        fixed = {name: value for name, value in results.positions[cell.cell].items() if name != key}
        sweeps.setdefault(results.scenario.setting(fixed), []).append(cell)
    for others, cells in sweeps.items():
        yield f"{others}: " if others else "", cells[0], cells[-1]


def _decay(results: Results, method: str, vanishes: bool, unbalanced_only: bool = False) -> Iterator[Finding]:
    series = series_of(results, "excess_risk")
    for others, first, last in _ends(results, "n"):
        if unbalanced_only and first.pi1 == 0.5:
            continue
        start, end = (results.mean(cell.cell, method, "excess_risk") for cell in (first, last))
        factor = math.sqrt(first.n / last.n)
        terms = [(-factor, series.get((first.cell, method), {})), (1, series.get((last.cell, method), {}))]
        gap, mcse = end - factor * start, combined_mcse(terms, results.scenario.has_common_draws)
        yield (
            f"{others}excess risk {start:.4f} at n = {first.n} and {end:.4f} at n = {last.n}, "
            f"where n^(−1/2) gives {factor * start:.4f} (MCSE of the gap {mcse:.4f}).",
            (-gap if vanishes else gap) > 3 * mcse,
        )


def _gain(results: Results, plain: str, split: str) -> Iterator[Finding]:
    series = series_of(results, "risk")

    def gains(cell: int) -> Series:
        first, second = (series.get((cell, method), {}) for method in (plain, split))
        return {replicate: first[replicate] - second[replicate] for replicate in first if replicate in second}

    for others, first, last in _ends(results, "p"):
        differences = [results.difference(cell.cell, plain, split, "risk") for cell in (first, last)]
        (early, _), (late, mcse) = (gain[:2] if gain else (math.nan, math.nan) for gain in differences)
        rise_mcse = combined_mcse([(-1, gains(first.cell)), (1, gains(last.cell))], results.scenario.has_common_draws)
        yield (
            f"{others}{plain}'s risk less {split}'s is {early:.4f} at p = {first.p} (mean ξ = {first.xi:.1f}) "
            f"and {late:.4f} (MCSE {mcse:.4f}) at p = {last.p} (ξ = {last.xi:.1f}), with n = {last.n}. "
            f"The MCSE of that rise is {rise_mcse:.4f}.",
            last.p > last.n and late > 3 * mcse and late - early > 3 * rise_mcse,
        )


#: These are the limits, in percentage points, that the prediction was designed to keep on cells that it had not seen.
_MEDIAN_GAP, _LARGEST_GAP = 0.2, 2.0


def _prediction_gaps(results: Results) -> Iterator[Finding]:
    points = trace_curves(replace(results.scenario, curves=[PREDICTED]))
    pairs = [
        (point.value, results.row(point.cell or 0, str(point.variant), "risk"))
        for point in points
        if point.metric == "risk"
    ]
    compared = [(predicted, row) for predicted, row in pairs if not math.isnan(predicted) and row and row.mcse >= 0]
    if compared:
        gaps = [100 * abs(predicted - row.mean) for predicted, row in compared]
        errors = [100 * row.mcse for _, row in compared]
        is_near = all(gap <= _LARGEST_GAP + 3 * error for gap, error in zip(gaps, errors, strict=True))
        yield (
            f"{len(compared)} of {len(pairs)} means have a prediction. The median gap is {median(gaps):.2f} points, "
            f"and the largest is {max(gaps):.2f}. The median MCSE is {median(errors):.2f}.",
            is_near and median(gaps) <= _MEDIAN_GAP + median(errors),
        )


_DECAY = "From the least n to the greatest, the excess risk falls {} than n^(−1/2), by more than 3 MCSE."

SCENARIO_CLAIMS = {
    "split_gains": ScenarioClaim(
        "PCLDA-split gains on PCLDA when p > n at a fixed λ/σ².",
        "At the greatest p, the paired gain exceeds both zero and the gain at the least p by 3 MCSE.",
        ("PCLDA", "PCLDA-split"),
        "p",
        _gain,
    ),
    "naive_is_inconsistent": ScenarioClaim(
        "GLS with the naive intercept is inconsistent.",
        _DECAY.format("more slowly"),
        ("GLS-Naive",),
        "n",
        partial(_decay, vanishes=False),
    ),
    "zero_intercept_fails": ScenarioClaim(
        "GLS with a zero intercept fails when the classes are unbalanced.",
        _DECAY.format("more slowly"),
        ("GLS-Zero",),
        "n",
        partial(_decay, vanishes=False, unbalanced_only=True),
    ),
    "holdout_is_consistent": ScenarioClaim(
        "GLS with the hold-out intercept is consistent.",
        _DECAY.format("faster"),
        ("GLS-Plugin",),
        "n",
        partial(_decay, vanishes=True),
    ),
    "prediction_agrees": ScenarioClaim(
        "The predicted risk agrees with the simulated mean risk.",
        f"The median gap is at most {_MEDIAN_GAP:g} points plus the median MCSE, "
        f"and no gap exceeds {_LARGEST_GAP:g} points by more than 3 MCSE.",
        (),
        None,
        _prediction_gaps,
    ),
}
