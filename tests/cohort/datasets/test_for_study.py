"""What a study refuses in a cohort, that the lines of each refusal fix it, and that sound tables pass."""

import re

import numpy as np
import pandas as pd
import pytest
from answers import pasted
from cohorts import cohort, count_table, entry, genes, read_entries, with_values

import pclda
from pclda.cohort.datasets.for_study import describe_unused
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.splits.external import ExternalCohort
from pclda.cohort.splits.folds import Folds
from pclda.cohort.splits.random_split import RandomSplit
from pclda.cohort.splits.trial import Resampling
from pclda.errors import InputError


def refusal(work, datasets, name="a", test=None):
    with pytest.raises(InputError) as caught:
        read_entries(work, datasets, name, test)
    return str(caught.value)


def fixes(work, datasets, message, name="a", test=None, answer=0):
    """Return the lines that a refusal offers for each entry, after checking that they work."""
    said = refusal(work, datasets, name, test)
    assert re.search(message, said, re.DOTALL), said
    _, *parts = re.split(r"^data set (\w+): ", said, flags=re.MULTILINE)
    lines = {place: pasted(work.folder, part, answer) for place, part in zip(parts[::2], parts[1::2], strict=True)}
    read_entries(work, {key: keys | lines.get(key, {}) for key, keys in datasets.items()}, name, test)
    return lines


def renamed(frame, prefix="v"):
    return frame.assign(sample=[f"{prefix}{i}" for i in range(len(frame))]).drop(columns="patient")


# ---- Copies ----


@pytest.mark.parametrize(
    ("change", "keys"),
    [
        (lambda X: X, {}),
        (lambda X: X.round(1), {}),
        (lambda X: 3 * X, {"transform": "normal_scores"}),
        (lambda X: X.mask(np.eye(*X.shape, dtype=bool) & (np.arange(40) < 5)), {"missing": "impute"}),
    ],
    ids=["equal", "rounded", "rescaled", "with gaps"],
)
def test_copies_stay_together_in_outer_and_inner_splits(work, change, keys):
    once = cohort(20, signal=0)
    twice = renamed(pd.concat([once, with_values(once, change(genes(once)))]))
    data, description = read_entries(work, entry(work, "a", twice, **keys))
    assert description.groups[:20] == description.groups[20:]
    assert len(set(description.groups)) == 20
    for splitter in (Folds(5), RandomSplit()):
        for trial in Resampling(splitter, "train").trials(1, 1, data):
            assert set(trial.tested % 20).isdisjoint(np.delete(np.arange(40), trial.tested) % 20)
            fitted, held_out = trial.with_holdout(0.3, None)
            assert set(fitted.groups).isdisjoint(held_out.groups)


def test_copied_noise_is_at_chance(work):
    datasets = {}
    for seed in range(4):
        datasets |= entry(work, f"d{seed}", renamed(pd.concat([cohort(20, signal=0, seed=seed)] * 2)))
    scenario = {"datasets": list(datasets), "folds": 5, "replicates": 1, "methods": ["Ridge-LOO"]}
    work.compute({"datasets": datasets, "scenarios": {"s": scenario}})
    assert work.csv("replicates")["test_error"].mean() > 0.35


def test_a_copy_joins_two_given_groups(work):
    frame = cohort(10, each=2)
    frame.loc[19, genes(frame).columns] = genes(frame).loc[0]
    description = read_entries(work, entry(work, "a", frame, groups="patient"))[1]
    assert len({description.groups[i] for i in (0, 1, 18, 19)}) == 1
    assert len(set(description.groups)) == 9
    assert "different labels: s0x0 = s0x19" in description.warnings[0]


