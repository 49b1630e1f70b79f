"""A wrong config is refused before any job starts, with the file, the key and the cause."""

import json
import re

import jsonschema
import pytest
import yaml
from workspace import ROOT, study

from pclda.cohort.chains import chain_of
from pclda.commands.check import check
from pclda.config.file import ConfigFile
from pclda.errors import InputError
from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study

GOOD = """\
scenarios:
  s:
    model: {n: 100, p: [300, 1000], K: 5, eta: 8}
    methods: [PCLDA]
"""
REAL = "scenarios:\n  s:\n    datasets: [colon]\n    methods: [PCLDA-Khat]\n"
GAUSSIAN = "scenarios:\n  s:\n    model: {use: gaussian, n: 40, p: 50}\n    methods: [DSDA]\n"
HUNDRED = str(list(range(10, 110)))


def method(entry):
    return f"methods:\n  M: {entry}\n" + GOOD


WRONG = {
    "misspelt key": (GOOD.replace("methods", "metods"), r"line 4: scenarios.s.metods: .*did you mean 'methods'"),
    "key's case": (GOOD.replace("K:", "k:"), r"line 3: scenarios.s.model.k: .*did you mean 'K'"),
    "misspelt method": (GOOD.replace("PCLDA", "GLS-plugn"), r"line 4: .*did you mean 'GLS-Plugin'"),
    "misspelt value": (GOOD + "    sampler: reducd", r"line 5: scenarios.s.sampler: .*did you mean 'reduced'"),
    "duplicate key": (GOOD + "    methods: [Bayes]", r"line 5: scenarios.s.methods: duplicate key.* line 4"),
    "scenario not indented": (GOOD + "t:\n  methods: [PCLDA]", r"line 5: t: .*indent its name like the other names"),
    "scenario too deep": (GOOD + "    t: {methods: [PCLDA]}", r"line 5: scenarios.s.t: .*indent its name"),
    "one space short": (GOOD + " t: {methods: [PCLDA]}", r"line 5: .*check that this line is indented like"),
    "missing key": (GOOD.replace(", eta: 8", ""), r"line 3: scenarios.s.model.eta: this key is required"),
    "K above p": (GOOD.replace("K: 5", "K: 301"), r"model.K: K = 301 exceeds p = 300"),
    "negative": (GOOD.replace("eta: 8", "eta: 8, sigma_A: -1"), r"sigma_A: should be greater than or equal to 0"),
    "not finite": (GOOD.replace("eta: 8", "eta: .nan"), r"model.eta: .*finite"),
    "fraction": (GOOD.replace("n: 100", "n: 10.5"), r"model.n: .*integer"),
    "truth value": (GOOD.replace("K: 5", "K: yes"), r"model.K: expected a number"),
    "empty list": (GOOD.replace("[300, 1000]", "[]"), r"model.p: this is empty"),
    "both scales": (GOOD.replace("eta: 8", "eta: 8, sigma_A: 1, loading_norm: 3"), r"not both"),
    "df": (GOOD.replace("eta: 8", "eta: 8, noise: student_t, noise_df: 2"), r"noise_df: should be greater than 2"),
    "unused df": (GOOD.replace("eta: 8", "eta: 8, noise_df: 3"), r"needs `noise: student_t`"),
    "unused key": (GOOD + "    standardize: all", r"standardize: this key needs `datasets`"),
    "unsafe name": (GOOD.replace("  s:", "  ../s:"), r"line 2: .*no safe file or folder name"),
    "rule's name": (GOOD.replace("  s:", "  all:"), r"scenarios.all: a rule has this name"),
    "axis": (GOOD + "    plot: {x: n}", r"plot.x: 'n' is not swept"),
    "claim": (GOOD + "    claims: [split_gains]", r"needs the methods PCLDA, PCLDA-split"),
    "claim, noise": (GOOD.replace("eta: 8", "eta: 8, noise: student_t") + "    claims: split_gains", "exact risk"),
    "memory, real": ("max_memory_gb: 0.1\n" + REAL, r"needs about 0.5 GB, and max_memory_gb is 0.1"),
    "thousands": (GOOD.replace("1000", "1,500"), r"model.p: is 1,500 one number or two"),
    "no space": (GOOD.replace("n: 100", "n:100"), r"put a space after each colon"),
    "no brackets": (GOOD.replace("[PCLDA]", "PCLDA, Bayes"), r"write a list in brackets"),
    "oracle": (REAL.replace("PCLDA-Khat", "Bayes"), r"Bayes is an oracle method"),
    "true K": (REAL.replace("PCLDA-Khat", "PCLDA"), r"PCLDA uses the true K.*n_components"),
    "data set": (REAL.replace("colon", "colin"), r"did you mean 'colon'"),
    "no file": ("datasets:\n  d: {table: gone.csv, label: y}\n" + REAL, r"datasets.d.table: there is no file"),
    "circle": ("datasets:\n  a: {base: b}\n  b: {base: a}\n" + REAL, r"cannot be based on itself"),
    "parameter": (method("{base: PCLDA, params: {centre: false}}"), r"M.params.centre: .*did you mean 'center'"),
    "its value": (method("{base: GLS-LOO, params: {coding: pm}}"), r"M.params: coding must be"),
    "import": (method("{estimator: sklearn.svm.Nope}"), r"M.estimator: it cannot be built.*Nope"),
    "argument": (method("{estimator: sklearn.svm.SVC, params: {C: -1}}"), r"M.estimator: .*'C' parameter"),
    "formula": (method("{base: PCLDA}").replace("M:", "=1+1:"), r"does not start with ="),
    "reduced, sparse": (GOOD.replace("PCLDA", "DSDA") + "    sampler: reduced", r"not exact here: DSDA"),
    "reduced, noise": (GOOD.replace("eta: 8", "eta: 8, noise: rademacher") + "    sampler: reduced", "gaussian"),
    "reduced, design": (GOOD.replace("eta: 8", "eta: 8, covariance: correlated") + "    sampler: reduced", "identity"),
    "huge p": (GOOD.replace("1000", "1e9"), r"p = 1,000,000,000 needs about [\d,.]+ GB.*`sampler: reduced`"),
    "cells": (
        GOOD.replace("100, p: [300, 1000]", f"{HUNDRED}, p: {HUNDRED}").replace("8}", f"{HUNDRED}}}"),
        "1,000,000 cells",
    ),
    "jobs": ("replicates: 1e6\n" + GOOD.replace("1000]", "5e5]"), r"limit of 50,000 jobs"),
    "syntax": (GOOD.replace("1000]", "1000"), r"line 3: not valid YAML"),
    "tab": (GOOD.replace("    methods", "\tmethods"), r"line 4: .*spaces, not tabs"),
    "endless": ("a: &a [*a]\n", r"contains itself"),
    "unknown model": (
        GOOD.replace("n: 100", "use: gausian, n: 100"),
        r"line 3: .*model.use: .*did you mean 'gaussian'",
    ),
    "model's key": (GAUSSIAN.replace("p: 50", "p: 50, roh: 0.1"), r"line 3: .*model.roh: .*did you mean 'rho'"),
    "model's value": (GAUSSIAN.replace("p: 50", "p: 50, correlation: ar2"), r"line 3: .*correlation must be"),
    "model's size": (GAUSSIAN.replace(", p: 50", ""), r"model.p: this key is required"),
    "named model's key": (
        "models:\n  M: {base: gaussian, params: {sise: 2}}\n" + GAUSSIAN.replace("gaussian", "M"),
        r"line 2: models.M.params.sise: .*did you mean 'size'",
    ),
    "named factor model's key": (
        "models:\n  M: {base: factor, params: {K: 0, eta: 1}}\n" + GAUSSIAN.replace("gaussian", "M"),
        r"line 2: models.M.params.K: should be greater",
    ),
    "second grid": (
        "scenarios:\n  s:\n    methods: DSDA\n    model:\n    - {n: 9, p: 9, K: 1, eta: 1}\n    - {n: 9, p: 9, K: 1}",
        r"line 6: scenarios.s.model.eta: this key is required",
    ),
    "no factors": (GAUSSIAN.replace("DSDA", "PCLDA"), r"PCLDA uses the true K of the factor model"),
    "reduced, model": (GAUSSIAN.replace("DSDA", "GLS-LOO") + "    sampler: reduced", r"no reduced sampler"),
    "reduced, metric": (GOOD + "    sampler: reduced\n    metrics: selected", r"the metric selected needs"),
    "hold-out share": (
        method("{base: GLS-ERM, params: {holdout_size: 0.3}}").replace("[PCLDA]", "[M]"),
        r"here set the scenario's n_holdout",
    ),
    "swept parameter": (method("{base: PAMR, sweep: {treshold: [1, 2]}}"), r"M.sweep.treshold: .*'threshold'"),
    "swept value": (method("{base: PAMR, sweep: {threshold: [1, -2]}}"), r"M.sweep: threshold must be"),
    "swept and fixed": (method("{base: DSDA, params: {alpha: 1}, sweep: {alpha: [1]}}"), r"also under `params`"),
    "long sweep": (method(f"{{base: DSDA, sweep: {{alpha: {HUNDRED}, cv: [2, 3]}}}}"), r"200 variants"),
    "metric": (GOOD + "    metrics: [aucc]", r"line 5: .*did you mean 'auc'"),
    "metric's name": ("metrics:\n  mean: {scorer: f1}\n" + GOOD, r"a column of this name already"),
    "scorer": ("metrics:\n  f: {scorer: f1_marco}\n" + GOOD + "    metrics: f", r"f.scorer: .*did you mean 'f1_macro'"),
    "metric on real data": (REAL + "    plot: {metrics: risk}", r"risk needs the true model"),
    "two splitters": (REAL + "    folds: 5\n    train_share: 0.5", r"give `train_share` or `folds`, not both"),
    "one fold": (REAL + "    folds: 1", r"line 5: scenarios.s.folds: should be 2 or more"),
    "share": (REAL + "    train_share: [0.5, 70]", r"train_share: should lie strictly between 0 and 1"),
    "folds, simulated": (GOOD + "    folds: 5", r"folds: this key needs `datasets`"),
    "own test": (REAL + "    test: colon", r"colon cannot be tested on itself"),
    "test's scaling": (REAL + "    test: lung\n    standardize: all", r"would learn from the test cohort"),
    "empty": ("", r"a config is a set of keys"),
}


