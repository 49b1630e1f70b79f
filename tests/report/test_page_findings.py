"""The report on a simulation claims no more than was shown, and says whether the replicates are enough."""

import math
import re

import pytest
from pages import is_in_order, overview, page_of, plain
from scipy.stats import ttest_rel
from stored import Page, Stored
from workspace import MODEL

from pclda.report.page.comparisons import difference_tables
from pclda.report.page.findings import finding
from pclda.report.page.html_text import as_html
from pclda.report.page.precision import Precision
from pclda.report.text import from_label
from pclda.results.loading import read_csv

FLAKY = """
class Flaky:
    '''Nearly the Bayes rule, when it works.'''
    def __init__(self, limit):
        self.limit = limit
    def fit(self, X, y):
        if X[0, -1] > self.limit:
            raise RuntimeError("no convergence")
        self.coef_, self.intercept_ = 1.0 * (X[0] * 0 + range(20) < 10), -5.0
        return self
    def predict(self, X):
        return (X @ self.coef_ + self.intercept_ > 0).astype(int)
"""
GAUSSIAN = {"use": "gaussian", "n": 30, "p": 20}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("findings")
    (folder / "m.py").write_text(FLAKY)
    (folder / "theirs.csv").write_text("eta,method,metric,mean,se\n2,PCLDA,risk,0.26,0.05\n8,PCLDA,risk,0.9,0.01\n")
    methods = {
        "Flaky": {"estimator": "m.py:Flaky", "params": {"limit": -0.6}},
        "Steady": {"estimator": "m.py:Flaky", "params": {"limit": 1.2}},
        "Twin": {"base": "Ridge-LOO", "params": {"alpha": 100.1}, "label": r"$\hat K$ <b>"},
        "Yardstick": {"base": "PCLDA", "oracle": True},
    }
    two = {"model": MODEL | {"eta": [2, 8]}}
    scenarios = {
        "flaky": {"model": GAUSSIAN, "methods": ["Ridge-LOO", "GLS-LOO", "Flaky"]},
        "steady": {"model": GAUSSIAN, "methods": ["Ridge-LOO", "Steady"]},
        "clear": two | {"methods": ["GLS-Naive", "PCLDA", "Majority", "Bayes"], "target_mcse": 0.008},
        "close": two | {"methods": ["PCLDA", "Yardstick", "PCLDA-Khat", "GLS-Naive"]},
        "swept": {"model": MODEL | {"eta": [0, 8], "pi1": 0.3}, "methods": ["Majority", "GLS-LOO"]},
        "once": two | {"methods": ["PCLDA", "Twin"], "replicates": 1, "target_mcse": 0.01},
        "paper": two | {"methods": ["PCLDA"], "published": "theirs.csv"},
    }
    return Stored(folder, {"replicates": 20, "methods": methods, "scenarios": scenarios})


def risks(stored, scenario):
    """By cell and replicate, with a column for each method."""
    rows = read_csv(stored.results / scenario / "replicates.csv")
    return rows.pivot(index=["cell", "replicate"], columns="method", values="risk")


def test_a_method_that_mostly_failed_is_never_the_best(stored):
    wide, said = risks(stored, "flaky"), plain(finding(stored.view("flaky")))
    assert wide.mean().idxmin() == "Flaky"
    assert said.startswith("Exact risk: Ridge-LOO did best")
    assert f"Flaky is not ranked: it worked in only {wide['Flaky'].count()} of 20 replicates." in said
    assert said.count("Flaky") == 1
    assert "Flaky" not in [
        plain(row[2]) for _, t in difference_tables(stored.view("flaky")) for row in t.groups[0].rows
    ]


def test_a_method_that_seldom_failed_still_competes(stored):
    assert 10 < risks(stored, "steady")["Steady"].count() < 20
    assert re.match(
        r"Exact risk: Steady did best.* Note that \d fits? failed\.$", plain(finding(stored.view("steady")))
    )


def test_a_confirmed_lead_names_the_methods_and_no_oracle(stored):
    means = risks(stored, "clear").mean()
    assert means.idxmin() == "Bayes"
    assert plain(finding(stored.view("clear"))) == (
        f"Exact risk, on average over the 2 cells: PCLDA did best, with {means['PCLDA']:.3f} against "
        f"{means['GLS-Naive']:.3f} for GLS-Naive. A paired test at 5% over these cells confirms the lead of PCLDA "
        "over GLS-Naive and Majority."
    )


def test_a_lead_that_the_digits_hide_is_given(stored, monkeypatch):
    view, means = stored.view("clear"), risks(stored, "clear").mean()
    monkeypatch.setattr(type(view.unit("risk")), "in_prose", lambda unit, value: f"{value:.0f}")
    lead = means["GLS-Naive"] - means["PCLDA"]
    assert f"with 0 against 0 for GLS-Naive, a lead of only {lead:.2g}." in plain(finding(view))


