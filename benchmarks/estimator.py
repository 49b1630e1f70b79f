"""Print the time and memory of PCLDA, PCLDA-LOO and AdaptiveLDA, as rows of a Markdown table.

    python benchmarks/estimator.py

A missed target gives the exit code 1. The times are CPU times on one thread. The lung data are downloaded, unless
PCLDA_DATA_DIR holds them.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # This must happen before NumPy loads.

import resource
import sys
import time
import timeit
import tracemalloc
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

import pclda

#: A row has a name, the ratio, its target such as "≥ 5", and the figures that it comes from.
Row = tuple[str, float, str, str]


def peak_and_data_bytes(name: str, p: int) -> tuple[int, int]:
    X, y, _ = pclda.FactorModel(p, 5, 8, random_state=0).sample(200)
    getattr(pclda, name)().fit(X, y)
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit, X.nbytes


def memory() -> Iterator[Row]:
    for name, p, target in [("PCLDA", 500_000, "≤ 2.5"), ("AdaptiveLDA", 200_000, "≤ 4")]:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            peak, size = fresh.submit(peak_and_data_bytes, name, p).result()
        title = f"The process's peak memory / X, for `{name}.fit` at n = 200, p = {p:,}"
        yield title, peak / size, target, f"{peak / 1e6:.0f} MB / {size / 1e6:.0f} MB"


def least_seconds(classifier: Any, X: np.ndarray, y: np.ndarray) -> float:
    return min(timeit.repeat(lambda: classifier.fit(X, y), timer=time.process_time, number=1, repeat=5))


def speed() -> Iterator[Row]:
    lung = pclda.load_dataset("lung")
    X, y = np.ascontiguousarray(scale(lung.X.to_numpy(dtype=float))), np.asarray(lung.y)
    rank = pclda.PCLDA().fit(X, y).n_components_  # Our time includes this choice, and scikit-learn's does not.
    pca_then_lda = make_pipeline(PCA(rank, svd_solver="full"), LinearDiscriminantAnalysis(solver="lsqr"))
    for title, theirs, ours, target in [
        ("exact PCA and LDA", pca_then_lda, pclda.PCLDA(), "≥ 5"),
        ("`LogisticRegressionCV(cv=5)`", LogisticRegressionCV(cv=5), pclda.AdaptiveLDA(), "≥ 1"),
    ]:
        their_time, our_time = least_seconds(theirs, X, y), least_seconds(ours, X, y)
        detail = f"{1000 * their_time:.0f} ms / {1000 * our_time:.0f} ms"
        yield f"scikit-learn's {title} / `{type(ours).__name__}.fit`, lung data", their_time / our_time, target, detail


def leave_one_out() -> Iterator[Row]:
    plain, loo = pclda.PCLDA(5), pclda.PCLDA(5, scores="leave_one_out")
    X, y, _ = pclda.FactorModel(4000, 5, 5, sigma_A=3 / 4000**0.5, covariance="correlated", random_state=0).sample(100)
    plain_time, loo_time = least_seconds(plain, X, y), least_seconds(loo, X, y)
    detail = f"{1000 * loo_time:.1f} ms / {1000 * plain_time:.1f} ms"
    yield "PCLDA-LOO's time / PCLDA's, at n = 100, p = 4,000", loo_time / plain_time, "≤ 4", detail

    n, K = 2000, 20
    X, y, _ = pclda.FactorModel(4000, K, 8, random_state=0).sample(n)
    tracemalloc.start()
    loo.set_params(n_components=K).fit(X, y)
    peak, array = tracemalloc.get_traced_memory()[1], 8 * n * n * K
    tracemalloc.stop()
    title = f"The peak of PCLDA-LOO's arrays / one of n × n × K, at n = {n:,}, p = 4,000, K = {K}"
    yield title, peak / array, "≤ 0.5", f"{peak / 1e6:.0f} MB / {array / 1e6:.0f} MB"


def main() -> None:
    warnings.filterwarnings("ignore", category=FutureWarning, module="sklearn")
    all_met = True
    # Memory comes first, since a process starts with its parent's peak as its own.
    for title, ratio, target, detail in [*memory(), *speed(), *leave_one_out()]:
        limit = float(target[2:])
        is_met = ratio >= limit if target[0] == "≥" else ratio <= limit
        all_met &= is_met
        print(f"| {title} | {ratio:.2f} | {target}{'' if is_met else ' (missed)'} | {detail} |")
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