@pytest.mark.parametrize(("text", "message"), WRONG.values(), ids=WRONG)
def test_refusals(work, text, message):
    with pytest.raises(InputError, match=rf"^\S*bad\.yaml.*{message}"):
        check(work.write("bad.yaml", text))


def test_the_command_prints_a_refusal_and_no_traceback(work):
    work.write("bad.yaml", WRONG["misspelt key"][0])
    assert work.pclda("check", "bad.yaml", fails=True).startswith("error: bad.yaml, line 4")


@pytest.mark.workflow
@pytest.mark.parametrize("case", ["duplicate key", "import"])
def test_a_run_refuses_before_any_job(work, case):
    text, message = WRONG[case]
    work.write("study.yaml", text.replace("[PCLDA]", "[M]"))
    output = work.snakemake("-s", ROOT / "Snakefile", "-c1", "--configfile", "study.yaml", fails=True)
    assert re.search(message, output)
    assert not work.results.exists()


def test_numbers_mean_what_was_meant(work):
    text = (
        "scenarios:\n  no:\n    model: {n: [100.0, 1e2, 0100], p: 1e9, K: [5, 5.0], eta: 1e-3, covariance: Identity}\n"
    )
    path = work.write("study.yaml", text + "    methods: PCLDA\n    sampler: reduced\n")
    (cell,) = Study(path).scenarios["no"].cells
    assert [cell.columns[key] for key in ("n", "p", "K", "eta", "covariance")] == [100, 10**9, 5, 0.001, "identity"]
    assert re.search(r"1 cell in 1 job of replicates, .* \d+ MB", work.pclda("check", "study.yaml"))