@pytest.mark.parametrize("kind", ["measured", "genotypes", "one factor", "far apart", "skewed"])
def test_a_table_without_copies_has_no_groups(work, kind):
    rng, frame = np.random.default_rng(0), cohort(80)
    values = {
        "measured": genes(frame),
        "genotypes": rng.integers(0, 3, (80, 4)),  # equal by chance
        "one factor": np.outer(rng.normal(size=80), rng.normal(size=40)) + 0.03 * rng.normal(size=(80, 40)),
        "far apart": genes(frame) + 1000 * (np.arange(80) % 2)[:, None],
        "skewed": np.exp(rng.normal(0, 3, (80, 1)) + rng.normal(0, 0.3, (80, 40))),
    }[kind]
    data, description = read_entries(work, entry(work, "a", with_values(frame, values), transform="none"))
    assert data.rows.groups is description.groups is None


# ---- Patients ----


def test_repeated_patients_need_groups_or_independent(work):
    datasets = entry(work, "a", cohort(20, each=3))
    assert fixes(work, datasets, "the column 'patient', .* look like.*`independent: true`") == {
        "a": {"groups": "patient"}
    }
    assert read_entries(work, datasets | {"b": {"base": "a", "independent": True}}, "b")[1].groups is None
    assert fixes(work, datasets | {"b": {"base": "a"}}, "patient", "b") == {"a": {"groups": "patient"}}
    with pytest.warns(UserWarning, match="repeated patients"):
        pclda.read_table(work.folder / "a.csv", label="kind")
    assert pclda.read_table(work.folder / "a.csv", label="kind", independent=True).warnings == []


