"""Methods written in R."""

import os
import shutil
import subprocess

import pytest
from adapted import noise, run, variant
from workspace import ROOT, needs_r, study

from pclda.cohort.splits.random_split import RandomSplit
from pclda.errors import InputError
from pclda.study.adapters.parameters import refuse_numbers_as_text
from pclda.study.adapters.r import as_r
from pclda.study.contracts import Crash

R_RIDGE = """
cat("whatever it prints is harmless\\n")
fit <- function(X, y, penalty, weights = NULL, note = NULL) {
  stopifnot(identical(weights, c(0.1, 2)), identical(note, list(text = 'a "quoted" \\\\ word', on = TRUE)))
  centred <- scale(X, scale = FALSE)
  coef <- solve(crossprod(centred) + diag(penalty, ncol(X)), crossprod(centred, y))
  c(mean(y) - 0.5 - sum(colMeans(X) * coef), coef)
}
predict_scores <- function(model, X) cbind(1, X) %*% model
predict_labels <- function(model, X) factor(as.integer(predict_scores(model, X) > 0))
linear_rule <- function(model) model
"""
PYTHON_RIDGE = """
import numpy as np
class Ridge:
    def fit(self, X, y):
        centred = X - X.mean(axis=0)
        self.coef_ = np.linalg.solve(centred.T @ centred + 10 / 3 * np.eye(X.shape[1]), centred.T @ y)
        self.intercept_ = y.mean() - 0.5 - X.mean(axis=0) @ self.coef_
    def predict(self, X):
        return X @ self.coef_ + self.intercept_ > 0
"""
COIN = """
fit <- function(X, y) {
  warning(paste("process", Sys.getpid()))
  if (y[1] == 1) stop("the first label is one")
  runif(1)
}
predict_labels <- function(model, X) runif(nrow(X)) < model
"""


@needs_r
def test_an_r_method_and_its_python_twin_agree(work):
    work.write("ridge.R", R_RIDGE)
    work.write("ridge.py", PYTHON_RIDGE)
    params = {"penalty": 10 / 3, "weights": [0.1, 2], "note": {"text": 'a "quoted" \\ word', "on": True}}
    methods = {"R": {"r": "ridge.R", "params": params}, "Python": {"estimator": "ridge.py:Ridge"}}
    config = study(methods, own=methods, metrics="auc")
    config["datasets"] = {"d": {"table": str(ROOT / "config" / "example.csv"), "label": "group"}}
    config["scenarios"]["folds"] = {"datasets": "d", "methods": list(methods), "folds": 3, "metrics": "auc"}
    work.compute(config)
    for scenario, metrics in {"s": ["risk", "test_error", "auc"], "folds": ["test_error", "auc"]}.items():
        wide = work.csv("replicates", scenario).pivot(index="replicate", columns="method")
        for metric in metrics:
            assert wide[metric, "R"].tolist() == pytest.approx(wide[metric, "Python"].tolist(), abs=1e-12)


@needs_r
def test_one_process_serves_a_job_with_seeded_draws_and_recorded_errors(work):
    work.write("coin.R", COIN)
    work.compute(study(["Coin"], own={"Coin": {"r": "coin.R"}}, replicates=12))
    fits = work.csv("replicates")
    assert set(fits["failure"].dropna()) == {"RError: the first label is one"}
    assert len(work.csv("warnings")) == 1
    last = fits[fits["failure"].isna()].iloc[-1]
    assert fits["test_error"].nunique() > 1
    assert f"test_error = {last['test_error']}," in work.pclda(
        "replay", "study.yaml", "s", "--replicate", last["replicate"]
    )


@needs_r
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("fit <- function(X, y) {", "unexpected end of input"),
        ("fit <- function(X, y) 1", "must define the function predict_labels"),
        ("library(notinstalled)", "no package called .notinstalled"),
        ("fit <- function(X, y) quit(status = 3)\npredict_labels <- fit", "B, replicate 1: R crashed .*exit code 3"),
    ],
)
def test_a_broken_file_is_explained(work, code, message):
    work.write("broken.R", code)
    with pytest.raises(InputError, match=message):
        work.compute(study(["B"], own={"B": {"r": "broken.R"}}))


@needs_r
@pytest.mark.workflow
def test_an_edit_or_a_new_package_version_recomputes_that_method_alone(work):
    def install(version):
        work.write("vote/DESCRIPTION", f"Package: vote\nVersion: {version}\n")
        work.write("vote/NAMESPACE", "")
        subprocess.run(["R", "CMD", "INSTALL", "-l", library, work.folder / "vote"], check=True, capture_output=True)

    (library := work.folder / "library").mkdir()
    work.environment["R_LIBS"] = str(library)
    install("1.0")
    code = 'source("helper.R")\nfit <- function(X, y) loadNamespace("vote")\n'
    work.write("r/mine.R", code)
    work.write("r/helper.R", "predict_labels <- function(model, X) X[, 1] > 0\n")
    work.summarize(study(["Mine", "PCLDA"], own={"Mine": {"r": "r/mine.R"}}))
    assert "run_block" not in work.pending()
    for change in (
        lambda: work.write("r/mine.R", code + "# edited\n"),
        lambda: work.write("r/helper.R", "predict_labels <- function(model, X) X[, 1] < 0\n"),
        lambda: install("1.1"),
    ):
        change()
        assert work.recomputed() == ["s, Mine: replicates 1–3"]
    work.write(
        "bin/Rscript", f'#!/bin/sh\n[ "$1" = --version ] && echo 9.9 || exec {shutil.which("Rscript")} "$@"\n'
    ).chmod(0o755)
    work.environment["PATH"] = f"{work.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    assert work.pending()["run_block"] == 1