def test_a_lower_mean_alone_is_no_win(stored):
    wide, said = risks(stored, "close"), plain(finding(stored.view("close")))
    assert not ttest_rel(wide["PCLDA"], wide["PCLDA-Khat"]).pvalue < 0.05
    assert "no method was shown to be the best" in said
    assert re.search(r"cannot tell it from PCLDA(-Khat)? \(0\.\d+\)\.$", said)
    assert not re.search("did best|confirms|Yardstick", said)


def test_the_best_on_average_is_said_to_lose_where_it_does(stored):
    assert "But in 1 of the cells it is behind GLS-LOO." in plain(finding(stored.view("swept")))


def test_one_replicate_supports_no_winner(stored):
    said = plain(finding(stored.view("once")))
    assert "too few values to test" in said
    assert "did best" not in said


def test_the_replicates_needed_follow_from_the_noisiest_method(stored):
    sds = risks(stored, "clear").groupby("cell").std().max(axis=1).sort_values()
    view = stored.view("clear")
    precision = Precision(view, target := sds.mean() / math.sqrt(20))
    assert sorted(found.needed for found in precision.cells) == [math.ceil((sd / target) ** 2) for sd in sds]
    (met,), (short,) = precision.meeting, precision.short
    assert f"is met in 1 of 2 cells ({view.cell_name(met.cell)})" in precision.verdict
    assert f"about {short.needed} for {view.cell_name(short.cell)}" in precision.verdict
    assert short.needed <= int(precision.line.removeprefix("replicates: ")) <= 1.25 * short.needed


def test_a_target_that_is_met_or_out_of_reach_has_no_line_to_paste(stored):
    met, far = Precision(stored.view("clear"), 0.5), Precision(stored.view("clear"), 1e-200)
    assert met.verdict.endswith("is met in 2 of 2 cells.")
    assert "choose a larger target" in far.verdict
    assert met.line == far.line == ""


def test_failures_raise_the_replicates_needed(stored):
    values = risks(stored, "flaky")["Flaky"]
    view = stored.view("flaky")
    view.estimates[0, "Flaky", "risk"] = view.row(0, "Flaky", "risk")._replace(mcse=1 / math.sqrt(values.count()))
    assert Precision(view, 0.1).cells[0].needed == pytest.approx(100 * 20 / values.count(), abs=1)


def test_the_run_and_the_page_both_judge_the_target(stored):
    clear, once = overview(stored, "clear", "once", "close").closing_lines(set(stored.results.glob("*/*")))
    assert re.fullmatch(
        r"clear: The target of 0.008 .* risk .* Under the scenario clear, set:\n +replicates: \d+", clear
    )
    assert "One value gives no Monte Carlo error" in once
    assert once.endswith("replicates: 20")
    assert " ".join(clear.split()[1:]) in page_of(stored, "clear").text


def test_a_users_published_numbers_get_verdicts_with_no_word_of_slides(stored):
    text, risk = page_of(stored, "paper").text, risks(stored, "paper")["PCLDA"].groupby("cell").agg(["mean", "sem"])
    mean, error = risk.loc[risk["mean"].idxmin()]
    assert "1 of 2 published numbers agree" in text
    assert f"0.900 (0.010){mean:.3f} ({error:.3f}){(mean - 0.9) / math.hypot(0.01, error):+.1f}no" in text
    assert "those of theirs.csv" in text
    assert "slides" not in text
    assert str(stored.results.parent) not in text


def test_the_page_opens_with_what_was_found_and_needs_no_network(stored):
    page = page_of(stored, "flaky", "once", waiting=["clear"])
    order = "What was found", "Ridge-LOO did best", "cell is one setting", "Design", "replicates are independent"
    assert is_in_order(page.text, *order, "Scenarios with no current results", "no convergence", "Abacus_9")
    assert "<b>" in page.text
    assert "math" in page.tags
    assert not {"b", "script"} & set(page.tags)
    assert all(link.startswith(("data:", "#")) for link in page.links)


@pytest.mark.parametrize(
    ("label", "text", "tag"),
    [
        (r"$\ell_1$", "ℓ1", "msub"),
        (r"$\frac{a}{2} < \sqrt{b}$", "a2<b", "mfrac"),
        ("$K̂$", "K̂", "mtext"),
        (r"$\text{<b>a&b</b>}$", "<b>a&b</b>", "mtext"),
        (r"$\href{page.html}{y}$", "y", "mi"),
        ("$<b>^$ and $a^$", None, "code"),
    ],
)
def test_mathematics_is_mathml_and_text_in_it_stays_text(label, text, tag):
    page = Page(str(as_html(from_label(label))))
    assert text in (page.text, None)
    assert tag in page.tags
    assert "b" not in page.tags
    assert not page.links
