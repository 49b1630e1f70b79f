"""The slides' published numbers beside ours."""

from pathlib import Path

import numpy as np
import pandas as pd

from pclda.summary.loading import read_csv
from pclda.summary.results import Results

PUBLISHED_REPLICATES = 100
#: Wide enough that some 50 comparisons of equal means all pass, 98 times in 100.
AGREEMENT_LIMIT = 3.5


def compare(results: Results, table: str) -> pd.DataFrame:
    """The scenario's rows whose cell, method and metric the table has, with z and `agrees`."""
    theirs = read_csv(Path(__file__).with_name("published_tables") / f"{table}.csv")
    keys = list(theirs.columns.drop(["block", "published", "published_sd"]))
    if not set(keys) <= set(results.summary.columns):
        return pd.DataFrame()
    both = results.summary.merge(theirs, on=keys)
    # The closing table has one cell twice, from separate runs: take it from the block that the scenario follows.
    fit = both.groupby("block")["block"].transform("size")
    both = both.loc[fit.sort_values(ascending=False, kind="stable").index].drop_duplicates(keys).sort_index()
    z = (both["mean"] - both["published"]) / np.sqrt(
        both["published_sd"] ** 2 / PUBLISHED_REPLICATES + both["mcse"] ** 2
    )
    columns = {"published": both["published"], "published_sd": both["published_sd"], "ours": both["mean"]}
    columns |= {"ours_sd": both["sd"], "mcse": both["mcse"], "replicates": both["replicates"], "z": z}
    comparison = both[["cell", *keys]].assign(**columns, agrees=z.abs() <= AGREEMENT_LIMIT)
    comparison.insert(0, "scenario", results.name)
    return comparison


def combine(comparisons: list[pd.DataFrame]) -> pd.DataFrame:
    """One table for simulated and real rows: what names the cell first, then the numbers."""
    combined = pd.concat(comparisons, ignore_index=True).drop(columns="cell")
    numbers = list(comparisons[0].columns[list(comparisons[0].columns).index("method") :])
    combined = combined[[*combined.columns.drop(numbers), *numbers]]
    return combined.astype({key: "Int64" for key in ("n", "p", "K") if key in combined})
