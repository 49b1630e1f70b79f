"""The report opens with its figures, claims no more than was shown, and says whether the replicates are enough."""

import base64
import math
import re
from urllib.parse import unquote

import pytest
from pages import Report, is_in_order, overview, page_of, words
from scipy.stats import ttest_rel
from stored import Page, Stored
from workspace import MODEL

from pclda.errors import InputError
from pclda.pipeline.fingerprint import PACKAGE, Fingerprints
from pclda.pipeline.study import Study
from pclda.pipeline.trial_run import check_presentation
from pclda.report.page.html_text import as_html
from pclda.report.page.precision import Precision
from pclda.report.text import from_label, plain
from pclda.results.loading import read_csv

FLAKY = """
class Flaky:
    '''Nearly the Bayes rule, when it works.'''
    def __init__(self, limit):
        self.limit = limit
    def fit(self, X, y):
        if X[0, -1] > self.limit:
            raise RuntimeError("no <i>convergence")
        self.coef_, self.intercept_ = 1.0 * (X[0] * 0 + range(20) < 10), -5.0
        return self
    def predict(self, X):
        return (X @ self.coef_ + self.intercept_ > 0).astype(int)
"""
GAUSSIAN = {"use": "gaussian", "n": 30, "p": 20}
BEST = "Which method is best?"
FALSE_CLAIM = {"statement": "All is well.", "criterion": "It is.", "evidence": "It is not.", "holds": False}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "m.py").write_text(FLAKY)
    (folder / "theirs.csv").write_text("eta,method,metric,mean,se\n2,PCLDA,risk,0.26,0.05\n8,PCLDA,risk,0.9,0.01\n")
    methods = {
        "Flaky": {"estimator": "m.py:Flaky", "params": {"limit": -0.6}},
        "Steady": {"estimator": "m.py:Flaky", "params": {"limit": 1.2}},
        "Twin": {"base": "Ridge-LOO", "params": {"alpha": 100.1}, "label": r"$\hat K$ <b>", "description": "<u>x"},
        "Baseline": {"base": "PCLDA", "oracle": True},
        "Tied": {"base": "PCLDA-Khat", "params": {"n_components": "=K + 1"}},
        "Fixed": {"base": "PCLDA", "sweep": {"n_components": [1, MODEL["K"]]}},
    }
    two = {"model": MODEL | {"eta": [2, 8]}}
    marked = ["PCLDA", "PCLDA-split", "GLS-Plugin", "GLS-LOO", "PCLDA-Khat", "Tied", "Fixed"]
    no_gain = MODEL | {"p": [10, 12]}
    scenarios = {
        "flaky": {"model": GAUSSIAN, "methods": ["Ridge-LOO", "GLS-LOO", "Flaky"]},
        "steady": {"model": GAUSSIAN, "methods": ["Ridge-LOO", "Steady"]},
        "clear": two | {"methods": ["GLS-Naive", "PCLDA", "Majority", "Bayes"], "target_mcse": 0.008},
        "close": two | {"methods": ["PCLDA", "Baseline", "PCLDA-Khat", "GLS-Naive"], "metrics": ["auc"]},
        "once": two | {"methods": ["PCLDA", "Twin"], "replicates": 1, "target_mcse": 0.01, "description": "<s>$x"},
        "paper": two | {"methods": ["PCLDA"], "published": "theirs.csv", "joint_table": "both"},
        "claimed": {"model": no_gain, "methods": marked[:2], "replicates": 3, "claims": ["split_gains"]},
        "marked": {"model": MODEL, "methods": marked, "replicates": 2},
    }
    config = {"replicates": 20, "labels": {"eta": r"$\eta$"}, "methods": methods, "scenarios": scenarios}
    return Stored(folder, config)


def values(stored, scenario, metric="risk"):
    """Return a row for each cell and replicate, and a column for each method."""
    rows = read_csv(stored.results / scenario / "replicates.csv")
    return rows.pivot(index=["eta" if "eta" in rows else "cell", "replicate"], columns="method", values=metric)


def numbers(text):
    return [float(number.replace("−", "-")) for number in re.findall(r"−?\d+\.\d+", text)]


