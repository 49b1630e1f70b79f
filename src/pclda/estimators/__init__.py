"""This package offers the classifiers as scikit-learn estimators. They are thin classes over `pclda.linear`."""

from pclda.estimators.adaptive import AdaptiveLDA
from pclda.estimators.normal_scores import NormalScores
from pclda.estimators.rivals import DSDA, NearestShrunkenCentroids, PenalizedLDA
from pclda.estimators.spectral import GLS, PCLDA, RidgeLDA

__all__ = [
    "DSDA",
    "GLS",
    "PCLDA",
    "AdaptiveLDA",
    "NearestShrunkenCentroids",
    "NormalScores",
    "PenalizedLDA",
    "RidgeLDA",
]
