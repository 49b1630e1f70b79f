"""Measure how often the intervals on real data cover the truth, and how often noise is said to beat Majority.

    python benchmarks/coverage.py [--tables 100] [--split NAME]

Each table is drawn from two normal classes, so that any linear classifier's errors and AUC on new samples are known
exactly. It then goes through the study's own splits, methods, intervals and tests.
docs/cohort/intervals.md has the figures.
"""

import argparse
import tempfile
import warnings
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml
from scipy.special import ndtr

from pclda.cohort.datasets.description import Description
from pclda.cohort.results.predictions import majority_class, read_predictions, with_class_errors
from pclda.cohort.results.validation import Validation, majority_on_same_samples, paired_test, validations
from pclda.cohort.splits.external import ExternalCohort
from pclda.cohort.splits.splitter import Cohort
from pclda.cohort.splits.trial import Resampling
from pclda.pipeline.study import Study
from pclda.results.ranking import rejected_by_holm
from pclda.results.replicates import read_replicates
from pclda.study.block import run_block
from pclda.study.contracts import Rows
from pclda.study.replicate import Experiment, fit_variant
from pclda.study.scenario import Scenario

GENES, SIGNAL_GENES = 100, 10
#: Of the variance of a gene, the share that a patient's samples have in common.
WITHIN_PATIENT = 0.8
METRICS = ["test_error", "class_error_common", "class_error_rare", "balanced_error", "auc"]
CLAIMS = ["one method", "two methods", "two methods, three metrics"]
SPLITS = {
    "5 folds, 3 times": {"folds": 5, "replicates": 3},
    "10 folds, once": {"folds": 10, "replicates": 1},
    "20 random splits": {"train_share": 0.7, "replicates": 20},
    "a test cohort": {"test": "other"},
}
#: A dense classifier and a sparse one. The sparse one is not tuned, since that would take most of the time.
METHODS = {"Dense": {"base": "Ridge-LOO"}, "Sparse": {"base": "PAMR", "params": {"threshold": 1}}}


