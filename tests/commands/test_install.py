"""An installed package works in any folder, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv

import pandas as pd
import pytest
import yaml
from workspace import ROOT, copy_checkout, job_counts

pytestmark = pytest.mark.workflow

TELLS_WHICH_COPY_RUNS = """
import warnings
import pclda
class Which:
    def fit(self, X, y):
        warnings.warn(pclda.__file__)
    def predict(self, X):
        return X[:, 0] > 0
"""


GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]


def commit_everything(folder):
    for command in (["init"], ["add", "."], ["commit", "-m", "test"]):
        subprocess.run(GIT + command, cwd=folder, check=True)


def files_of_the_package(site):
    files = (file for file in (site / "pclda").rglob("*") if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(site / "pclda").as_posix(): file.read_bytes() for file in files}


def test_a_checkout_on_windows_keeps_the_line_endings_of_the_scripts(tmp_path):
    for name in (".gitattributes", "run"):
        shutil.copy(ROOT / name, tmp_path)
    commit_everything(tmp_path)
    subprocess.run([*GIT, "-c", "core.autocrlf=true", "clone", ".", "clone"], cwd=tmp_path, check=True)
    assert (tmp_path / "clone" / "run").read_bytes() == (ROOT / "run").read_bytes()


@pytest.mark.parametrize(("file", "spared"), [("environment.yml", ()), ("workflow/envs/jobs.yaml", "snakemake")])
def test_the_conda_files_have_the_dependencies_of_the_package(file, spared):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    _python, *from_conda, _pip, from_pip = yaml.safe_load((ROOT / file).read_text())["dependencies"]
    listed = {name.replace("matplotlib-base", "matplotlib") for name in [*from_conda, *from_pip["pip"]]}
    assert listed - {"--editable ."} == {name for name in needed if not name.startswith(spared)}


def test_init_and_run(work, tmp_path_factory):
    checkout, environment, from_git = map(tmp_path_factory.mktemp, ["checkout", "environment", "from_git"])
    copy_checkout(checkout)
    commit_everything(checkout)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=checkout, check=True)
    # It borrows the dependencies, so that the test needs no network. A path in a .pth brings no editable package.
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install = [environment / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*install, "--ignore-installed", *checkout.glob("dist/*.whl")], check=True)
    subprocess.run([*install, "--no-compile", "--target", from_git, f"git+{checkout.as_uri()}"], check=True)
    checkout.rename(checkout.with_name("gone"))
    assert files_of_the_package(from_git) == files_of_the_package(packages)
    assert {"bundle/Snakefile", "study/adapters/bridge.R"} <= files_of_the_package(packages).keys()

    work.environment.pop("PYTHONPATH", None)
    pclda = environment / "bin" / "pclda"
    work.command(pclda, "init")
    assert "exists already" in work.pclda("init", fails=True)
    starter = yaml.safe_load((work.folder / "study.yaml").read_text(encoding="utf-8"))
    starter["scenarios"]["my_sweep"]["methods"].append("Which")
    work.write("study.yaml", starter | {"methods": {"Which": {"estimator": "which.py:Which"}}})
    work.write("which.py", TELLS_WHICH_COPY_RUNS)
    assert str(packages / "pclda") in work.command(pclda, "run", "study.yaml", "--config", "replicates=5")
    assert (work.folder / "study" / "figures" / "my_sweep.png").exists()
    work.write("cohort.yaml", {"datasets": {"cohort": {"table": str(ROOT / "config/example.csv"), "label": "group"}}})
    work.command(pclda, "fit", "cohort.yaml", "cohort")
    work.command(pclda, "predict", "rule.json", ROOT / "config" / "example.csv")
    assert len(pd.read_csv(work.folder / "calls.csv")) == 30
    assert job_counts(work.command(pclda, "run", "-n"))["check_theory"] == 1
    work.command(pclda, "run", "results/gls_factors/published.csv")
    assert pd.read_csv(work.folder / "results/gls_factors/published.csv")["agrees"].tolist() == [True] * 12


@pytest.mark.skipif(
    "PCLDA_SLURM_ENV" not in os.environ,
    reason="needs root, Slurm, and PCLDA_SLURM_ENV naming an environment with pclda[slurm]; .ci/run sets them up",
)
def test_slurm_gives_the_same_numbers(work):
    run = [f"{os.environ['PCLDA_SLURM_ENV']}/bin/pclda", "run", ROOT / "config" / "smoke.yaml"]
    no_accounting = ["--slurm-status-command", "squeue", "--slurm-no-account"]
    quick = ["--slurm-init-seconds-before-status-checks", 5, "--seconds-between-status-checks", 2]
    work.command(
        ROOT / "tests" / "support" / "with-slurm", *run, "--slurm", *no_accounting, *quick, "--config", "output=1.10"
    )
    (log,) = work.folder.glob(".snakemake/log/*")
    assert log.read_text().count("has been submitted with SLURM jobid") == 15
    work.command(*run, "--config", "output=local")
    assert work.all_csv("1.10") == work.all_csv("local") != {}
