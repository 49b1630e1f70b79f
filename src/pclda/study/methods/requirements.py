"""These functions check the parameters of a built-in method before a run, and say what the method needs."""

from collections.abc import Mapping

from pclda.linear.arguments import TRUTH, Words, check_arguments
from pclda.study.contracts import Need, Params


def check_built_in(params: Params, words: Words | None = None) -> None:
    """Raise a ValueError for a parameter that cannot work. One that comes from the model needs no check."""
    check_arguments({key: value for key, value in params.items() if value != TRUTH}, words or {})


def needs_features(params: Params) -> Mapping[Need, str]:
    return {Need.FEATURES: "is not known to commute with rotations of the features"}


def needs_model(params: Params) -> Mapping[Need, str]:
    return {Need.MODEL: "is an oracle method: it needs the true model"}


def needs_factors(params: Params) -> Mapping[Need, str]:
    return {Need.FACTORS: "is an oracle method: it needs the true factor model", **needs_model(params)}
