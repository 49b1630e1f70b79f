"""What was written against release 0.1.0 still runs, and gives the same numbers. This test stays for good."""

import json
import shutil

import pandas as pd
import pytest
from workspace import ROOT

from pclda import load_results
from pclda.config.settings import Settings
from pclda.pipeline.plan import Plan

FIXTURES = ROOT / "tests" / "compatibility"
EXPECTED = FIXTURES / "expected"
# Sentences may be reworded. Every other released column keeps its values.
PROSE = ["notes", "statement", "criterion", "evidence"]
NAMING = ["scenario", "claim", "dataset", "n", "p", "K", "eta", "sigma_A", "pi1", "covariance", "noise", "noise_df"]
NAMING += ["method", "versus", "metric", "replicate"]


def assert_still_holds(old, new):
    """Each released row is there, in the same order, with its values. Rows, columns and values may be added."""
    old, new = (pd.read_csv(file).drop(columns=PROSE, errors="ignore") for file in (old, new))
    keys = [key for key in NAMING if key in old]
    assert [column for column in new if column in old] == list(old)
    kept = new.merge(old[keys].drop_duplicates(), on=keys)[list(old)]
    assert len(kept) == len(old)
    # Another processor changes the last digits.
    pd.testing.assert_frame_equal(kept.where(old.notna()), old, check_dtype=False, rtol=1e-7, atol=1e-9)


@pytest.mark.workflow
def test_released_configs(work):
    shutil.copytree(FIXTURES, work.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected"))
    work.pclda("run", "study.yaml", "all", "slide")
    work.pclda("run", "second.yaml")
    files = (EXPECTED / "files.txt").read_text().split()
    assert [name for name in files if not (work.folder / name).exists()] == []
    for name in files:
        if name.endswith(".csv"):
            assert_still_holds(EXPECTED / name, work.folder / name)


def test_released_result_files_open_whole():
    results = load_results(EXPECTED / "out")
    files = sorted((EXPECTED / "out" / "results").glob("*/*.csv"))
    assert len(files) > 30
    for file in files:
        loaded = getattr(results[file.parent.name], file.stem)
        pd.testing.assert_frame_equal(loaded.astype(object).fillna(0), pd.read_csv(file).astype(object).fillna(0))


def test_a_released_runs_stored_config_is_the_same_study(work):
    stored = (EXPECTED / "config.resolved.yaml").read_text(encoding="utf-8").replace("FOLDER", str(FIXTURES))
    assert Plan(work.settings(stored)).costs.keys() == Plan(Settings(FIXTURES / "study.yaml")).costs.keys()


def test_the_comparison_notices_a_moved_number(tmp_path):
    old = EXPECTED / "second/results/raw/summary.csv"
    frame = pd.read_csv(old)
    frame.assign(mean=frame["mean"] * 1.00001).to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(AssertionError):
        assert_still_holds(old, tmp_path / "new.csv")


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}/{key}")
    else:
        yield path, value


def test_released_library(work):
    old = dict(leaves(json.loads((EXPECTED / "program.json").read_text())))
    new = dict(leaves(json.loads(work.command("python", FIXTURES / "program.py"))))
    close = {path: pytest.approx(v, rel=1e-7, abs=1e-9) if isinstance(v, float) else v for path, v in old.items()}
    assert {path: new[path] for path in old} == close