def test_without_r_the_study_is_refused_with_how_to_install_it(work):
    work.write("coin.R", COIN)
    work.write("study.yaml", study(["Coin"], own={"Coin": {"r": "coin.R"}}))
    work.environment["PATH"] = str(work.folder)
    assert "methods.Coin.r: R methods need Rscript on the PATH. Install R" in work.pclda(
        "check", "study.yaml", fails=True
    )


def test_a_parameter_stays_text_in_r():
    assert as_r({'"); quit("': ["a`b", None]}) == 'list("\\"); quit(\\"" = list("a`b", NULL))'


@needs_r
@pytest.mark.parametrize(
    ("language", "greed"),
    [("en", "numeric(2^50)"), ("ja", "numeric(2^50)"), ("de", "{ mem.maxVSize(100); numeric(2^25) }")],
)
def test_a_lack_of_memory_is_no_result_in_any_language(work, monkeypatch, language, greed):
    # The variable is set from outside and from within. R heeds it only outside the locale C.
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("LANGUAGE", language)
    switch = f'Sys.setenv(LANGUAGE = "{language}"); invisible(bindtextdomain(NULL))\n'
    work.write("greedy.R", f"{switch}fit <- function(X, y) {greed}\npredict_labels <- fit")
    with pytest.raises(MemoryError):
        run(work, [variant(work, "greedy.R")], noise(), RandomSplit())


@needs_r
def test_a_killed_worker_is_no_result(work):
    kill = "function(i) tools::pskill(Sys.getpid(), tools::SIGKILL)"
    work.write("w.R", f"fit <- function(X, y) parallel::mclapply(1:2, {kill}, mc.cores = 2)\npredict_labels <- fit")
    with pytest.raises(MemoryError, match="did not deliver"):
        run(work, [variant(work, "w.R")], noise(), RandomSplit())


@needs_r
def test_an_error_that_only_sounds_like_it_is_a_failed_fit(work):
    work.write("folds.R", 'fit <- function(X, y) stop("cannot allocate 9 rows to 10 folds")\npredict_labels <- fit')
    (outcome,) = run(work, [variant(work, "folds.R")], noise(), RandomSplit())
    assert outcome.failure == "RError: cannot allocate 9 rows to 10 folds"


@needs_r
@pytest.mark.parametrize("function", ["fit", "predict_scores"])
def test_a_killed_r_is_a_crash_that_names_its_replicate(work, function):
    code = "fit <- function(X, y) 1\npredict_labels <- predict_scores <- function(model, X) X[, 3] > 0\n"
    work.write("dies.R", f"{code}{function} <- function(...) tools::pskill(Sys.getpid(), tools::SIGKILL)")
    with pytest.raises(Crash, match=r"M, replicate 7: R crashed while running .*dies.R \(signal 9"):
        run(work, [variant(work, "dies.R")], noise(), RandomSplit(), replicate=7)


@needs_r
def test_a_number_written_as_text_is_refused_unless_the_default_is_text(work):
    work.write("cut.R", 'fit <- function(X, y, cut = -1, note = c("a", "b"), ...) 1\npredict_labels <- fit')
    methods = {"Cut": {"r": "cut.R", "sweep": {"cut": [0.5, "1/2"]}}}
    with pytest.raises(InputError, match=r"line \d+: methods.Cut.r: `cut` is the text '1/2', and not a number"):
        work.compute(study(methods, own=methods))
    with pytest.raises(InputError, match=r"`cut` is the text 'log\(p\)/n'"):
        variant(work, "cut.R", check=True, cut="log(p)/n")
    assert variant(work, "cut.R", check=True, cut="lambda.min", note="1/2", formula="y ~ x")


@pytest.mark.parametrize(
    "text", ["1/2", "-Inf", "NA", "2^-3", "0,5", "5%", "1:10", "c(1, 2)", "sqrt(2)", "5L", "−1", "7"]
)
def test_what_counts_as_a_number_written_as_text(text):
    with pytest.raises(InputError, match="not a number"):
        refuse_numbers_as_text({"a": [1, {"b": text}]}, {}, compares_text=True)
    words = ["log2", "l1", "1se", "lambda.1se", "info", "pi1", "class", "", "-", "data/1.csv", "1" * 99 + "x"]
    refuse_numbers_as_text({"a": words}, {}, compares_text=True)
