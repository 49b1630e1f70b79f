"""Compare PCLDA-LOO and PCLDA-edge with their relatives, and print Markdown tables of risks and errors in percent.

    python benchmarks/leave_one_out.py

A missed target gives the exit code 1. The public data sets are downloaded, unless PCLDA_DATA_DIR holds them.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # This must happen before NumPy loads.

import itertools
import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd

import pclda
from pclda.linear.pcr import fit_pclda
from pclda.linear.resampling import stratified_split
from pclda.linear.rule import LinearRule
from pclda.linear.scaling import standardize
from pclda.linear.spectrum import Spectrum

CLASSES: dict[str, dict[str, Any]] = {"2, equal": {}, "2, π₁ = 0.3": {"pi1": 0.3}, "3, equal": {"classes": 3}}
DATA_SETS = "leukemia colon lung prostate lymphoma srbct huntington christensen breast su"


def factors(strength: str, p: int) -> dict[str, Any]:
    """Return the arguments of `FactorModel` for "strong" or "weak" factors."""
    if strength == "strong":
        return {"eta": 8, "sigma_A": 0.3}
    return {"eta": 5, "sigma_A": 3 / p**0.5, "covariance": "correlated"}


def fit_both(X: np.ndarray, y: np.ndarray, spectrum: Spectrum, rank: int) -> dict[str, LinearRule]:
    """Fit PCLDA and PCLDA-LOO with `rank` components."""
    kinds = {"PCLDA": "training", "PCLDA-LOO": "leave_one_out"}
    return {name: fit_pclda(X, y, spectrum, rank, scores)[0] for name, scores in kinds.items()}


def fit_choosers(X: np.ndarray, y: np.ndarray, spectrum: Spectrum) -> dict[str, LinearRule]:
    """Fit the two methods that choose their own number of components."""
    edge = fit_pclda(X, y, spectrum, "edge", "leave_one_out")[0]
    return {"PCLDA-Khat": fit_pclda(X, y, spectrum, None)[0], "PCLDA-edge": edge}


def risks(model: pclda.FactorModel, fits: dict[str, LinearRule]) -> dict[str, float]:
    return {name: 100 * model.risk(fit.coef, fit.intercept) for name, fit in fits.items()}


def many_components(rng: np.random.Generator, replicates: int = 40) -> pd.DataFrame:
    """Return the mean risks with 5, n/4 and n/2 components, where the true K is 5 or n/2."""
    rows, sizes = [], [(30, 1000), (100, 1000), (100, 60)]
    for (n, p), strength, classes in itertools.product(sizes, ["strong", "weak"], CLASSES):
        for K, _ in itertools.product([5, n // 2], range(replicates)):
            arguments = factors(strength, p) | CLASSES[classes]
            model = pclda.FactorModel(p, K, **arguments, random_state=rng)
            X, y, _ = model.sample(n)
            spectrum = Spectrum(X, center=True)
            for rank in (5, n // 4, n // 2):
                cell = {"factors": strength, "classes": classes, "n": n, "p": p, "K": K, "components": rank}
                rows.append(cell | risks(model, fit_both(X, y, spectrum, rank)))
    return pd.DataFrame(rows).groupby(list(cell)).mean()


def weak_factors(rng: np.random.Generator, replicates: int = 200) -> pd.DataFrame:
    """Return the mean risks at n = 100 and K = 5, as p grows."""
    rows = []
    for classes, p, _ in itertools.product(CLASSES, [500, 2000, 4000], range(replicates)):
        model = pclda.FactorModel(p, 5, **factors("weak", p), **CLASSES[classes], random_state=rng)
        X, y, _ = model.sample(100)
        spectrum, second = Spectrum(X, center=True), Spectrum(model.sample(100).X, center=True)
        fits = fit_both(X, y, spectrum, 5) | {"PCLDA-split": fit_pclda(X, y, second, 5)[0]}
        rows.append({"classes": classes, "p": p} | risks(model, fits | fit_choosers(X, y, spectrum)))
    return pd.DataFrame(rows).groupby(["classes", "p"]).mean()


def public_data(rng: np.random.Generator, splits: int = 50) -> pd.DataFrame:
    """Return the mean test errors when 70% of each class trains. The training rows standardize the genes."""
    rows = []
    for name in DATA_SETS.split():
        data = pclda.load_dataset(name)
        values, y = data.X.to_numpy(dtype=float), np.unique(np.asarray(data.y), return_inverse=True)[1]
        for _ in range(splits):
            train, test = stratified_split(y, 0.7, rng)
            X, new = standardize(values[train], values[test])
            spectrum = Spectrum(X, center=True)
            fits: dict[str, LinearRule] = {}
            for rank in (5, 15):
                fits |= {f"{method}, {rank}": fit for method, fit in fit_both(X, y[train], spectrum, rank).items()}
            fits |= fit_choosers(X, y[train], spectrum)
            errors = {method: 100 * np.mean(fit.predict(new) != y[test]) for method, fit in fits.items()}
            rows.append({"data set": name} | errors)
    means = pd.DataFrame(rows).groupby("data set", sort=False).mean()
    means.loc["mean"] = means.mean()
    return means


def show(means: pd.DataFrame) -> None:
    table = means.round(1).reset_index()
    for row in [table.columns, *table.to_numpy()]:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def main() -> None:
    warnings.filterwarnings("ignore", "PCLDA found no component")
    first, second, third = np.random.default_rng(2027).spawn(3)
    many, weak = many_components(first), weak_factors(second)
    for means in (many, weak, public_data(third)):
        show(means)
    all_met = True
    for means, rival, target in [(many, "PCLDA", 0.7), (weak, "PCLDA-split", 1)]:
        behind = means["PCLDA-LOO"] - means[rival]
        all_met &= bool(behind.max() <= target)
        print(f"PCLDA-LOO is at most {behind.max():.2f} points behind {rival}, in this cell:")
        show(means.loc[[behind.idxmax()]])
        print(f"The target is {target}, and {(behind > target).sum()} of {len(behind)} cells miss it.")
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
