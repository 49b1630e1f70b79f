"""Compare the predicted risk with the simulated mean risk in random cells. A missed target gives the exit code 1.

    python benchmarks/prediction.py [--cells 60] [--seed 2027] [--output gaps.csv]

It prints the gaps in percentage points, and the cost of one prediction in replicates of its cell, by CPU time.
"""

import os

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # This must happen before NumPy loads.

import argparse
import math
import sys
import time
from typing import Any

import numpy as np
import pandas as pd

from pclda import theory
from pclda.linear.gls import fit_gls
from pclda.linear.pcr import fit_pclda
from pclda.linear.ridge import fit_ridge
from pclda.linear.spectrum import Spectrum
from pclda.models.factor import FactorModel
from pclda.models.reduced import ReducedModel
from pclda.models.risk import class_errors
from pclda.theory import population, score_law

METHODS = ["PCLDA", "PCLDA-split", "PCLDA-LOO", "Oracle-LS", "Ridge-LOO"]
METHODS += ["GLS-Naive", "GLS-Oracle", "GLS-Plugin", "GLS-Zero", "GLS-LOO"]

#: A cell has the keys n, alpha (the penalty of Ridge-LOO), and the arguments of `FactorModel`.
Cell = dict[str, Any]


def random_cell(rng: np.random.Generator, largest_n: int = 200, largest_ratio: float = 1000) -> Cell:
    """Draw a cell. The factors range from too weak for principal components to a hundred times their threshold."""

    def log_uniform(low: float, high: float) -> float:
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    n = int(rng.integers(50, largest_n + 1))
    p = round(n * log_uniform(0.5, largest_ratio))
    # Under white noise, principal components detect a factor once σ_A²·p exceeds √(p/n).
    strength = log_uniform(0.5, 100) * max(math.sqrt(p / n), 1)
    return {
        "n": n,
        "p": p,
        "K": int(rng.integers(1, 9)),
        "eta": rng.uniform(2, 10),
        "sigma_A": math.sqrt(strength / p),
        "pi1": rng.uniform(0.2, 0.8),
        "covariance": str(rng.choice(["identity", "correlated"])),
        "alpha": p * log_uniform(0.1, 10),
    }


def simulate(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    """Draw one replicate of a cell, and return the exact risk of each method."""
    n, p, K = cell["n"], cell["p"], cell["K"]
    arguments = {key: value for key, value in cell.items() if key not in ("n", "alpha")}
    model: FactorModel
    if cell["covariance"] == "identity":
        model = ReducedModel(**arguments, rows=2 * n, random_state=rng)
        (X, y, Z), second = model.sample_rows(0, n, rng), model.sample_rows(n, n, rng)
    else:
        model = FactorModel(**arguments, random_state=rng)
        (X, y, Z), second = model.sample(n), model.sample(n)
    centred, uncentred = Spectrum(X, True, p, is_well_scaled=True), Spectrum(X, False, p, is_well_scaled=True)
    fits = {
        "PCLDA": fit_pclda(X, y, centred, K)[0],
        "PCLDA-split": fit_pclda(X, y, Spectrum(second.X, True, p, is_well_scaled=True), K)[0],
        "PCLDA-LOO": fit_pclda(X, y, centred, K, "leave_one_out")[0],
        "Ridge-LOO": fit_ridge(centred, y, [cell["alpha"]])[0],
        "GLS-Naive": fit_gls(uncentred, y, "naive"),
        "GLS-Oracle": fit_gls(uncentred, y, theory.regression_rule(model)[1]),
        "GLS-Plugin": fit_gls(uncentred, y, "holdout", holdout=(second.X, second.y)),
        "GLS-Zero": fit_gls(uncentred, y, 0),
        "GLS-LOO": fit_gls(centred, y, "loo"),
    }
    risks = {method: model.risk(fit.coef, fit.intercept) for method, fit in fits.items()}
    on_factors = fit_pclda(Z, y, Spectrum(Z, True), K)[0]
    return risks | {"Oracle-LS": float(model.priors @ class_errors(on_factors, model._factor_score_law))}


def predict(method: str, cell: Cell) -> tuple[float, float]:
    """Return the predicted risk, or NaN if there is none, and the CPU seconds that it takes with empty caches."""
    for cached in (population.eigenvalues, population.factor_covariances, score_law.class_sizes):
        cached.cache_clear()
    arguments = {key: value for key, value in cell.items() if key != "alpha" or method == "Ridge-LOO"}
    start = time.process_time()
    try:
        risk = theory.predicted_risk(method, **arguments)
    except ValueError:
        risk = math.nan
    return risk, time.process_time() - start


def compare(cell: Cell, replicates: int, rng: np.random.Generator) -> pd.DataFrame:
    """Return a row for each method, with its simulated and its predicted mean risk in percent."""
    start = time.process_time()
    risks = 100 * pd.DataFrame([simulate(cell, rng) for _ in range(replicates)])
    seconds_per_replicate = (time.process_time() - start) / replicates
    rows = []
    for method in METHODS:
        predicted, seconds = predict(method, cell)
        row = {"method": method, "simulated": risks[method].mean(), "mcse": risks[method].sem()}
        rows.append(cell | row | {"predicted": 100 * predicted, "cost": seconds / seconds_per_replicate})
    return pd.DataFrame(rows).assign(gap=lambda frame: (frame["predicted"] - frame["simulated"]).abs())


def replicates_for(cell: Cell) -> int:
    """Return 400, or as few as 100 for a cell whose samples are large."""
    values = cell["n"] * (cell["p"] if cell["covariance"] == "correlated" else 2 * cell["n"])
    return int(np.clip(2e8 / values, 100, 400))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=60)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--output", help="a CSV file for the figures of each cell and method")
    options = parser.parse_args()
    frames = []
    for rng in np.random.default_rng(options.seed).spawn(options.cells):
        cell = random_cell(rng)
        frames.append(compare(cell, replicates_for(cell), rng))
    means = pd.concat(frames)
    if options.output:
        means.to_csv(options.output, index=False)

    print("| Method | Means with a prediction | Median gap | 90% within | Largest | Median standard error |")
    for method, rows in [*means.groupby("method", sort=False), ("All", means)]:
        gaps = rows["gap"].dropna()
        figures = " | ".join(f"{value:.2f}" for value in [*gaps.quantile([0.5, 0.9, 1]), rows["mcse"].median()])
        print(f"| {method} | {len(gaps)} of {len(rows)} | {figures} |")
    costs = means["cost"]
    print(f"One prediction costs {costs.median():.2f} replicates at the median, and at most {costs.max():.2f}.")
    gaps = means["gap"]
    targets = {
        "at least 90% of the means have a prediction": gaps.notna().mean() >= 0.9,
        "the median gap is at most 0.2 points": gaps.median() <= 0.2,
        "the largest gap is at most 2 points": gaps.max() <= 2,
        "one prediction costs at most ten replicates": costs.max() <= 10,
    }
    for target, is_met in targets.items():
        print(f"{'Met' if is_met else 'Missed'}: {target}.")
    sys.exit(0 if all(targets.values()) else 1)


if __name__ == "__main__":
    main()