class Population(NamedTuple):
    patients: int
    samples_each: int
    rare_share: float
    #: The Mahalanobis distance between the classes.
    distance: float

    @property
    def shift(self) -> np.ndarray:
        return np.where(np.arange(GENES) < SIGNAL_GENES, self.distance / np.sqrt(SIGNAL_GENES), 0)

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return X of shape (n, GENES) and y of shape (n,). Each class has at least four patients."""
        while np.bincount(labels := (rng.random(self.patients) < self.rare_share).astype(int), minlength=2).min() < 4:
            pass
        y, shared = np.repeat(labels, self.samples_each), rng.normal(size=(self.patients, GENES))
        own = np.sqrt(1 - WITHIN_PATIENT) * rng.normal(size=(len(y), GENES))
        return y[:, None] * self.shift + np.sqrt(WITHIN_PATIENT) * np.repeat(shared, self.samples_each, axis=0) + own, y

    def exact_metrics(self, coef: np.ndarray, intercept: float) -> list[float]:
        """Return the exact values of a linear classifier, in the order of METRICS."""
        sd, gap = max(np.linalg.norm(coef), 1e-100), self.shift @ coef
        common, rare = ndtr(intercept / sd), ndtr(-(gap + intercept) / sd)
        error = (1 - self.rare_share) * common + self.rare_share * rare
        return [error, common, rare, (common + rare) / 2, ndtr(gap / sd / np.sqrt(2))]


def scenario_for(split: dict[str, Any], folder: Path) -> Scenario:
    (folder / "table.csv").touch()  # never read: the tables stay in memory
    entry = {"datasets": ["own"], "methods": list(METHODS), "metrics": METRICS[3:], "standardize": "none", **split}
    datasets = {name: {"table": "table.csv", "label": "y"} for name in ("own", "other")}
    config = {"datasets": datasets, "methods": METHODS, "scenarios": {"s": entry}}
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    return Study(folder / "study.yaml").scenarios["s"]


def try_table(scenario: Scenario, population: Population, seed: int, folder: Path) -> list[dict[str, Any]]:
    """Return, for each method, the claims and whether each interval covers the exact value of its fit to all rows."""
    cell, variants = scenario.cells[0], tuple(competitor.variant for competitor in scenario.competitors)
    n, rng = (
        population.patients * population.samples_each,
        np.random.default_rng([seed, *(round(100 * v) for v in population)]),
    )
    X, y = map(np.concatenate, zip(population.draw(rng), population.draw(rng), strict=True))
    groups = np.arange(2 * n) // population.samples_each if population.samples_each > 1 else None
    both = Cohort(Rows(X, y, groups), n_external=n)
    cohort = both if cell.source.splitter.fits_once else Cohort(both.rows.take(np.arange(n)))
    experiment, data = Experiment(seed, cell.source, variants, scenario.metrics), describe(cohort.rows, n)
    run_block(experiment, 1, scenario.replicates, cohort).save(folder / "block.npz")
    blocks = [(range(len(variants)), [folder / "block.npz"])]
    predictions = read_predictions(scenario, blocks, data)
    replicates = with_class_errors(read_replicates(scenario, {cell.id: blocks}, range(1)), predictions, data.classes)
    methods = validations(scenario, replicates, predictions, data.classes)
    whole = next(Resampling(ExternalCohort("other"), "none").trials(seed, 1, both))
    rows, claimed = [], claims(list(methods.values()), majority_class(data))
    for at, method in methods.items():
        rule = fit_variant(whole, variants[at]).rule
        truths, (low, high) = (
            population.exact_metrics(rule.coef, rule.intercept),
            np.transpose([*map(method.interval, METRICS)]),
        )
        covered = dict(zip(METRICS, (low <= truths) & (truths <= high), strict=True))
        rows.append({"method": variants[at].name, **covered, **claimed, "risk": truths[0], "width": high[0] - low[0]})
    return rows


def claims(methods: list[Validation], largest: int) -> dict[str, bool]:
    """Return, for each of CLAIMS, whether a lead over Majority is claimed."""
    p_values, is_lead = {}, {}
    for at, method in enumerate(methods):
        majority = majority_on_same_samples(method, largest)
        for metric, sign in {"test_error": -1, "balanced_error": -1, "auc": 1}.items():
            p_values[at, metric] = paired_test(method, majority, metric).p_value
            is_lead[at, metric] = sign * (method.values[metric] - majority.values[metric]).mean() > 0
    families = [(0, "test_error")], [key for key in p_values if key[1] == "test_error"], list(p_values)
    found = [any(is_lead[key] for key in rejected_by_holm({key: p_values[key] for key in keys})) for keys in families]
    return dict(zip(CLAIMS, found, strict=True))


def describe(rows: Rows, n: int) -> Description:
    classes, samples = ["common", "rare"], [f"s{at}" for at in range(len(rows.y))]
    groups = None if rows.groups is None else list(map(str, rows.groups))
    genes, labels = [f"g{at}" for at in range(GENES)], [classes[k] for k in rows.y]
    return Description(n, samples, labels, genes, classes, [], [], {}, groups=groups)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=100, help="for each setting")
    parser.add_argument("--split", choices=list(SPLITS), action="append")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "no feature was kept")
    cohorts = [(30, 1, 0.5), (100, 1, 0.5), (80, 1, 0.2), (30, 3, 0.5)]
    settings = product(arguments.split or SPLITS, cohorts, [0, 2.5, 5])
    means = []
    with tempfile.TemporaryDirectory() as folder:
        for split, cohort, distance in settings:
            scenario, population = scenario_for(SPLITS[split], Path(folder)), Population(*cohort, distance)
            tried = (try_table(scenario, population, seed, Path(folder)) for seed in range(arguments.tables))
            rows = pd.DataFrame(chain.from_iterable(tried)).assign(split=split, **population._asdict())
            means.append(rows.groupby(["split", *Population._fields, "method"], sort=False).mean())
            print(means[-1].round(3).to_csv(header=len(means) == 1), end="", flush=True)
    every = pd.concat(means)
    print("\nCoverage, over the settings and methods:")
    print(every[METRICS].groupby("split", sort=False).agg(["min", "mean"]).round(3).to_string())
    print("\nStudies on noise that claim a lead over Majority:")
    on_noise = every.xs(0, level="distance")[CLAIMS]
    print(on_noise.groupby("split", sort=False).agg(["max", "mean"]).round(3).to_string())


if __name__ == "__main__":
    main()
