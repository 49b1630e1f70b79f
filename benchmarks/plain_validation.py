"""What the methods themselves need for the `cohort` benchmark: the same fits in a plain loop, with nothing stored."""

import sys

import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import StandardScaler

from pclda import AdaptiveLDA, NearestShrunkenCentroids

frame = pd.read_csv(sys.argv[1])
y, groups = frame.pop("kind").to_numpy(), frame.pop("patient").to_numpy()
X = frame.to_numpy()
del frame
for replicate in range(2):
    for train, test in StratifiedGroupKFold(5, shuffle=True, random_state=replicate).split(X, y, groups):
        scaler = StandardScaler().fit(X[train])
        for method in (AdaptiveLDA(), NearestShrunkenCentroids()):
            method.fit(scaler.transform(X[train]), y[train], groups=groups[train]).predict(scaler.transform(X[test]))
