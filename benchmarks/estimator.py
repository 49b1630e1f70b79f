"""The two measurements of `PCLDA.fit` that run.py makes, each in a process of its own."""

import sys
import timeit

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

from pclda import PCLDA, FactorModel

if sys.argv[1] == "lung":
    from pclda.data.public import read_public
    from pclda.engine.split import standardize

    data = read_public("lung")
    X, y = standardize(np.ascontiguousarray(data.X))[0], np.array(data.labels)
    rank = PCLDA().fit(X, y).n_components_  # ours is timed choosing it; scikit-learn is told
    reference = make_pipeline(PCA(rank, svd_solver="full"), LinearDiscriminantAnalysis(solver="lsqr"))
    for classifier in (PCLDA(), reference):
        print(min(timeit.repeat(lambda: classifier.fit(X, y), number=1, repeat=7)))  # noqa: B023
else:
    X, y, _ = FactorModel(500_000, 5, 8, random_state=0).sample(200)
    PCLDA().fit(X, y)
    print(X.nbytes)