# ---- The first screen ----


def test_few_words_come_before_the_first_picture_even_with_every_kind_of_bad_news(stored):
    page = page_of(stored, "flaky", "steady", "paper", "close", waiting=["clear"], claims=[FALSE_CLAIM])
    assert len(words(page.source.partition("<svg")[0]).split()) < 80
    failed = sum(read_csv(stored.results / name / "failures.csv")["count"].sum() for name in ("flaky", "steady"))
    bad = {"1 of 2 published numbers agree", "0 of 1 claims hold", f"{failed} fits failed"}
    assert {text for text, is_bad in page.verdicts.items() if is_bad} == bad
    assert set(list(page.verdicts)[:3]) == bad
    assert "1 scenario not run" in page.verdicts
    cards = re.findall(r"(?s)<a href.*?</a>", page.after('class="gallery"').partition("</div>")[0])
    assert ['class="bad"' in card for card in cards] == [True, True, True, False, False]
    assert sum("#table-both" in card for card in cards) == 1


def test_a_claim_that_fails_marks_its_scenario(stored):
    page = page_of(stored, "claimed", claims=[FALSE_CLAIM | {"holds": True}])
    assert page.verdicts["1 of 2 claims hold"]
    assert "0 of 1 claims hold" in words(page.after('class="gallery"').partition("</div>")[0])
    assert [row[0] for row in page.table('id="claims"')[1:]] == ["no", "yes"]


def test_a_study_with_no_fault_has_no_bad_verdict(stored):
    assert page_of(stored, "clear").verdicts == {"0 fits failed": False}


def test_the_page_is_one_file_with_each_picture_once_and_no_dead_link(stored):
    page = page_of(stored, "flaky", "paper", waiting=["clear"], claims=[FALSE_CLAIM])
    assert page.source.count("data:image/png") == 2
    assert base64.b64encode((stored.figures / "flaky.png").read_bytes()).decode() in page.source
    assert "--inches: 6.0" in page.source  # It has 60 pixels, at 10 to the inch.
    ids = re.findall(r' id="([^"]*)"', page.source)
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in page.links if link.startswith("#")} <= set(ids)
    files = {unquote(link) for link in page.links if not link.startswith(("#", "data:"))} - {"config.resolved.yaml"}
    assert files >= {"../figures/flaky.png", "flaky/summary.csv", "paper/differences.csv"}
    assert all((stored.results / file).is_file() for file in files)
    assert not {"script", "iframe", "object"} & set(page.tags)
    assert not re.search(r"https?:|url\(|@import", page.source)
    assert str(stored.results.parent) not in page.text.partition("Failures A failed fit")[0]


def test_an_edit_of_any_template_makes_the_report_stale(tmp_path):
    folders = [PACKAGE / name for name in ("report", "simulation", "cohort/report")]
    suffixes = {file.suffix for folder in folders for file in folder.rglob("*.*")} - {".pyc"}
    assert suffixes > {".py", ".html"}
    keys = {Fingerprints().of_files(tmp_path).key}
    for suffix in suffixes:
        (tmp_path / f"template{suffix}").write_text("edited")
        keys.add(Fingerprints().of_files(tmp_path).key)
    assert len(keys) == 1 + len(suffixes)


def test_users_text_stays_text(stored):
    page = page_of(stored, "flaky", "once")
    assert all(text in page.text for text in ("<b>", "<u>x", "<s>$x", "no <i>convergence"))
    assert "math" in page.tags
    assert not {"b", "u", "s", "i"} & set(page.tags)


# ---- The comparisons ----


