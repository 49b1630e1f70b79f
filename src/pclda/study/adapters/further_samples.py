"""A user's `fit`, in Python or in R, asks for more than X and y by having parameters with the names in `FURTHER`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

from pclda.errors import InputError
from pclda.linear.resampling import stratified_split
from pclda.study.contracts import NotApplicable, Rows, Trial

SAMPLES = ("X_holdout", "y_holdout", "X_unlabeled")
FURTHER = (*SAMPLES, "groups", "model")
#: On real data, the share of the training rows that is set aside for each further sample.
_SHARE = 0.5


@dataclass(frozen=True)
class FitData:
    """This holds the rows to fit, and the further arguments of `fit` by name."""

    rows: Rows
    arguments: dict[str, Any]

    @property
    def labelled_rows(self) -> int:
        return len(self.rows.y) + len(self.arguments.get("y_holdout", []))

    @property
    def unlabelled_rows(self) -> int | None:
        return len(self.arguments["X_unlabeled"]) if "X_unlabeled" in self.arguments else None


def check_asked(defaults: Mapping[str, Any], is_oracle: bool) -> None:
    """Refuse a `fit` that cannot get what it asks for. `defaults` has its further parameters."""
    if defaults.get("model") is Parameter.empty and not is_oracle:
        raise InputError("its `fit` needs the true `model`, which only an oracle may see: add `oracle: true`")
    if ("X_holdout" in defaults) != ("y_holdout" in defaults):
        raise InputError("its `fit` must have both of the parameters X_holdout and y_holdout, or neither")


def gather(trial: Trial, asked: Collection[str], is_oracle: bool, two_classes_only: bool = False) -> FitData:
    """Return the data that `fit` asks for. No two of the samples share a row or a group, and none has a test row."""
    rows, arguments = trial.training_rows(two_classes_only), dict[str, Any]()
    if is_oracle and "model" in asked:
        if trial.model is None:
            raise NotApplicable("an oracle method, on data with no true model")
        arguments["model"] = trial.copy_of_model()
    if "X_holdout" in asked:
        rows, holdout = trial.with_holdout(_SHARE, None)
        arguments |= {"X_holdout": holdout.X.copy(), "y_holdout": holdout.y.copy()}
    if "X_unlabeled" in asked:
        if rows is trial.train:
            rows, unlabelled = trial.with_auxiliary()
        else:  # The hold-out sample has been taken from the training rows already.
            aside, kept = stratified_split(rows.y, _SHARE, trial.generator(None, "auxiliary"), groups=rows.groups)
            rows, unlabelled = rows.take(kept), rows.take(aside)
        arguments["X_unlabeled"] = unlabelled.X.copy()
    if rows.groups is not None and "groups" in asked:
        arguments["groups"] = rows.groups.copy()
    return FitData(rows, arguments)
