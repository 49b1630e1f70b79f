"""The manual's examples run, its links lead somewhere, and its numbers are those of the committed results."""

import inspect
import io
import re
import shlex
import subprocess

import pandas as pd
import pytest
from workspace import ROOT, needs_r

import pclda
from pclda.cohort.entry import DatasetEntry

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "config" / "README.md",
    *sorted(ROOT.glob("docs/*/*.md")),
    *ROOT.glob("examples/*/*.md"),
]


HOW_TOS = ["add-a-scenario", "add-a-method", "add-a-model", "add-a-metric", "use-your-own-table"]


def run_the_added_scenario(work, text):
    """Run the scenario, if any, that a page puts at the end of config/config.yaml."""
    added = re.search(r"^```yaml\n(  \w.*?)```.*?^\./run snakemake --cores 8 (\w+)", text, re.MULTILINE | re.DOTALL)
    if added:
        work.write("config.yaml", (ROOT / "config" / "config.yaml").read_text(encoding="utf-8") + added[1])
        work.pclda("run", "config.yaml", added[2], "--config", "replicates=4")


@pytest.mark.workflow
def test_the_readmes_scenario_makes_its_files(work):
    run_the_added_scenario(work, (ROOT / "README.md").read_text(encoding="utf-8"))
    assert (work.folder / "figures/proportional.pdf").exists()
    assert (work.folder / "results/proportional/table.tex").exists()


@pytest.mark.workflow
@pytest.mark.parametrize("page", [*HOW_TOS, pytest.param("add-an-r-method", marks=needs_r)])
def test_how_to(work, page):
    text = next(ROOT.glob(f"docs/*/{page}.md")).read_text(encoding="utf-8")
    for name, content in re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)```", text, re.MULTILINE | re.DOTALL):
        work.write(name, content)
    run_the_added_scenario(work, text)
    for script in re.findall(r"^\./run python (.*)", text, re.MULTILINE):
        work.command("python", script)
    for command in re.findall(r"^\./run pclda (.*)", text, re.MULTILINE):
        fewer = ["--config", "replicates=4"] if command.startswith("run") else []
        assert "warning" not in work.pclda(*shlex.split(command), *fewer)
    promised = re.findall(r"`((?:\w+/)?(?:results|figures)/[^`<*]+\.\w+|\w+\.npz|rule\.json|calls\.csv)`", text)
    assert promised
    assert [name for name in promised if not (work.folder / name).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def committed(name):
    """From git, since a user's own run may have rewritten the working copy."""
    return pd.read_csv(io.BytesIO(subprocess.check_output(["git", "show", f":results/{name}.csv"], cwd=ROOT)))


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_readme_quotes_the_results():
    def mean(scenario, rows):
        return f"{committed(f'{scenario}/summary').query(rows)['mean'].item():.3f}"

    published = committed("published")
    claims = committed("claims")
    assert published["agrees"].all()
    assert claims["holds"].all()
    loo, plugin = (
        mean("leave_one_out", f"p == 1000 and metric == 'excess_risk' and method == '{method}'")
        for method in ("GLS-LOO", "GLS-Plugin")
    )
    rare, common, centred_rare, centred_common = (
        mean("class_balance", f"pi1 == {pi1} and metric == 'risk' and method == '{method}'")
        for method in ("GLS-Plugin", "GLS-Plugin-centred")
        for pi1 in (0.1, 0.9)
    )
    plain, split, left_out, khat, edge = (
        mean("without_second_sample", f"p == 4000 and pi1 == 0.3 and metric == 'risk' and method == 'PCLDA{variant}'")
        for variant in ("", "-split", "-LOO", "-Khat", "-edge")
    )
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    for phrase in [
        f"All {len(published)} numbers",
        f"the largest |z| is {published['z'].abs().max():.1f}",
        f"All {len(claims)} checked statements",
        f"{plain} for PCLDA, {split} for PCLDA-split and {left_out} for [PCLDA-LOO]",
        f"has {khat}, where our edge rank has {edge}",
        f"is {loo} against {plugin}",
        f"is {rare} when class 1 has a tenth of the samples, and {common} with",
        f"With centring it is {centred_rare} and {centred_common}",
    ]:
        assert phrase in readme


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_page_on_adaptive_lda_quotes_the_results():
    page = " ".join((ROOT / "docs" / "study" / "adaptive-lda.md").read_text(encoding="utf-8").split())
    risks = committed("regimes/summary").query("metric == 'risk'").pivot(index="model", columns="method", values="mean")
    assert f"at worst {100 * (risks['Adaptive-LDA'] - risks.min(axis=1)).max():.1f} points" in page
    errors = committed("ten_data_sets/summary").query("metric == 'test_error'")
    for is_ranked, name in enumerate(["as distributed", "as normal scores"]):
        rows = errors[errors["dataset"].str.endswith("scores") == is_ranked]
        means = 100 * rows.groupby("method", sort=False)["mean"].mean()
        assert f"| {name} | {' | '.join(f'{mean:.1f}' for mean in means)} |" in page


PUBLIC = [getattr(pclda, name) for name in pclda.__all__] + [getattr(pclda.theory, n) for n in pclda.theory.__all__]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_a_public_name_documents_each_parameter_and_has_an_example(public):
    text = inspect.getdoc(public)
    documented = {
        name for names in re.findall(r"^([\w, *]+?)(?: :|$)", text, re.MULTILINE) for name in re.split(r"\W+", names)
    }
    parameters = inspect.signature(public).parameters.values()
    assert {each.name for each in parameters if each.kind != each.VAR_KEYWORD} <= documented
    if public is pclda.read_table:
        assert set(DatasetEntry.model_fields) - {"base"} <= documented
    assert "Examples\n--------\n" in text
    assert inspect.isclass(public) or "Returns\n-------\n" in text


def test_the_theory_needs_no_import_of_its_own_and_the_versions_agree(work):
    assert work.command("python", "-c", "import pclda; print(pclda.theory.bayes_risk(0))") == "0.5\n"
    assert f'version = "{pclda.__version__}"' in (ROOT / "pyproject.toml").read_text()
    assert f"\nversion: {pclda.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