def test_each_cell_has_its_best_method_and_the_gaps_of_a_paired_t_test(stored):
    wide, (header, *rows) = values(stored, "clear"), page_of(stored, "clear").table(BEST)
    assert wide.mean().idxmin() == "Bayes"
    assert header == ["Setting", "Best mean", "Not shown to be worse", "Worse"]
    for eta, (setting, best, level, worse) in zip((2, 8), rows[:2], strict=True):
        own = wide.loc[eta]
        assert (setting, best) == (f"η = {eta}", f"PCLDA told K {own['PCLDA'].mean():.3f}")
        expected = []
        for method in own[["GLS-Naive", "Majority"]].mean().sort_values().index:
            test = ttest_rel(own[method], own["PCLDA"])
            expected += [(own[method] - own["PCLDA"]).mean(), *test.confidence_interval()]
        assert numbers(f"{level} {worse}") == pytest.approx(expected, abs=0.0051)
        assert "Bayes" not in level + worse
    assert rows[2][:2] == ["Mean of 2 cells", f"PCLDA told K {wide['PCLDA'].mean():.3f}"]
    assert numbers(rows[2][3])[-3] == pytest.approx((wide["Majority"] - wide["PCLDA"]).mean(), abs=0.0051)


@pytest.mark.parametrize(("metric", "heading", "sign"), [("risk", BEST, 1), ("auc", "<summary>Area under", -1)])
def test_a_method_is_worse_only_if_the_test_shows_it(stored, metric, heading, sign):
    wide, rows = sign * values(stored, "close", metric), page_of(stored, "close").table(heading)[1:3]
    outcomes = set()
    for eta, (_, best, level, worse) in zip((2, 8), rows, strict=True):
        own, leader = wide.loc[eta].drop(columns="Baseline"), best.split()[0]
        assert own[leader].mean() == pytest.approx(own.mean().min())
        for method in own.columns.drop(leader):
            is_worse = not own[method].equals(own[leader]) and ttest_rel(own[method], own[leader]).pvalue < 0.05
            assert method in (worse if is_worse else level).split()
            outcomes.add(bool(is_worse))
        assert all(number > 0 for number in numbers(worse)[::3])
    assert outcomes == {True, False}


def test_a_method_that_mostly_failed_is_never_the_best(stored):
    wide, (_, row) = values(stored, "flaky"), page_of(stored, "flaky").table(BEST)
    assert wide.mean().idxmin() == "Flaky"
    assert row[1].startswith("Ridge-LOO")
    assert row[4] == f"Flaky ({20 - wide['Flaky'].count()} of 20 failed)"


def test_a_method_that_seldom_failed_still_competes(stored):
    assert 10 < values(stored, "steady")["Steady"].count() < 20
    assert page_of(stored, "steady").table(BEST)[1][1].startswith("Steady")


def test_one_replicate_shows_no_method_to_be_worse(stored):
    for _, _, level, worse in page_of(stored, "once").table(BEST)[1:]:
        assert level.endswith("(no test)")
        assert not worse


def test_a_method_that_is_told_K_or_gets_an_extra_sample_is_marked(stored):
    report = stored.view("marked")
    section = report.section()
    assert [", ".join(section.advantages(method)) for method in report.methods] == [
        *("told K", "told K, extra sample", "extra sample", "", "", "told K", "", "told K")
    ]
    page = page_of(stored, "marked")
    assert "PCLDA-split told K extra sample" in " ".join(page.table(BEST)[1])
    assert "not fair" in page.text
    assert "not fair" not in page_of(stored, "steady").text


def test_a_users_published_numbers_get_verdicts_with_no_word_of_slides(stored):
    page, risks = page_of(stored, "paper"), values(stored, "paper").loc[8]["PCLDA"]
    mean, error = risks.mean(), risks.sem()
    z = (mean - 0.9) / math.hypot(0.01, error)
    row = page.table("Published numbers beside ours")[2]
    assert row[3:7] == ["0.900 (0.010)", f"{mean:.3f} ({error:.3f})", f"{z:+.1f}", "no"]
    assert float(row[7]) == pytest.approx((3.5 + 0.8416) * math.hypot(0.01, error), rel=0.02)
    assert "1 of its 2 published numbers agree" in words(page.after('id="table-both"'))
    assert "those of theirs.csv" in page.text
    assert "slides" not in page.text


# ---- Are there enough replicates? ----


