"""This module lists the built-in methods, each with its line style and its description.

The colours are from the palettes of Okabe and Ito and of Paul Tol. The baselines are black and grey.
"""

from dataclasses import replace

from pclda.linear.arguments import PENALIZED_WORDS, TRUTH
from pclda.linear.centroids import fit_centroids
from pclda.linear.dsda import fit_dsda
from pclda.linear.elastic_net import fit_elastic_net
from pclda.linear.penalized import fit_penalized
from pclda.study.contracts import LineStyle, Method
from pclda.study.methods import baselines
from pclda.study.methods.adaptive import adaptive
from pclda.study.methods.requirements import needs_factors, needs_model
from pclda.study.methods.sparse import sparse
from pclda.study.methods.spectral import gls, pclda, pclda_split, ridge

_PCLDA = "linear discriminant analysis on the leading principal components"
_GLS = "least squares of minimum norm"
_LOO = "the plug-in intercept from leave-one-out scores"
_RESCALED = "with its scale and its intercept from leave-one-out scores"
_PENALIZED = "the lasso-penalized Fisher discriminant, with the penalty chosen by 6-fold cross-validation"


def _described(method: Method, style: LineStyle, description: str) -> Method:
    """Complete a method. Its description is for the default parameters, and may have mathematics as a label does."""
    return replace(method, style=style, description=description)


METHODS: dict[str, Method] = {
    "PCLDA": _described(
        pclda(TRUTH, theorem="PCLDA"),
        LineStyle("#0072B2", "o", "solid"),
        f"{_PCLDA}, whose number is the true $K$",
    ),
    "PCLDA-Khat": _described(
        pclda(None),
        LineStyle("#E69F00", "s", "dashed"),
        f"{_PCLDA}, whose number is chosen by Bing and Wegkamp's criterion",
    ),
    "PCLDA-split": _described(
        pclda_split(),
        LineStyle("#009E73", "^", "dashdot"),
        f"{_PCLDA} of a second, unlabelled sample, whose number is the true $K$",
    ),
    "PCLDA-LOO": _described(
        pclda(TRUTH, scores="leave_one_out"),
        LineStyle("#BB5566", "D", "solid"),
        f"{_PCLDA}, whose number is the true $K$, {_RESCALED}",
    ),
    "PCLDA-edge": _described(
        pclda("edge", scores="leave_one_out"),
        LineStyle("#663399", "v", "dashed"),
        f"{_PCLDA}, {_RESCALED}; the number of components is chosen near the edge of the noise's singular values, "
        "with the help of the labels",
    ),
    "GLS-Naive": _described(
        gls("naive"),
        LineStyle("#CC79A7", "v", "dotted"),
        f"{_GLS}, with the plug-in intercept from the training samples",
    ),
    "GLS-Oracle": _described(gls(TRUTH), LineStyle("#56B4E9", "D", "dashed"), f"{_GLS}, with the true intercept"),
    "GLS-Plugin": _described(
        gls("holdout", theorem="GLS"),
        LineStyle("#D55E00", "P", "solid"),
        f"{_GLS}, with the plug-in intercept from a hold-out sample",
    ),
    "GLS-ERM": _described(
        gls("erm"),
        LineStyle("#332288", "X", "dashdot"),
        f"{_GLS}, with the intercept that makes the fewest errors on a hold-out sample",
    ),
    "GLS-Zero": _described(gls(0), LineStyle("#997700", "*", "dashed"), f"{_GLS}, with the intercept 0"),
    "GLS-LOO": _described(gls("loo"), LineStyle("#882255", "<", "dashed"), f"centred {_GLS}, with {_LOO}"),
    "Ridge-LOO": _described(
        ridge(),
        LineStyle("#44AA99", ">", "dotted"),
        f"ridge regression with {_LOO}; the penalty is chosen by the leave-one-out squared error",
    ),
    "Adaptive-LDA": _described(
        adaptive(),
        LineStyle("#CC3311", "H", "solid"),
        "an average of principal-component, ridge and sparse classifiers, weighted by 5-fold cross-validation",
    ),
    "PAMR": _described(
        sparse(fit_centroids, {"threshold": None}),
        LineStyle("#999933", "p", "solid"),
        "nearest shrunken centroids, with the threshold chosen by cross-validation with up to 10 folds",
    ),
    "PenalizedLDA": _described(
        sparse(fit_penalized, {"alpha": None, "alphas": None}, PENALIZED_WORDS),
        LineStyle("#AA4499", "h", "dashdot"),
        f"{_PENALIZED} among ten values up to the largest that keeps a feature",
    ),
    "PenalizedLDA-R": _described(
        sparse(fit_penalized, {"alpha": None, "alphas": "R"}, PENALIZED_WORDS),
        LineStyle("#DD77CC", "8", "dashed"),
        f"{_PENALIZED} among the ten default values of the R package",
    ),
    "DSDA": _described(
        sparse(fit_dsda, {"alpha": None}, two_classes_only=True),
        LineStyle("#117733", "d", "dotted"),
        "direct sparse discriminant analysis, with the penalty chosen by 5-fold cross-validation",
    ),
    "Elastic-Net": _described(
        sparse(fit_elastic_net, {"alpha": None}),
        LineStyle("#6699CC", "^", "dashed"),
        "logistic regression with an equal mix of lasso and ridge, and the penalty chosen by 5-fold cross-validation",
    ),
    "Oracle-LS": _described(
        Method(baselines.oracle_ls, needs=needs_factors),
        LineStyle("#777777", "x", "dashed"),
        "least squares on the true factors",
    ),
    "Bayes": _described(
        Method(baselines.bayes, needs=needs_model),
        LineStyle("#000000", "+", "dotted"),
        "the best classifier under the true model; in the factor model it sees the factors",
    ),
    "Bayes-X": _described(
        Method(baselines.bayes_on_X, needs=needs_model),
        LineStyle("#444444", "1", "dashdot"),
        "the best classifier of the features under the true model",
    ),
    "Majority": _described(
        Method(baselines.majority),
        LineStyle("#999999", "2", "dotted"),
        "the classifier that always predicts the largest class",
    ),
}
