"""Measure how often the two tests on a cohort's values ask needlessly, and how often they find a planted fault.

The made-up tables have two equal classes and five latent factors, of which one differs between the classes by two
standard deviations. With --public, the ten public data sets are used too, whole and as random panels of genes.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np

from pclda import load_dataset
from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.datasets.resemblance import Resemblance
from pclda.cohort.reading.stray_columns import stands_out

Table = tuple[np.ndarray, np.ndarray]
RNG = np.random.default_rng(0)


def made_up(n: int, p: int, count: int) -> Iterator[Table]:
    y = np.arange(n) * 2 // n
    for _ in range(count):
        factors = RNG.normal(size=(n, 5)) + np.outer(y, [2, 0, 0, 0, 0])
        yield factors @ RNG.normal(0, 0.3, (5, p)) + RNG.normal(size=(n, p)), y


def panels(tables: list[Table], p: int | None, count: int) -> Iterator[Table]:
    """Yield the tables in turn, with p random genes each time, or with all their genes."""
    for k in range(count):
        X, y = tables[k % len(tables)]
        yield X if p is None else X[:, RNG.choice(X.shape[1], p, replace=False)], y


def finds_column(X: np.ndarray, y: np.ndarray, column: np.ndarray) -> bool:
    return bool(stands_out(np.column_stack([X, column]), y)[-1])


def with_wrong_labels(y: np.ndarray, share: float) -> np.ndarray:
    """Return the indicator of the largest class, with this share of its values flipped."""
    is_wrong = RNG.permutation(len(y)) < round(share * len(y))
    return ((y == np.bincount(y).argmax()) != is_wrong).astype(float)


def score(y: np.ndarray, distance: float) -> np.ndarray:
    return distance * (y == np.bincount(y).argmax()) + RNG.normal(size=len(y))


def asks_about(X: np.ndarray, y: np.ndarray, patient: np.ndarray) -> bool:
    samples = [str(i) for i in range(len(y))]
    return Resemblance([X], list(map(str, y))).confirms(list(map(str, patient)), samples)


def random_pairs(strata: np.ndarray) -> np.ndarray:
    """Pair the samples at random, as far as possible within each stratum."""
    return np.argsort(np.argsort(strata + RNG.random(len(strata)))) // 2


def finds_patients(X: np.ndarray, y: np.ndarray, shared: float) -> bool:
    """Make two samples of one patient from every three samples of a class. They share this part of their variance."""
    rows, labels = [], []
    for k in np.unique(y):
        own = RNG.permutation(X[y == k])
        mean = own.mean(axis=0)
        for common, *others in (own - mean)[: len(own) // 3 * 3].reshape(-1, 3, X.shape[1]):
            rows += [mean + np.sqrt(shared) * common + np.sqrt(1 - shared) * other for other in others]
            labels += [k, k]
    return asks_about(np.array(rows), np.array(labels), np.arange(len(rows)) // 2)


TRIALS: dict[str, dict[str, Callable[[np.ndarray, np.ndarray], bool]]] = {
    "A column that stands out": {
        "Nothing planted": lambda X, y: bool(stands_out(X, y).any()),
        "Labels, 5% wrong": lambda X, y: finds_column(X, y, with_wrong_labels(y, 0.05)),
        "Score, 2 sd": lambda X, y: finds_column(X, y, score(y, 2)),
        "Score, 4 sd": lambda X, y: finds_column(X, y, score(y, 4)),
    },
    "Samples that belong together": {
        "Random pairs": lambda X, y: asks_about(X, y, random_pairs(np.zeros(len(y)))),
        "Random pairs in a class": lambda X, y: asks_about(X, y, random_pairs(y)),
        "Sharing 10%": lambda X, y: finds_patients(X, y, 0.1),
        "20%": lambda X, y: finds_patients(X, y, 0.2),
        "40%": lambda X, y: finds_patients(X, y, 0.4),
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="for each row of the output")
    parser.add_argument("--public", action="store_true", help="also use the public data sets, which may be downloaded")
    options = parser.parse_args()
    sizes = [(24, 2000), (60, 50), (60, 2000), (150, 2000)]
    sources = {f"Made up, n = {n}, p = {p:,}": made_up(n, p, options.tables) for n, p in sizes}
    if options.public:
        public = [(data.X.to_numpy(), np.unique(data.y, return_inverse=True)[1]) for data in map(load_dataset, PUBLIC)]
        for p in (None, 200, 50):
            sources[f"Public, {p or 'all'} genes"] = panels(public, p, options.tables)
    rows: dict[str, list[str]] = {test: [] for test in TRIALS}
    for name, tables in sources.items():
        outcomes = [{test: [trial(X, y) for trial in TRIALS[test].values()] for test in TRIALS} for X, y in tables]
        for test in TRIALS:
            shares = np.mean([outcome[test] for outcome in outcomes], axis=0)
            rows[test].append(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")
    for test, trials in TRIALS.items():
        print(f"{test}\n\n| Tables | {' | '.join(trials)} |\n|:--|{'--:|' * len(trials)}", *rows[test], "", sep="\n")


if __name__ == "__main__":
    main()