def test_names_that_look_like_numbers_stay_as_typed(work):
    own = "output: 2026_12_25\nmethods:\n  1.10: {base: PCLDA, params: {n_components: 1_0}}\n"
    own += "  N: {base: PCLDA, params: {n_components: None}}\nscenarios:\n"
    scenarios = (
        f"  {name}: {{model: {{n: 30, p: 40, K: 2, eta: 8}}, methods: [1.10]}}\n" for name in ("1_1", "11", "01")
    )
    settings = Study(work.write("study.yaml", own + "".join(scenarios)))
    assert (str(settings.output), list(settings.scenarios)) == ("2026_12_25", ["1_1", "11", "01"])
    assert settings.parts.methods["1.10"][0].params["n_components"] == 10
    assert settings.parts.methods["N"][0].params["n_components"] is None


def test_a_name_that_became_built_in_stays_the_users(work):
    config = study(["Majority"], own={"Majority": {"base": "PCLDA"}})
    config["datasets"] = {"breast": {"table": str(ROOT / "config" / "example.csv"), "label": "group"}}
    config["datasets"]["scores"] = {"base": "breast", "transform": "normal_scores"}
    parts = work.settings(config).parts
    assert "n_components" in parts.methods["Majority"][0].params
    assert chain_of("scores", parts)[0].table.endswith("example.csv")


def test_check_finds_what_only_reading_and_splitting_can(work):
    table = {"table": str(ROOT / "config" / "example.csv"), "label": "group"}
    config = {"datasets": {"a": table}, "scenarios": {"s": {"datasets": "a", "methods": "PAMR", "folds": 31}}}
    with pytest.raises(InputError, match="31 folds are too many for 30 samples"):
        check(work.write("study.yaml", config))
    config["datasets"]["logs"] = {"base": "a", "transform": "log2"}
    config["scenarios"]["s"]["folds"] = 5
    with pytest.raises(InputError, match=r"data set logs: .*log2 of -1.66 is undefined"):
        check(work.write("study.yaml", config))


def test_loading_norm_names_the_same_cell_as_sigma_A(work):
    config = study(model={"p": 100, "sigma_A": 0.3})
    model = {"n": 30, "p": 100, "K": 2, "eta": 8, "loading_norm": 3}
    config["scenarios"]["t"] = {"model": model, "methods": ["PCLDA"]}
    assert len(Plan(Study(work.write("study.yaml", config))).resources) == 1


def test_the_schema_is_current_documented_and_accepts_our_configs(work):
    schema = json.loads(work.pclda("schema"))
    assert json.loads((ROOT / "config" / "schema.json").read_text()) == schema, "pclda schema > config/schema.json"
    manual = (ROOT / "config" / "README.md").read_text()
    manual += "".join(
        next(ROOT.glob(f"docs/**/{page}.md")).read_text() for page in ("figures", "tables", "input-files")
    )
    keys = {key for section in [schema, *schema["$defs"].values()] for key in section["properties"]}
    assert [key for key in keys if f"`{key}`" not in manual] == []
    for path in (ROOT / "config").glob("*.yaml"):
        jsonschema.validate(ConfigFile(path).data, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(WRONG["misspelt key"][0]), schema)