@pytest.mark.parametrize("heading", ["patient", "Subject ID", "donor_number", "MRN"])
def test_numbered_patients_beside_a_clinical_column(work, heading):
    frame = cohort(20, each=2).drop(columns="patient").assign(**{heading: 101 + np.arange(40) // 2, "age": 50})
    keys = fixes(work, entry(work, "a", frame), "repeated patients")["a"]
    assert (keys["groups"], "age" in keys["ignore"]) == (heading, True)


def test_patients_in_a_column_with_no_heading(work):
    frame = cohort(6, each=2).drop(columns="sample").set_index("patient").rename_axis(None)
    frame.to_csv(work.folder / "a.csv")
    assert fixes(work, {"a": {"table": "a.csv", "label": "kind"}}, "repeated") == {"a": {"groups": "column 1"}}


def test_names_that_share_a_patient(work):
    frame = cohort(10, each=2).drop(columns="patient").assign(sample=[f"P{i}_{k}" for i in range(10) for k in "ab"])
    assert re.search("(?s)P0_a and P0_b.*`independent: true`", refusal(work, entry(work, "a", frame)))
    read_entries(work, entry(work, "a", frame, independent=True))
    read_entries(work, entry(work, "a", frame.assign(who=frame["sample"].str[:2]), groups="who"))


def test_signs_that_remain_within_the_given_groups(work):
    frame = cohort(12, each=4).assign(biopsy=[f"b{i // 2}" for i in range(48)])
    datasets = entry(work, "a", frame, groups="biopsy")
    assert fixes(work, datasets, "`groups: biopsy` does not keep together") == {"a": {"groups": "patient"}}
    families = frame.assign(family=[f"f{i // 8}" for i in range(48)])
    assert fixes(work, entry(work, "a", families), "family") == {"a": {"groups": "family"}}
    read_entries(work, entry(work, "a", frame.assign(kit=[f"k{i % 8}" for i in range(48)]), groups="patient"))


# ---- A test cohort ----


@pytest.mark.parametrize(
    ("make", "keys"),
    [
        (lambda old: old, {}),
        (lambda old: renamed(old).iloc[::-1, ::-1].drop(columns="g3"), {}),
        (lambda old: renamed(old).round(2), {}),
        (lambda old: renamed(with_values(old, 2 ** genes(old))), {"transform": "log2"}),
        (lambda old: with_values(old, (genes(old) - genes(old).mean()) * 2).drop(columns="patient"), {}),
        (lambda old: renamed(with_values(old, 1000 * genes(old) + 5)), {}),
    ],
    ids=["same", "renamed", "rounded", "as powers", "normalized anew", "in other units"],
)
def test_a_test_cohort_of_training_samples_is_refused(work, make, keys):
    datasets = entry(work, "a", cohort()) | entry(work, "b", make(cohort()[:20]), independent=True, **keys)
    assert "20 of its samples are also in a" in refusal(work, datasets, test="b")


def test_the_training_cohort_is_known_when_standardized_and_renamed(work):
    old = cohort()
    new = renamed(with_values(old, (genes(old) - genes(old).mean()) / genes(old).std()))
    assert "30 of its samples" in refusal(work, entry(work, "a", old) | entry(work, "b", new), test="b")


def test_the_samples_and_patients_that_two_cohorts_share_can_be_ignored(work):
    old, new = cohort(), cohort(seed=1)
    new.loc[3, genes(new).columns] = genes(old).loc[7]
    new.loc[5, "patient"] = old["patient"][9]
    for keys in ({}, {"groups": "patient"}):
        datasets = entry(work, "a", old, **keys) | entry(work, "b", new, **keys)
        assert fixes(work, datasets, "also in a", test="b") == {"b": {"ignore": ["s1x3", "s1x5"]}}


@pytest.mark.parametrize("layout", ["names differ from the sheet's", "no names", "names like patterns"])
def test_the_line_that_ignores_a_shared_sample_works_in_any_layout(work, layout):
    old, new = cohort().drop(columns="patient"), cohort(seed=1).drop(columns="patient")
    new.loc[3, genes(new).columns] = genes(old).loc[7]
    if layout == "no names":
        test = entry(work, "b", new.drop(columns="sample"))
    elif layout == "names like patterns":
        test = entry(work, "b", new.assign(sample=new["sample"].replace("s1x3", "s1x[12]*")))
    else:
        test = entry(work, "b", new[["sample", "kind"]], table="t.csv", samples="b.csv")
        genes(new).set_index("out/" + new["sample"] + ".bam").T.to_csv(work.folder / "t.csv")
    datasets = entry(work, "a", old) | test
    datasets["b"] |= fixes(work, datasets, "1 of its samples", test="b")["b"]
    assert read_entries(work, datasets, test="b")[0].n_external == 29


@pytest.mark.parametrize("sign", ["groups", "groups in one", "headings differ", "names", "accessions"])
def test_patients_in_both_cohorts_are_refused_unless_the_test_cohort_says_it_is_chance(work, sign):
    old, new = cohort(), cohort(seed=1).assign(patient=cohort()["patient"])
    keys = [
        {"groups": "patient"} if sign.startswith("groups") else {},
        {"groups": "patient"} if sign == "groups" else {},
    ]
    if sign == "headings differ":
        new = new.rename(columns={"patient": "Subject ID"})
    if sign == "names":  # the same patients, measured again
        new = with_values(new, 0.7 * genes(old) + 0.3 * genes(new))
    if sign in ("names", "accessions"):
        patterns = ["P{}_pre", "P{}_post"] if sign == "names" else ["GSM1000{}"] * 2
        old, new = (
            renamed(f).assign(sample=list(map(p.format, range(30)))) for f, p in zip([old, new], patterns, strict=True)
        )
    datasets = entry(work, "a", old, **keys[0]) | entry(work, "b", new, **keys[1])
    assert "give b the key: `independent: true`" in refusal(work, datasets, test="b")
    datasets["b"]["independent"] = True
    assert read_entries(work, datasets, test="b")[0].n_external == 30


@pytest.mark.parametrize("pattern", ["s{}", "S{}_L001", "sample {}"])
def test_two_cohorts_may_number_their_samples_alike(work, pattern):
    frames = [
        renamed(cohort(seed=seed, signal=3)).assign(
            sample=list(map(pattern.format, range(30))), tube=[f"t{i}" for i in range(30)]
        )
        for seed in (0, 1)
    ]
    description = read_entries(work, entry(work, "a", frames[0]) | entry(work, "b", frames[1]), test="b")[1]
    assert (description.warnings, set(description.flags)) == ([], {""})


def by_site(work, frame, **keys):
    sites = {"a": {"base": "all", "where": {"site": ["N", "S"]}}, "b": {"base": "all", "where": {"site": "E"}}}
    return entry(work, "all", frame, **keys) | sites


def test_cohorts_that_are_chosen_from_one_table(work):
    frame = cohort(30, each=2).assign(site=np.repeat(list("NSE"), 20))
    frame.loc[59, "g0"] = np.nan
    datasets = by_site(work, frame, groups="patient", missing="drop_genes")
    description = read_entries(work, datasets, test="b")[1]
    assert (description.n, len(description.samples), len(description.genes)) == (40, 60, 40)
    datasets["c"] = {"base": "a", "where": {"site": "S"}}
    assert read_entries(work, datasets, "c")[1].samples == frame["sample"][20:40].tolist()
    assert "20 of its samples are also in a" in refusal(work, datasets, test="c")
    frame.loc[39, "site"] = "E"
    datasets = by_site(work, frame, groups="patient", missing="drop_genes", independent=True)
    assert fixes(work, datasets, "shares the groups p0x19", test="b") == {"all": {"ignore": ["s0x39"]}}
    assert "no columns for `where`" in refusal(work, {"a": {"base": "colon", "where": {"site": "N"}}})


def test_cohorts_must_order_their_classes_alike(work):
    datasets = entry(work, "a", cohort()) | entry(work, "b", cohort(seed=1), classes=["well", "ill"])
    assert fixes(work, datasets, "positive", test="b") == {"a": {"classes": ["well", "ill"]}}
    datasets["a"]["classes"] = ["ill", "well"]
    assert fixes(work, datasets, "positive", test="b") == {"b": {"classes": ["ill", "well"]}}
    del datasets["b"]["classes"]
    read_entries(work, datasets, test="b")


@pytest.mark.parametrize("missing", ["drop_genes", "impute"])
def test_nothing_in_a_test_cohorts_values_changes_the_classifier(work, missing):
    keys = {"missing": missing, "min_count": 40, "transform": "log_cpm"}
    new, trained = count_table(seed=1), []
    spoilt = with_values(new, genes(new).iloc[:, ::-1].to_numpy() * 7).assign(g38=np.nan, g37=0)
    spoilt.loc[3, "g39"] = np.nan
    for frame in (new, spoilt):
        data, description = read_entries(
            work, entry(work, "a", count_table(), **keys) | entry(work, "b", frame, **keys), test="b"
        )
        rows = next(Resampling(ExternalCohort("b"), "train").trials(1, 1, data)).train
        trained.append((description.genes, rows.X.tolist()))
    assert trained[0] == trained[1]
    assert "g39" in description.genes


def test_a_gap_in_a_test_cohort_needs_the_key(work):
    new = cohort(seed=1)
    new.loc[7, "g0"] = np.nan
    datasets = entry(work, "a", cohort()) | entry(work, "b", new)
    assert fixes(work, datasets, "g0 in s1x7 is missing", test="b") == {"b": {"missing": "impute"}}
    read_entries(work, datasets | entry(work, "a", cohort().drop(columns="g0")), test="b")


def test_shifted_test_samples_are_flagged(work):
    new = cohort(seed=1)
    new.loc[:9, genes(new).columns] += 1.5
    description = read_entries(work, entry(work, "a", cohort(60)) | entry(work, "b", new), test="b")[1]
    assert description.flags == [""] * 60 + ["unlike the training samples: its values are higher"] * 10 + [""] * 20
    assert "10 of its 30 samples are unlike" in description.warnings[0]


# ---- The scale ----


def drawn_counts(depth, level=4, seed=0):
    rng = np.random.default_rng(seed)
    return rng.poisson(np.exp(rng.normal(level, 1.5, 400) + rng.normal(0, 0.3, (30, 400))) * depth[:, None])


@pytest.mark.parametrize("kind", ["by class", "sparse", "one shallow sample", "estimated", "all fractions"])
def test_counts_of_unequal_depth_need_a_transform(work, kind):
    depth = np.where(np.arange(30) == 0, 0.1, 1) if kind == "one shallow sample" else 1 + np.arange(30) % 2 / 2
    X = drawn_counts(depth, -2 if kind == "sparse" else 4) * np.where(
        np.arange(400) % 2, 1, 0.987 if kind == "estimated" else 1
    )
    X = X + 0.37 * (kind == "all fractions")
    datasets = entry(work, "a", with_values(cohort(), X))
    assert fixes(work, datasets, "unequal depth.*`transform: none`") == {"a": {"transform": "log_cpm"}}
    assert np.allclose(read_entries(work, datasets | {"b": {"base": "a", "transform": "none"}}, "b")[0].rows.X, X)
    assert np.allclose(pclda.read_table(work.folder / "a.csv", label="kind").X, X)
    assert describe_unused("a", [DatasetEntry(table=str(work.folder / "a.csv"), label="kind")]).n == 30


@pytest.mark.parametrize("seed", range(3))
def test_counts_of_equal_depth_and_other_values_need_none(work, seed):
    counts, depth = drawn_counts(np.ones(30), seed=seed), 1 + np.arange(30)[:, None] % 2
    counts[::2, :30] *= 3
    intensities = (counts + 0.37) * (1 + np.arange(30)[:, None] // 2 % 2)  # unequal, but not by class
    for X in (counts, intensities, counts * depth - 50, np.minimum(counts // 40, 2) * depth):
        read_entries(work, entry(work, "a", with_values(cohort(), X), keep="*"))


@pytest.mark.parametrize("transform", ["log_cpm", "log2p1"])
def test_a_transform_that_is_asked_for_and_defined_is_applied(work, transform):
    X = np.log2(drawn_counts(np.ones(30), level=2) + 1)
    scaled = X if transform == "log2p1" else 1e6 * X / X.sum(axis=1, keepdims=True)
    datasets = entry(work, "a", with_values(cohort(), X), transform=transform)
    assert np.allclose(read_entries(work, datasets)[0].rows.X, np.log2(scaled + 1))
    datasets = entry(work, "a", with_values(cohort(), 2**X - 1), transform="log2p1")
    twice = read_entries(work, datasets | {"b": {"base": "a", "transform": transform}}, "b")[0]
    assert np.allclose(twice.rows.X, np.log2(scaled + 1))


def test_a_test_cohort_states_its_scale_where_the_training_one_has_a_transform(work):
    old, new = entry(work, "a", count_table(), transform="log_cpm"), count_table(seed=1)
    assert fixes(work, old | entry(work, "b", new), "states no", test="b") == {"b": {"transform": "log_cpm"}}
    logs = entry(work, "b", with_values(new, np.log2(genes(new) + 1)))
    assert fixes(work, old | logs, "states no", test="b", answer=1) == {"b": {"transform": "none"}}
    read_entries(work, entry(work, "a", cohort(), transform="none") | entry(work, "b", cohort(seed=1)), test="b")
    datasets = by_site(work, cohort().assign(site=list("NSE") * 10), transform="none")
    datasets["a"]["transform"] = "log2"
    assert fixes(work, datasets, "states no", test="b") == {"b": {"transform": "log2"}}


def test_all_questions_come_at_once(work):
    old, new = (with_values(cohort(15, each=2, seed=s), drawn_counts(1 + np.arange(30) % 2, seed=s)) for s in (0, 1))
    datasets = entry(work, "a", old) | entry(work, "b", new, classes=["well", "ill"])
    both = {"transform": "log_cpm", "groups": "patient"}
    assert fixes(work, datasets, "depth", test="b") == {"a": both | {"classes": ["well", "ill"]}, "b": both}
