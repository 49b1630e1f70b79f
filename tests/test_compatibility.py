"""What was written against a release still runs, and gives the same numbers. This test stays for good."""

import json
import shutil

import pandas as pd
import pytest
from workspace import ROOT, needs_r

from pclda import load_results
from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study

FIRST, SECOND, THIRD = (ROOT / "tests" / "compatibility" / release for release in ("0.1.0", "0.2.0", "0.3.0"))
# Sentences may be reworded. Every other released column keeps its values.
PROSE = ["notes", "statement", "criterion", "evidence"]
NAMING = ["scenario", "claim", "dataset", "n", "p", "K", "eta", "sigma_A", "pi1", "covariance", "noise", "noise_df"]
NAMING += ["method", "versus", "metric", "replicate", "cell", "variant", "versus_variant", "sample", "feature"]


def moved_on_purpose(frame, file):
    """Return a mask of the released values that were wrong. CHANGELOG.md has each of these kinds."""
    moved, scenario = pd.DataFrame(False, frame.index, frame.columns), file.parent.name
    values = [column for column in frame if column not in NAMING]
    names = frame.reindex(columns=["method", "versus"])
    if file.name == "published.csv" and "dataset" not in frame:
        # The exact risk now stands in for our test error.
        moved.loc[frame["metric"] == "test_error", ["ours", "ours_sd", "mcse", "z"]] = True
    if THIRD in file.parents:
        # These two methods now keep PCLDA's direction. The edge rank is the same as before.
        is_rank = frame.get("metric", pd.Series("", frame.index)).isin(["rank", "tuning", "labelled_rows"])
        is_redefined = names.isin(["PCLDA-LOO", "PCLDA-edge"]).any(axis=1) & ~is_rank
        moved.loc[is_redefined, [column for column in values if column not in ("rank", "tuning")]] = True
        # Majority's AUC is ½ by definition, and no longer has an interval.
        if file.name == "summary.csv":
            moved.loc[names["method"].eq("Majority") & frame["metric"].eq("auc"), ["low", "high"]] = True
        return moved
    moved.loc[names.eq("PenalizedLDA").any(axis=1), values] = True
    if scenario == "inside":  # under `folds`
        moved.loc[frame.get("metric", pd.Series("", frame.index)) == "auc", values] = True
        moved[moved.columns.intersection(["auc"])] = True
    if "note" in frame:  # the reason for an empty mean goes once there is a mean
        moved["note"] |= frame["note"].eq("no closed form") & (scenario == "three")
    if "p_value" in frame:
        # Intervals on a test cohort, of a metric that is 0 or 1, of zero width on real data, or out of range.
        is_real = "dataset" in frame
        is_wrong = (
            (is_real & (frame["high"] - frame["low"] < 1e-12))
            | (scenario == "outside")
            | (frame["metric"] == "finds_K")
        )
        moved.loc[is_wrong, ["low", "high", "p_value"]] = True
        is_share = ~frame["metric"].isin(["selected", "tuning", "rank", "labelled_rows"])
        moved["low"] |= is_share & (frame["low"] < -1)
        moved["high"] |= is_share & (frame["high"] > 1)
    return moved


def assert_still_holds(old, new):
    """Each released row is there, in the same order, with its values. Rows, columns and values may be added."""
    released = old
    old, new = (pd.read_csv(file).drop(columns=PROSE, errors="ignore") for file in (old, new))
    keys = [key for key in NAMING if key in old]
    assert [column for column in new if column in old] == list(old)
    kept = new.merge(old[keys].drop_duplicates(), on=keys)[list(old)]
    assert len(kept) == len(old)
    old = old.mask(moved_on_purpose(old, released))
    # Another processor changes the last digits.
    pd.testing.assert_frame_equal(kept.where(old.notna()), old, check_dtype=False, rtol=1e-7, atol=1e-9)


def assert_same_outputs(release, work, outputs):
    files = [name for name in (release / "expected/files.txt").read_text().split() if name.split("/")[0] in outputs]
    assert files
    assert [name for name in files if not (work.folder / name).exists()] == []
    for name in files:
        if name.endswith(".csv") and (release / "expected" / name).exists():
            assert_still_holds(release / "expected" / name, work.folder / name)


