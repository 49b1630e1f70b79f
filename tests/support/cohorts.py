"""Made-up cohorts."""

import numpy as np
import pandas as pd

from pclda.cohort.chains import chain_of
from pclda.cohort.datasets.for_study import read_for_study
from pclda.config.file import ConfigFile
from pclda.config.schema import Definitions
from pclda.study.parts import Parts


def cohort(patients=30, each=1, genes=40, signal=0.8, seed=0, classes=("ill", "well")):
    """Samples in rows. A patient's samples share most of their values, whatever the class."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), each)
    y = patient % len(classes)
    X = 8 + rng.normal(size=(patients, genes))[patient] + 0.3 * rng.normal(size=(len(y), genes))
    X += signal * (np.arange(genes) % len(classes) == y[:, None]) * (np.arange(genes) < 10)
    names = {"sample": [f"s{seed}x{i}" for i in range(len(y))], "kind": np.array(list(classes))[y]}
    names["patient"] = [f"p{seed}x{number}" for number in patient]
    return pd.DataFrame(names).join(pd.DataFrame(X.round(4), columns=[f"g{j}" for j in range(genes)]))


def entry(work, name, frame, **keys):
    frame.to_csv(work.folder / f"{name}.csv", index=False)
    return {name: {"table": f"{name}.csv", "label": "kind", **keys}}


def genes(frame):
    return frame.filter(regex=r"^g\d")


def with_values(frame, X):
    """The same samples, with these values as their genes."""
    X = np.asarray(X)
    values = pd.DataFrame(X, frame.index, [f"g{j}" for j in range(X.shape[1])])
    return frame.drop(columns=genes(frame).columns).join(values)


def count_table(**keys):
    frame = cohort(**keys)
    levels = np.linspace(-6, 2, genes(frame).shape[1])
    return with_values(frame, (2 ** (genes(frame) + levels)).round().astype(int))


def read_entries(work, datasets, name="a", test=None):
    """The cohort and the description that a study with these `datasets` would have."""
    document = ConfigFile(work.write("entries.yaml", {"datasets": datasets}))
    parts = Parts(Definitions.model_validate(document.data), document)
    return read_for_study(name, chain_of(name, parts), test, test and chain_of(test, parts))