def test_the_replicates_needed_follow_from_the_noisiest_method(stored):
    sds = values(stored, "clear").groupby("eta").std().max(axis=1).sort_values()
    report, target = stored.view("clear"), sds.mean() / math.sqrt(20)
    precision = Precision(report, target)
    assert sorted(found.needed for found in precision.cells) == [math.ceil((sd / target) ** 2) for sd in sds]
    (short,) = precision.short
    assert "is met in 1 of 2 cells" in precision.verdict
    assert f"About {short.needed} replicates are needed for {plain(report.cell_name(short.cell))}" in precision.verdict
    assert short.needed <= int(precision.line.removeprefix("replicates: ")) <= 1.25 * short.needed


def test_a_target_that_is_met_or_out_of_reach_has_no_line_to_paste(stored):
    met, far = Precision(stored.view("clear"), 0.5), Precision(stored.view("clear"), 1e-200)
    assert met.verdict.endswith("is met in 2 of 2 cells.")
    assert "choose a larger target" in far.verdict
    assert met.line == far.line == ""


def test_failures_raise_the_replicates_needed(stored):
    count, report = values(stored, "flaky")["Flaky"].count(), stored.view("flaky")
    report.estimates[0, "Flaky", "risk"] = report.row(0, "Flaky", "risk")._replace(mcse=1 / math.sqrt(count))
    assert Precision(report, 0.1).cells[0].needed == pytest.approx(100 * 20 / count, abs=1)


def test_the_run_ends_with_the_published_numbers_the_claims_and_the_target(stored):
    study = overview(stored, "clear", "once", "paper", claims=[FALSE_CLAIM])
    published, claims, clear, once = study.closing_lines(set(stored.results.glob("*/*")))
    assert published.startswith("1 of 2 published numbers agree with ours.")
    assert claims == "0 of 1 claims hold."
    assert re.fullmatch(r"clear: The target of 0.008 .* risk .* the scenario clear, set:\n +replicates: \d+", clear)
    assert "One value gives no Monte Carlo error" in once
    assert once.endswith("replicates: 20")
    page = page_of(stored, "clear")
    assert is_in_order(page.text, "Are there enough", "The target of 0.008", clear.split("\n")[1].strip())
    assert len(page.table("Are there enough")) == 3


# ---- Mathematics ----


@pytest.mark.parametrize(
    ("label", "text", "tag"),
    [
        (r"$\ell_1$", "ℓ1", "msub"),
        (r"$\frac{a}{2} < \sqrt{b}$", "a2<b", "mfrac"),
        ("$K̂$", "K̂", "mtext"),
        (r"$\text{<b>a&b</b>}$", "<b>a&b</b>", "mtext"),
        (r"$\href{page.html}{y}$", "y", "mi"),
        (r"$\arg\max_k f$", "argmaxkf", "msub"),
        ("$<b>^$ and $a^$", None, "code"),
    ],
)
def test_mathematics_is_mathml_and_text_in_it_stays_text(label, text, tag):
    page = Page(str(as_html(from_label(label))))
    assert text in (page.text, None)
    assert tag in page.tags
    assert "b" not in page.tags
    assert not page.links


@pytest.mark.parametrize(
    ("source", "text", "style"), [(r"\widebar{XY}", "XY", "overline"), (r"\boldsymbol{\beta}", "β", "bold italic")]
)
def test_bars_and_bold_symbols_use_a_style_that_the_page_defines(stored, source, text, style):
    written = Report(str(as_html(from_label(f"${source}$"))))
    assert written.text == text
    assert f'class="{style}"' in written.source
    assert all(f"math .{name} {{" in page_of(stored, "steady").source for name in style.split())


@pytest.mark.parametrize("section", ["methods", "models"])
def test_a_description_that_the_page_would_garble_is_refused_with_its_line(work, section):
    config = {"methods": {"M": {"base": "PAMR"}}, "models": {"M": {"base": "gaussian"}}}
    config[section]["M"]["description"] = r"costs $x + \nosuchthing$"
    path = work.write("study.yaml", config | {"scenarios": {"s": {"model": GAUSSIAN | {"use": "M"}, "methods": ["M"]}}})
    line = next(at for at, text in enumerate(path.read_text().splitlines(), 1) if "nosuchthing" in text)
    with pytest.raises(InputError, match=rf"\b{line}\b.*cannot set \\nosuchthing"):
        check_presentation(Study(path), "s")
