"""Means, paired intervals, sweeps and unions of grids, against pandas and SciPy on the replicates."""

from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, entry, genes
from scipy import stats
from stored import Page
from workspace import MODEL, study

from pclda import load_results
from pclda.cohort.datasets.description import Description
from pclda.cohort.splits.splitter import Cohort
from pclda.pipeline.plan import Plan
from pclda.report.tables.markdown import markdown_file
from pclda.report.tables.table import RowGroup, Table
from pclda.report.text import Bold, Math
from pclda.results.summaries import paired_differences, with_paired_tests
from pclda.study.block import run_block
from pclda.study.contracts import Rows
from pclda.study.replicate import Experiment


def test_what_has_no_closed_form_is_left_empty(work):
    work.compute(study(["PCLDA", "Bayes-X"], {"noise": ["gaussian", "rademacher", "student_t"], "noise_df": [3, 4]}))
    risk = work.csv("summary").query("metric == 'risk'")
    assert risk["mean"].notna().tolist() == [True, True] + [False] * 6
    assert risk["note"].tolist()[2] == "no closed form"
    assert risk["note"].tolist()[3].startswith("not applicable")
    assert risk["failed"].sum() == 0
    assert work.csv("cells")["bayes_risk_x"].notna().tolist() == [True, False, False, False]


def test_paired_intervals_are_those_of_the_t_test(work):
    work.compute(study(["PCLDA", "GLS-LOO", "Bayes"], replicates=12))
    wide = work.csv("replicates").pivot(index="replicate", columns="method", values="risk")
    for row in work.csv("differences").query("metric == 'risk'").itertuples():
        test = stats.ttest_rel(wide[row.method], wide[row.versus])
        assert [row.low, row.high, row.p_value] == pytest.approx([*test.confidence_interval(), test.pvalue])
    same = work.csv("differences").query("metric == 'labelled_rows'")
    assert same["p_value"].tolist() == [1, 0, 0]


def test_the_paired_interval_covers_the_true_difference_95_times_in_100(work):
    # The test error of Bayes has a known mean, and so has that of Majority when the classes are equally likely.
    config = study(["Majority", "Bayes"], replicates=3000, n_test=50)
    config["scenarios"]["s"]["model"] = {"use": "gaussian", "n": 20, "p": 1, "nonzero": 1, "size": 2}
    metrics = work.compute(config).study.scenarios["s"].metrics
    # These count as 300 cells of 10 replicates, which would take much longer to summarize one by one.
    index = pd.MultiIndex.from_product([range(300), range(10), range(2)], names=["cell", "replicate", "competitor"])
    values = work.csv("replicates")[["test_error"]].set_axis(index).rename_axis(columns="metric")
    replicates = SimpleNamespace(values=values, succeeded=pd.Series(True, index))
    rows = with_paired_tests(paired_differences(replicates, ["test_error"]), metrics)
    assert len(rows) == 300
    truth = 0.5 - stats.norm.cdf(-1)
    covered = (rows["low"] <= truth) & (truth <= rows["high"])
    assert covered.mean() == pytest.approx(0.95, abs=3 * np.sqrt(0.95 * 0.05 / 300))


def test_swept_values_share_data_and_folds_and_get_their_columns(work):
    methods = {
        "Ridge": {"base": "Ridge-LOO", "sweep": {"alpha": [1, 100, 100.0]}},
        "Fixed": {"base": "Ridge-LOO", "params": {"alpha": 100}},
        # With the same folds, a list of penalties in another order chooses the same one.
        "Fisher": {"base": "PenalizedLDA", "sweep": {"alphas": [[0, 0.1, 0.2], [0.2, 0.1, 0]]}},
    }
    work.compute(study(methods, own=methods, replicates=8, metrics="tuning"))
    fits = work.csv("replicates")
    assert fits["method"][:5].tolist() == ["Ridge", "Ridge", "Fixed", "Fisher", "Fisher"]
    assert fits.query("alpha == 100")["risk"].tolist() == fits.query("method == 'Fixed'")["risk"].tolist()
    chosen = fits.query("method == 'Fisher'").pivot(index="replicate", columns="alphas", values="tuning")
    assert chosen["[0, 0.1, 0.2]"].tolist() == pytest.approx(chosen["[0.2, 0.1, 0]"].tolist())
    assert chosen["[0, 0.1, 0.2]"].nunique() > 1
    first = work.csv("differences").iloc[0]
    assert first[["method", "alpha", "versus", "versus_alpha"]].tolist() == ["Ridge", 1, "Ridge", 100]


