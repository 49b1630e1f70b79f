"""A new built-in model, method, metric or splitter is one new file and one registry line."""

import subprocess

import pytest
from workspace import BIN, copy_checkout

pytestmark = pytest.mark.workflow

PARTS = {
    "study/sampling": (
        """
        class Line:
            def __init__(self, gap=1.0, random_state=None):
                self.gap = gap
            def sample(self, n, rng):
                y = rng.integers(2, size=n)
                return rng.uniform(size=(n, 2)) + self.gap * y[:, None], y
        """,
        'MODELS["line"] = ModelFamily(Reference("pclda.study.sampling.new:Line"))',
    ),
    "study/methods": (
        """
        import numpy as np
        from pclda.study.contracts import Fit
        def cut(trial, name, /, at):
            return Fit(lambda X: (X[:, 0] > at).astype(int), len(trial.training_rows().y))
        """,
        'from pclda.study.methods.new import cut; METHODS["Cut"] = Method(cut, {"at": 1})',
    ),
    "study/metrics": (
        "def tested(predictions): return len(predictions.y)",
        'from pclda.study.metrics.new import tested; METRICS["tested"] = Metric("Rows tested", of_predictions=tested)',
    ),
    "cohort/splits": (
        '''
        from dataclasses import dataclass
        import numpy as np
        from pclda.cohort.splits.splitter import Splitter
        @dataclass(frozen=True)
        class Last(Splitter):
            """Test on this many rows at the end."""
            last: int
            def split(self, cohort, rng):
                return [tuple(np.split(np.arange(len(cohort.rows.y)), [-self.last]))]
            def describe(self):
                return f"the last {self.last} rows"
        ''',
        'from pclda.cohort.splits.new import Last; SPLITTERS["last"] = Last',
    ),
}


def test_four_new_parts_need_no_other_edit(work):
    copy_checkout(work.folder)
    for folder, (code, line) in PARTS.items():
        work.write(f"src/pclda/{folder}/new.py", code)
        with (work.folder / "src" / "pclda" / folder / "registry.py").open("a") as registry:
            registry.write(line)
    shared = {"methods": ["Cut", "Ridge-LOO"], "metrics": "tested"}
    scenarios = {
        "s": {"model": {"use": "line", "n": 20, "gap": [1, 2]}, "n_test": 9, **shared},
        "real": {"datasets": "d", "last": 7, **shared},
    }
    datasets = {"d": {"table": "config/example.csv", "label": "group"}}
    work.write("study.yaml", {"replicates": 2, "datasets": datasets, "scenarios": scenarios})
    work.command("snakemake", "-c2", "--configfile", "study.yaml")
    fits = work.csv("replicates").query("method == 'Cut'")
    assert fits[["gap", "test_error", "tested"]].to_numpy().tolist() == [[1, 0, 9]] * 2 + [[2, 0, 9]] * 2
    assert work.means("real")["tested"].tolist() == [7, 7]
    page = (work.results / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("the last 7 rows", "Rows tested", "gap = 2"))


@pytest.mark.skipif(not (BIN / "lint-imports").exists(), reason="needs import-linter, of the extra `dev`")
@pytest.mark.parametrize(
    ("module", "imported"), [("study/seeds", "commands.init"), ("study/contracts/fit", "study.contracts.trial")]
)
def test_the_import_check_catches_an_import_upwards_or_in_a_circle(work, module, imported):
    copy_checkout(work.folder)
    with (work.folder / "src" / "pclda" / f"{module}.py").open("a") as file:
        file.write(f"import pclda.{imported}\n")
    environment = work.environment | {"PYTHONPATH": str(work.folder / "src")}
    done = subprocess.run([BIN / "lint-imports"], cwd=work.folder, env=environment, capture_output=True, check=False)
    assert b"BROKEN" in done.stdout
