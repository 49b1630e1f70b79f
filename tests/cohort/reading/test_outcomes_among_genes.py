"""An outcome is doubted under whatever heading, and real genes that look like words are not."""

import numpy as np
import pandas as pd
import pytest

from pclda import read_table
from pclda.cohort.reading.doubts import Unsettled

RNG = np.random.default_rng(0)
OUTCOME = np.arange(20) % 2
SYMBOLS = "TP53 BRCA1 EGFR MYC KRAS PTEN ESR1 GATA3 FOXA1 CDH1 AKT1 VIM".split()  # noqa: SIM905
REAL_GENES = """
    OS9 Os9 EFS Efs DSS1 REP1 REP2 RIN1 RIN2 CLOCK SET MAX REST IMPACT CAT KIT MET T AGER AGE1 AGE2 STAG2 RAGE WAS
    arm up mrn Rep w per tim hh Sxl dsx age-1 pfs-2 rep-1 daf-2 YAL001C PFS2 1007_s_at ILMN_1343291
    cg00000029 hsa-miR-21-5p
""".split()  # noqa: SIM905


def panel(genes=SYMBOLS, values=None):
    values = RNG.normal(8, 1, (20, len(genes))).round(3) if values is None else values
    return pd.DataFrame(values, pd.Index([f"s{i}" for i in range(20)], name="sample"), genes)


def read(folder, frame, **keys):
    frame.assign(kind=np.where(OUTCOME, "ill", "well")).to_csv(folder / "t.csv")
    return read_table(folder / "t.csv", label="kind", **keys)


@pytest.mark.parametrize("heading", ["pCR", "Rezidiv", "Y", "HER2", "y_true"])
@pytest.mark.parametrize("at", [0, 1, len(SYMBOLS)])
def test_codes_beside_fractions(tmp_path, heading, at):
    frame = panel()
    frame.insert(at, heading, np.where(np.arange(20) == 3, np.nan, OUTCOME))
    with pytest.raises(Unsettled, match="like a coded trait") as refused:
        read(tmp_path, frame)
    assert refused.value.cure == {"ignore": [heading]}
    assert read(tmp_path, frame, **refused.value.cure).X.columns.tolist() == SYMBOLS
    assert heading in read(tmp_path, frame, keep=[heading], missing="impute").X.columns.tolist()


@pytest.mark.parametrize("kind", ["genotypes", "counts", "logarithms"])
def test_genes_with_few_values(tmp_path, kind):
    counts = RNG.poisson(np.tile([0.2, 50, 9], 4), (20, 12))
    values = {"genotypes": RNG.integers(3, size=(20, 12)), "counts": counts, "logarithms": np.log2(counts + 1)}[kind]
    assert read(tmp_path, panel(values=values)).X.columns.tolist() == SYMBOLS


@pytest.mark.parametrize("heading", ["OS5", "pfs12", "death30", "batch2", "prognosis", "IC50", "is_malignant"])
def test_headings_of_outcomes(tmp_path, heading):
    with pytest.raises(Unsettled, match="named like a clinical trait") as refused:
        read(tmp_path, panel([*SYMBOLS, heading]))
    assert refused.value.cure == {"ignore": [heading]}


def test_real_genes(tmp_path):
    frame = panel(REAL_GENES)
    assert read(tmp_path, frame).X.columns.tolist() == REAL_GENES
    frame.T.rename_axis("gene").to_csv(tmp_path / "tall.csv")
    assert read_table(tmp_path / "tall.csv").X.columns.tolist() == REAL_GENES