def test_a_list_of_grids_is_their_union_and_a_cell_keeps_its_numbers(work):
    gaussian = {"use": "gaussian", "n": 20, "p": 30}
    config = study(["GLS-LOO", "PCLDA"])
    norms = {"n": 30, "p": 40, "K": 2, "eta": 8, "loading_norm": [3, 6]}
    grids = [gaussian | {"nonzero": [5, 10]}, gaussian | {"n": 40, "nonzero": 5}, gaussian | {"nonzero": 5.0}, MODEL]
    config["models"] = {"Five": {"base": "gaussian", "params": {"nonzero": 5, "correlation": "identity"}}}
    for name, model in {"union": [*grids, norms], "named": gaussian | {"use": "Five"}}.items():
        config["scenarios"][name] = {"model": model, "methods": ["GLS-LOO", "PCLDA"][: 1 + (name == "union")]}
    work.compute(config)
    results = load_results(work.folder / "study")
    risks = results["union"].summary.query("metric == 'risk' and method == 'GLS-LOO'")
    assert risks[["model", "n", "nonzero", "loading_norm"]].fillna(0).to_numpy().tolist() == [
        *(["gaussian", 20, 5, 0], ["gaussian", 20, 10, 0], ["gaussian", 40, 5, 0]),
        *(["factor", 30, 0, 0], ["factor", 30, 0, 3], ["factor", 30, 0, 6]),
    ]
    assert risks["mean"].iloc[[0, 3]].tolist() == [work.means(name)["risk"]["GLS-LOO"] for name in ("named", "s")]
    notes = results["union"].summary.query("metric == 'risk' and method == 'PCLDA'")["note"]
    assert notes.notna().tolist() == [True] * 3 + [False] * 3
    assert results["union"].predictions.empty
    with pytest.raises(ValueError, match="has no results"):
        load_results(work.folder)


def test_the_summary_is_that_of_the_replicates(work):
    work.compute(study(["PCLDA-Khat", "Bayes"], {"n": [30, 50], "sigma_A": 0.4}, replicates=9))
    fits, summary = work.csv("replicates"), work.csv("summary").set_index(["metric", "n", "method"]).sort_index()
    for (n, method), own in fits.groupby(["n", "method"]):
        row, values = summary.loc["test_error", n, method], own["test_error"]
        expected = [values.mean(), values.std(), *np.quantile(values, [0.5, 0.25, 0.75])]
        expected += stats.ttest_1samp(values, 0).confidence_interval()
        assert row[["mean", "sd", "median", "q1", "q3", "low", "high"]].tolist() == pytest.approx(expected)
    found = stats.binomtest(int(fits.query("n == 30")["finds_K"].sum()), 9).proportion_ci(method="wilson")
    assert summary.loc["finds_K", 30, "PCLDA-Khat"][["low", "high"]].tolist() == pytest.approx(found)
    constant = summary.loc["risk", 30, "Bayes"]
    assert (constant["mean"], constant["sd"]) == (fits.query("method == 'Bayes'")["risk"].iloc[0], 0)


