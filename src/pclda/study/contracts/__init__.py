"""These classes say what a model, a method and a metric must provide, and what passes between them.

A `DataSource` draws data from a `Model`, or splits a real data set. Either way it yields a `Trial`, which has training
rows and test rows. A `Method` turns the trial into a `Fit`, the trial applies that to its test rows in an `Evaluation`,
and a `Metric` turns the evaluation into a number.
"""

from pclda.study.contracts.applicability import Crash, Need, NotApplicable
from pclda.study.contracts.data import NO_GROUP, Model, Quantity, Rows
from pclda.study.contracts.fit import Fit, OfRows
from pclda.study.contracts.method import LineStyle, Method, Params, Variant
from pclda.study.contracts.metric import Metric, Predictions
from pclda.study.contracts.trial import DataSource, Evaluation, Trial

__all__ = [
    "NO_GROUP",
    "Crash",
    "DataSource",
    "Evaluation",
    "Fit",
    "LineStyle",
    "Method",
    "Metric",
    "Model",
    "Need",
    "NotApplicable",
    "OfRows",
    "Params",
    "Predictions",
    "Quantity",
    "Rows",
    "Trial",
    "Variant",
]
