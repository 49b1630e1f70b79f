"""Made-up cohorts."""

import numpy as np
import pandas as pd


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