@pytest.mark.parametrize("is_real", [False, True])
def test_the_files_have_the_same_bytes_for_any_cut_into_blocks(work, monkeypatch, is_real):
    config, data = study(["Ridge-LOO", "PCLDA-Khat"], {"n": [4, 30], "pi1": 0.2}, replicates=7), None
    if is_real:
        config["scenarios"]["s"] = {"datasets": ["own"], "methods": ["Ridge-LOO", "PCLDA-Khat"], "folds": 3}
        config["datasets"] = entry(work, "own", frame := cohort(24))
        data = Cohort(Rows(genes(frame).to_numpy(), np.arange(24) % 2))
        names = frame["sample"], frame["kind"], genes(frame).columns, ["ill", "well"]
        description = Description(24, *map(list, names), [], [], {})
    scenario = work.settings(config).scenarios["s"]
    descriptions = {scenario.cells[0].id: description} if is_real else {}

    def written(name, teams, ends):
        blocks = {cell.id: [(team, []) for team in teams] for cell in scenario.cells}
        for cell in scenario.cells:
            for (team, files), (before, last) in product(blocks[cell.id], pairwise([0, *ends])):
                variants = tuple(scenario.competitors[at].variant for at in team)
                files.append(work.folder / f"{name}-{cell.id}-{team}-{last}")
                run_block(Experiment(1, cell.source, variants, scenario.metrics), before + 1, last, data).save(
                    files[-1]
                )
        described = {cell: work.folder / f"{cell}.json" for cell in descriptions}
        for cell, description in descriptions.items():
            description.save(described[cell])
        scenario.kind.summarize(scenario, blocks, described, work.folder / name / "s")
        return {file.name: file.read_bytes() for file in (work.folder / name / "s").iterdir()}

    whole = written("whole", [(0, 1)], [7])
    assert set(whole) == {file.name for file in Plan(work.settings(config)).jobs["s.summary"].outputs}
    assert is_real or whole["failures.csv"].count(b"\n") > 1
    monkeypatch.setattr("pclda.simulation.summaries._VALUES_AT_ONCE", 1)
    assert written("cut", [(1,), (0,)], [1, 5, 7]) == whole


def test_a_notebook_shows_the_stored_table_and_figure_and_text_stays_text(tmp_path):
    folder = tmp_path / "results" / "s"
    folder.mkdir(parents=True)
    (folder / "summary.csv").write_text("method,metric,mean\n")
    assert load_results(tmp_path)["s"]._repr_html_() is None
    name = r"<script>a|b</script> **5$ & 6$** \(x\)"
    table = Table(["Setting", (name, Math("a<b|c"))], [RowGroup("", [["n = 5", (Bold("0.1"), " (0.2)")]])], name)
    (folder / "table.md").write_text(markdown_file([table]), encoding="utf-8")
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures" / "s.png").write_bytes(b"png")
    page = Page(load_results(tmp_path)["s"]._repr_html_())
    assert page.text.count(name) == 2
    assert [page.tags.count(tag) for tag in ("script", "th", "td", "b")] == [0, 2, 2, 1]
    assert page.links == ["data:image/png;base64,cG5n"]


def test_a_metric_that_is_0_or_1_gets_the_exact_paired_test(work):
    model = {"use": "gaussian", "n": 60, "p": 12, "nonzero": 2, "size": [1, 1.5, 3]}
    scenario = {"model": model, "methods": ["PAMR", "DSDA", "Bayes"], "metrics": "exact_recovery"}
    work.compute({"replicates": 9, "scenarios": {"s": scenario}})
    tests = work.csv("differences").query("metric == 'exact_recovery'")
    assert tests["p_value"].nunique() > 2
    for row in tests.itertuples():
        own = work.csv("replicates").query("cell == @row.cell")
        wide = own.pivot(index="replicate", columns="method", values="exact_recovery")
        unequal = (wide[row.method] - wide[row.versus]).loc[lambda difference: difference != 0]
        expected = stats.binomtest(int((unequal > 0).sum()), len(unequal)).pvalue if len(unequal) else 1
        assert row.p_value == pytest.approx(expected)
        assert -1 <= row.low <= row.mean <= row.high <= 1