def copy_inputs(release, work):
    shutil.copytree(release, work.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected"))


@pytest.mark.workflow
def test_configs_of_the_first_release(work):
    copy_inputs(FIRST, work)
    work.pclda("run", "study.yaml", "all", "slide")
    work.pclda("run", "second.yaml")
    assert_same_outputs(FIRST, work, ["out", "second"])


@pytest.mark.workflow
@pytest.mark.parametrize(
    "study",
    ["rare", "pairs", "compare", "shifted", "measured", pytest.param("with_r", marks=needs_r), "cohort", "keys"],
)
def test_configs_of_the_second_release(work, study):
    copy_inputs(SECOND, work)
    work.pclda("run", f"{study}.yaml", "--config", "replicates=3")
    assert_same_outputs(SECOND, work, [study])


@pytest.mark.workflow
@pytest.mark.parametrize("study", ["study", "cohort"])
def test_configs_of_the_third_release(work, study):
    copy_inputs(THIRD, work)
    work.pclda("run", f"{study}.yaml")
    assert_same_outputs(THIRD, work, [study])


@pytest.mark.parametrize("suffix", ["", "_edge"])
def test_a_stored_classifier_of_format_2_keeps_its_predictions(work, suffix):
    copy_inputs(THIRD, work)
    work.pclda("predict", THIRD / f"expected/rule{suffix}.json", "new_samples.csv", "--output", "calls.csv")
    assert_still_holds(THIRD / f"expected/calls{suffix}.csv", work.folder / "calls.csv")


@pytest.mark.parametrize("is_fitted_anew", [False, True])
def test_a_released_rule_keeps_its_calls(work, is_fitted_anew):
    copy_inputs(SECOND, work)
    if is_fitted_anew:
        work.pclda("fit", "cohort.yaml", "cohort", "--method", "Adaptive-LDA", "--output", "rule.json")
    else:
        shutil.copy(SECOND / "expected/rule.json", work.folder)
    work.pclda("predict", "rule.json", "new_samples.tsv", "--output", "calls.csv")
    assert_still_holds(SECOND / "expected/calls.csv", work.folder / "calls.csv")


@pytest.mark.parametrize(
    ("release", "study"), [(FIRST, "out"), (SECOND, "keys"), (SECOND, "cohort"), (THIRD, "study"), (THIRD, "cohort")]
)
def test_released_result_files_open_whole(release, study):
    output = release / "expected" / study
    results = load_results(output)
    files = sorted((output / "results").glob("*/*.csv"))
    assert len(files) > 5
    for file in files:
        loaded = getattr(results[file.parent.name], file.stem)
        pd.testing.assert_frame_equal(loaded.astype(object).fillna(0), pd.read_csv(file).astype(object).fillna(0))


@pytest.mark.parametrize(
    ("config", "stored"),
    [(FIRST / "study.yaml", "config.resolved.yaml"), (SECOND / "cohort.yaml", "cohort/results/config.resolved.yaml")],
)
def test_a_released_runs_stored_config_is_the_same_study(work, config, stored):
    text = (config.parent / "expected" / stored).read_text(encoding="utf-8").replace("FOLDER", str(config.parent))
    original = Study(config, {"replicates": 3} if config.parent == SECOND else {})
    assert Plan(work.settings(text)).resources.keys() == Plan(original).resources.keys()


def test_the_comparison_notices_a_moved_number(tmp_path):
    old = FIRST / "expected/second/results/raw/summary.csv"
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


@pytest.mark.parametrize("release", [FIRST, SECOND, THIRD], ids=lambda release: release.name)
def test_released_library(work, release):
    old = dict(leaves(json.loads((release / "expected/program.json").read_text())))
    new = dict(leaves(json.loads(work.command("python", release / "program.py"))))
    close = {path: pytest.approx(v, rel=1e-7, abs=1e-9) if isinstance(v, float) else v for path, v in old.items()}
    assert {path: new[path] for path in old} == close
