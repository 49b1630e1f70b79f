"""The built-in methods. Colours are from Okabe and Ito's and Paul Tol's palettes; the baselines are black and grey."""

from pclda.linear.arguments import PENALIZED_WORDS
from pclda.linear.centroids import fit_centroids
from pclda.linear.dsda import fit_dsda
from pclda.linear.elastic_net import fit_elastic_net
from pclda.linear.penalized import fit_penalized
from pclda.study.contracts import LineStyle, Method
from pclda.study.methods import baselines
from pclda.study.methods.adaptive import adaptive
from pclda.study.methods.arguments import TRUTH, needs_factors, needs_model
from pclda.study.methods.sparse import sparse
from pclda.study.methods.spectral import gls, pclda, pclda_split, ridge


def _penalized_lda(alphas: str | None, style: LineStyle) -> Method:
    return sparse(fit_penalized, {"alpha": None, "alphas": alphas}, style, PENALIZED_WORDS)


METHODS: dict[str, Method] = {
    "PCLDA": pclda(TRUTH, LineStyle("#0072B2", "o", "solid"), theorem="PCLDA"),
    "PCLDA-Khat": pclda(None, LineStyle("#E69F00", "s", "dashed")),
    "PCLDA-split": pclda_split(LineStyle("#009E73", "^", "dashdot")),
    "PCLDA-LOO": pclda(TRUTH, LineStyle("#BB5566", "D", "solid"), scores="leave_one_out"),
    "PCLDA-edge": pclda("edge", LineStyle("#663399", "v", "dashed"), scores="leave_one_out"),
    "GLS-Naive": gls("naive", LineStyle("#CC79A7", "v", "dotted")),
    "GLS-Oracle": gls(TRUTH, LineStyle("#56B4E9", "D", "dashed")),
    "GLS-Plugin": gls("holdout", LineStyle("#D55E00", "P", "solid"), theorem="GLS"),
    "GLS-ERM": gls("erm", LineStyle("#332288", "X", "dashdot")),
    "GLS-Zero": gls(0, LineStyle("#997700", "*", "dashed")),
    "GLS-LOO": gls("loo", LineStyle("#882255", "<", "dashed")),
    "Ridge-LOO": ridge(LineStyle("#44AA99", ">", "dotted")),
    "Adaptive-LDA": adaptive(LineStyle("#CC3311", "H", "solid")),
    "PAMR": sparse(fit_centroids, {"threshold": None}, LineStyle("#999933", "p", "solid")),
    "PenalizedLDA": _penalized_lda(None, LineStyle("#AA4499", "h", "dashdot")),
    "PenalizedLDA-R": _penalized_lda("R", LineStyle("#DD77CC", "8", "dashed")),
    "DSDA": sparse(fit_dsda, {"alpha": None}, LineStyle("#117733", "d", "dotted"), two_classes_only=True),
    "Elastic-Net": sparse(fit_elastic_net, {"alpha": None}, LineStyle("#6699CC", "^", "dashed")),
    "Oracle-LS": Method(baselines.oracle_ls, needs=needs_factors, style=LineStyle("#777777", "x", "dashed")),
    "Bayes": Method(baselines.bayes, needs=needs_model, style=LineStyle("#000000", "+", "dotted")),
    "Bayes-X": Method(baselines.bayes_on_X, needs=needs_model, style=LineStyle("#444444", "1", "dashdot")),
    "Majority": Method(baselines.majority, style=LineStyle("#999999", "2", "dotted")),
}
