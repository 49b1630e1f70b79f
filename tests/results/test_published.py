"""A user's own table of published means, and the slides' two."""

import math
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from scipy.stats import norm
from workspace import ROOT, Workspace, study

from pclda.errors import InputError
from pclda.pipeline.study import Study
from pclda.results import published
from pclda.results.medians import median_standard_error
from pclda.results.published_file import read_published
from pclda.results.results import Results

PLAIN = "n,method,metric,mean,sd,replicates\n30,PCLDA,risk,0.125,0.05,25\n1000,PCLDA,risk,0.08,0.01,1000\n"
RIDGE = {"Ridge": {"base": "Ridge-LOO", "sweep": {"alpha": [1, 10]}}}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("published"))
    plan = work.compute(study(["PCLDA", "Ridge"], {"n": [30, 1000]}, own=RIDGE))
    return Results(work.results, plan.study.scenarios["s"])


def compared(results, path, content):
    if content is not None:
        path.write_bytes(content.encode())
    published.check_table(str(path), results.scenario)
    return published.compare(results, str(path))


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n") + ",,,,,\r\n",
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t").replace("1000", "1,000"),
        '"","N","Method","Metric","Mean","SE"\n"1",30,"pclda","Risk",0.125,0.01\n"2",1e3,"PCLDA","risk",0.08,3.162278e-4\n',
        "# Table 2\nn, K, method, metric, mean, sd, replicates, source\n30, 2, PCLDA, risk, 12.5%, 5 %, 25, p. 7\n"
        "1000, 2, PCLDA, risk, 8%, 1%, 1000,\n30, 2, PCLDA, test_error, NA, NA, 25,\n",
        None,
    ],
    ids=["plain", "Excel", "semicolons", "tabs", "R", "typed", "workbook"],
)
def test_a_table_is_read_as_people_save_it(results, tmp_path, content):
    path = tmp_path / ("theirs.csv" if content else "theirs.xlsx")
    if content is None:
        book = openpyxl.Workbook()
        for line in PLAIN.splitlines():
            book.active.append([float(field) if field[0].isdigit() else field for field in line.split(",")])
        book.save(path)
    found = compared(results, path, content)
    ours = [results.row(cell, "PCLDA", "risk") for cell in (0, 1)]
    theirs = [(0.125, 0.05**2 / 25), (0.08, 0.01**2 / 1000)]
    expected = [(o.mean - mean) / math.sqrt(o.mcse**2 + var) for o, (mean, var) in zip(ours, theirs, strict=True)]
    assert [comparison.z for comparison in found] == pytest.approx(expected)
    assert [comparison.columns["n"] for comparison in found] == [30, 1000]
    assert published.notices([(results, str(path))]) == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",sd,", ",spread,", "no heading `sd`"),
        (",mean,", ",median,", "no heading `se`"),
        ("n,method", "sd,method", "two columns are headed `sd`"),
        ("n,method", "size,method", "Row 2: the column `size` is no key"),
        ("n,method", "note,method", "row 2: it fits 2 of the means of s; add a column for n"),
        ("30,PCLDA", "30,Ridge", "row 2: it fits 2 of the means of s; add a column for alpha"),
        ("1000,PCLDA", "30,PCLDA", "row 3: row 2 has the same cell"),
        ("PCLDA", "PCLAD", "did you mean 'PCLDA'"),
        ("risk", "auc", "list it under `metrics`"),
        ("0.125,0.05", "12.5,5", "row 2: .* write a percentage as 12.5%"),
        ("0.125,0.05", "12.5%,0.05", "row 2: write % after both"),
        ("0.125", "0.125 (0.05)", "row 2: `mean` should be one number"),
        ("0.125", "inf", "row 2: `mean` should be one number"),
        ("0.05", "-0.05", "row 2: `sd` is negative"),
        ("0.05", "", "row 2: a mean needs either"),
        (",25\n", ",2.5\n", "row 2: `replicates` should be a whole number"),
        (",25\n", ",1.000\n", "row 2: `replicates` could be 1 or 1000"),
        (",25\n", ",25,1\n", "row 2: it has 7 fields under 6 headings"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_row(results, tmp_path, old, new, cause):
    with pytest.raises(InputError, match=f"theirs.csv.*{cause}"):
        compared(results, tmp_path / "theirs.csv", PLAIN.replace(old, new))


def test_rows_that_match_nothing_are_reported(results, tmp_path):
    path = tmp_path / "theirs.csv"
    assert len(compared(results, path, PLAIN + "50,PCLDA,risk,0.1,0.1,9\n30,SVM,risk,0.1,0.1,9\n")) == 2
    [notice] = published.notices([(results, str(path))])
    assert "rows 4, 5 match nothing" in notice
    assert "no n = 50" in notice


def test_a_summary_serves_as_a_table_with_its_swept_parameters(results):
    found = compared(results, results.folder / "summary.csv", None)
    assert {(c.cell, c.method, c.metric) for c in found} == results.estimates.keys()
    assert {comparison.z for comparison in found if comparison.metric != "test_error"} == {0}


def test_a_published_test_error_is_compared_with_the_exact_risk(work):
    """The table wrongly gives DSDA the Bayes error. The test errors of 8 replicates are too noisy to show that."""
    config = {"scenarios": {"s": {"model": {"use": "Mine", "n": 100}, "methods": ["DSDA"], "replicates": 8}}}
    params = {"p": 400, "correlation": "ar1", "signal_on": "beta", "size": [1.746, 1.455, -1.6296]}
    plan = work.compute(config | {"models": {"Mine": {"base": "gaussian", "params": params}}})
    results = Results(work.results, plan.study.scenarios["s"])
    (found,) = compared(results, work.folder / "theirs.csv", "method,metric,mean,se\nDSDA,test_error,10.00%,0.03%\n")
    risks = results.replicates["risk"]
    error = math.hypot(0.0003, risks.sem())
    assert (found.our_metric, found.agrees) == ("risk", False)
    assert found.z == pytest.approx((risks.mean() - 0.1) / error)
    assert published.verdict([found]) == (
        "0 of 1 published numbers agree with ours. "
        f"With 80% power, the comparisons would find a gap of {(3.5 + norm.ppf(0.8)) * error:.2g} in test_error."
    )


def test_without_an_exact_risk_the_test_error_is_compared(work):
    plan = work.compute(study(model={"noise": "student_t"}))
    results = Results(work.results, plan.study.scenarios["s"])
    (found,) = compared(results, work.folder / "theirs.csv", "method,metric,mean,se\nPCLDA,test_error,0.1,0.01\n")
    assert (found.our_metric, found.our_value) == ("test_error", results.mean(0, "PCLDA", "test_error"))


def test_a_gap_of_the_detectable_size_is_found_four_times_in_five(results, tmp_path):
    one, rng = compared(results, tmp_path / "theirs.csv", PLAIN)[0], np.random.default_rng(0)
    draws = rng.normal([0, one.detectable_gap], [one.published_mcse, one.our_se], (5000, 2))
    found = [not replace(one, published=theirs, our_value=ours).agrees for theirs, ours in draws]
    assert np.mean(found) == pytest.approx(0.8, abs=0.02)


def test_a_published_median_is_compared_with_our_median(results, tmp_path):
    (found,) = compared(results, tmp_path / "theirs.csv", "n,method,metric,Median,se\n30,PCLDA,test_error,12%,1%\n")
    errors = results.replicates.query("n == 30 and method == 'PCLDA'")["test_error"]
    assert found.z == pytest.approx((errors.median() - 0.12) / math.hypot(0.01, median_standard_error(errors)))
    (record,) = published.as_records([found])
    assert (record["statistic"], record["our_metric"], record["ours"]) == ("median", "test_error", errors.median())


def test_every_row_of_the_slides_has_its_cell_in_the_default_study():
    settings = Study(ROOT / "config" / "config.yaml")
    sweeps = {"gls_dimension": "p", "gls_factors": "K", "gls_loadings": "sigma_A"}
    matches = [(block, published._matches("gls_table", settings.scenarios[name])) for name, block in sweeps.items()]
    assert sum(len(match.targets) for block, found in matches for match in found if match.block == block) == 39
    assert len(read_published(published.table_path("real_data"))) == 16


def test_the_slides_row_is_from_the_scenarios_sweep_and_for_their_model_alone(work):
    model = {"n": 100, "p": 1000, "K": [3, 5], "eta": 8, "sigma_A": 0.3, "label_noise": [0, 0.1]}
    plan = work.compute(study(["GLS-Plugin"], model, replicates=2))
    found = published.compare(Results(work.results, plan.study.scenarios["s"]), "gls_table")
    errors = [(c.columns["K"], c.columns["label_noise"], c.published) for c in found if c.metric == "test_error"]
    assert errors == [(3, 0, 0.152), (5, 0, 0.161)]
