"""The predicted risk against simulated means: a small version of benchmarks/prediction.py, and a study's variants."""

import runpy

import numpy as np
import pandas as pd
import pytest
from workspace import ROOT

from pclda import FactorModel
from pclda.study.methods.registry import METHODS
from pclda.theory.prediction import predict_for

pytestmark = pytest.mark.slow


def test_random_cells_agree_with_simulation():
    benchmark, frames = runpy.run_path(ROOT / "benchmarks" / "prediction.py"), []
    for rng in np.random.default_rng(0).spawn(8):
        frames.append(benchmark["compare"](benchmark["random_cell"](rng, largest_n=70, largest_ratio=10), 40, rng))
    means = pd.concat(frames)
    assert set(means["covariance"]) == {"identity", "correlated"}
    assert means["gap"].notna().mean() >= 0.9
    # These are the benchmark's targets, plus the Monte Carlo error of so few replicates.
    assert (means["gap"] - 0.67 * means["mcse"]).median() <= 0.2
    assert (means["gap"] - 3 * means["mcse"]).max() <= 2


def test_the_parameters_of_a_study_are_taken_into_account(work):
    variants = {
        "a": {"base": "PCLDA", "params": {"priors": "equal"}},
        "b": {"base": "PCLDA-LOO", "params": {"priors": [1, 3]}},
        "c": {"base": "PCLDA-split", "params": {"n_components": 3}},
        "d": {"base": "GLS-Plugin", "params": {"coding": "plus_minus"}},
        "e": {"base": "GLS-Naive", "params": {"center": True, "priors": "equal"}},
        "f": {"base": "GLS-LOO", "params": {"center": False}},
        "g": {"base": "GLS-Zero", "params": {"intercept": -0.3}},
        "h": {"base": "Ridge-LOO", "params": {"alphas": [500], "priors": "equal"}},
    }
    model = {"p": 1500, "K": 3, "eta": 6, "sigma_A": 0.2, "pi1": 0.3, "loading_share": 0.5, "class_sizes": "fixed"}
    scenario = {"model": model | {"n": 60}, "n_holdout": 20, "n_auxiliary": 20, "sampler": "reduced"}
    work.compute({"replicates": 150, "methods": variants, "scenarios": {"s": scenario | {"methods": list(variants)}}})
    predicted = {
        name: predict_for(
            entry["base"], METHODS[entry["base"]].params | entry["params"], 60, FactorModel(**model), 20, 20
        )
        for name, entry in variants.items()
    }
    assert work.means()["risk"].to_dict() == pytest.approx(predicted, abs=0.01)
