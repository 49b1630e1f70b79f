"""The sentences on a scenario's methods: what each is, and how it was tuned."""

from collections.abc import Iterator
from typing import Any

from pclda.report.page.prose import alternatives, listing, sentence
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text, joined, spans
from pclda.linear.arguments import TRUTH
from pclda.study.methods.registry import METHODS

#: By parameter, its values over a method's variants. Each description takes out those that it tells.
Arguments = dict[str, list[Any]]

_INTERCEPTS = {
    "naive": "the plug-in intercept from the training samples",
    "holdout": "the plug-in intercept from {holdout}",
    "erm": "the intercept that makes the fewest errors on {holdout}",
    "loo": "the plug-in intercept from leave-one-out scores",
    TRUTH: "the true intercept",
}
_SCORES = {"training": "the principal components", "leave_one_out": "leave-one-out scores of the principal components"}
_RANKS = {
    TRUTH: "the true number of components",
    None: "the number of components chosen by Bing and Wegkamp's criterion",
    "edge": "their number chosen near the edge of the noise's singular values, with the help of the labels",
}
#: What it is, what it tunes, the parameter that fixes that, and its folds by default.
_CROSS_VALIDATED = {
    "PAMR": ("nearest shrunken centroids", "threshold", "threshold", "cross-validation with up to 10 folds"),
    "PenalizedLDA": ("the lasso-penalized Fisher discriminant", "penalty", "alpha", "6-fold cross-validation"),
    "Elastic-Net": (
        "logistic regression with an equal mix of lasso and ridge",
        "penalty",
        "alpha",
        "5-fold cross-validation",
    ),
    "DSDA": ("direct sparse discriminant analysis", "penalty", "alpha", "5-fold cross-validation"),
}
_PENALTIES = {None: "ten values up to the largest that keeps a feature", "R": "the ten default values of the R package"}
_YARDSTICKS = {
    "Oracle-LS": "least squares on the true factors",
    "Bayes": "the best rule under the true model",
    "Bayes-X": "the best rule on the features under the true model",
    "Majority": "the rule that always says the largest class",
}


def method_sentences(report: ScenarioReport) -> Iterator[Text]:
    names = list(report.entry.methods)
    if len(names) > 1:
        yield f"We compared {len(names)} methods."
    for name in names:
        is_the_only = ", the only method," if len(names) == 1 else ""
        yield sentence(method_name(report, name), is_the_only, " is ", _method(report, name))
    oracles = dict.fromkeys(method_name(report, c.variant.name) for c in report.competitors.values() if c.is_oracle)
    if oracles:
        role = " serve only as yardsticks" if len(oracles) > 1 else " serves only as a yardstick"
        yield sentence(listing(oracles), role)


def method_name(report: ScenarioReport, name: str) -> Text:
    """A method's name for a reader, without any swept values."""
    title, competitor = next(item for item in report.competitors.items() if item[1].variant.name == name)
    return report.label(title, without=competitor.columns)


def _method(report: ScenarioReport, name: str) -> Text:
    definition, arguments = next(c for c in report.scenario.competitors if c.variant.name == name), Arguments()
    for variant in (c.variant for c in report.competitors.values() if c.variant.name == name):
        for key, value in variant.params.items():
            if value not in arguments.setdefault(key, []):
                arguments[key].append(value)
    if definition.base:
        holdout = "a hold-out sample" if not report.is_real else "training samples that were held out of the fit"
        what = _built_in(definition.base, arguments, report).replace("{holdout}", holdout)
        defaults = METHODS[definition.base].params or {}
        arguments = {key: values for key, values in arguments.items() if values != [defaults.get(key)]}
        return joined("; it has ", [what, _listed(arguments)])
    file, _, name = str(definition.code).rpartition(":")
    what = f"{name} from {file}" if file else name
    what = f"the R code in {what}" if what.lower().endswith(".r") else f"the classifier {what}"
    return spans(joined(" with ", [what, _listed(arguments)]), ", and any tuning is left to that code")


def _listed(arguments: Arguments) -> Text:
    return listing(f"{key} = {alternatives(values)}" for key, values in arguments.items())


def _built_in(base: str, arguments: Arguments, report: ScenarioReport) -> str:
    if base.startswith("PCLDA"):
        return _pclda(base, arguments, report)
    if base.startswith("GLS"):
        intercepts = [_INTERCEPTS.get(value, f"the intercept {value}") for value in arguments.pop("intercept")]
        return f"least squares of minimum norm, with {alternatives(intercepts)}"
    if base == "Ridge-LOO":
        return "ridge regression, with " + _tuned("penalty", arguments.pop("alpha"), "leave-one-out squared error")
    if base == "Adaptive-LDA":
        weights = _validation(arguments.pop("cv"), "5-fold cross-validation")
        return f"an average of component, ridge and sparse rules, weighted by {weights}"
    if base == "Bayes" and any(grid.model.base == "factor" for grid in report.grids):
        return _YARDSTICKS[base] + ", and in the factor model it sees the factors"
    if base in _YARDSTICKS:
        return _YARDSTICKS[base]
    if base.removesuffix("-R") not in _CROSS_VALIDATED:
        return f"pclda's method {base}"
    what, tuned, key, folds = _CROSS_VALIDATED[base.removesuffix("-R")]
    criterion = _validation(arguments.pop("cv"), folds)
    if None in arguments[key] and arguments.get("alphas") in ([None], ["R"]):
        criterion += f" among {_PENALTIES[arguments.pop('alphas')[0]]}"
    return f"{what}, with " + _tuned(tuned, arguments.pop(key), criterion)


def _pclda(base: str, arguments: Arguments, report: ScenarioReport) -> str:
    ranks = arguments.pop("n_components")
    fixed = [rank for rank in ranks if rank not in _RANKS]
    told = [_RANKS[rank] for rank in ranks if rank in _RANKS]
    told += [f"{alternatives(fixed)} component" + "s" * (fixed != [1])] if fixed else []
    scores = alternatives(_SCORES[one] for one in arguments.pop("scores", ["training"]))
    what = f"linear discriminant analysis on {scores}"
    if base == "PCLDA-split":
        what += (
            " of half the training samples, fitted to the other half" if report.is_real else " of an unlabelled sample"
        )
    return f"{what}, with {alternatives(told)}"


def _tuned(what: str, values: list[Any], criterion: str) -> str:
    fixed = [value for value in values if value is not None]
    ways = [f"fixed at {alternatives(fixed)}"] if fixed else []
    return f"the {what} " + " or ".join(ways + [f"chosen by {criterion}"] * (None in values))


def _validation(values: list[Any], default: str) -> str:
    def told(cv: Any) -> str:
        if cv is None:
            return default
        if cv == "holdout":
            return "validation on {holdout}"
        return f"{cv}-fold cross-validation" if isinstance(cv, int) else "cross-validation on given splits"

    return alternatives(map(told, values))
