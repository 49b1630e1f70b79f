"""These classes describe a method, and a method with values for its parameters."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pclda.study.contracts.applicability import Need
from pclda.study.contracts.fit import Fit

Params = Mapping[str, Any]


@dataclass(frozen=True)
class LineStyle:
    """This says how a method is drawn, in Matplotlib's terms. The figure chooses whatever is None."""

    color: str | None = None
    marker: str | None = None
    dashes: Literal["solid", "dashed", "dotted", "dashdot"] | None = None


@dataclass(frozen=True)
class Method:
    """A method fits a classifier to the training rows of a trial."""

    #: It is called as `fit(trial, name, **params)`. The name gives the method a random stream of its own.
    fit: Callable[..., Fit]
    #: The parameters with their defaults, or None if the method takes any parameter.
    params: Params | None = field(default_factory=dict)
    #: It returns what the method needs with these parameters, each with a sentence for a user whose data lack it.
    needs: Callable[[Params], Mapping[Need, str]] | None = None
    #: It is called before any job starts, and raises an error for parameters that cannot work. For a user's method, it
    #: returns the further parameters that the user's `fit` asks for, such as X_holdout.
    check: Callable[[Params], Collection[str] | None] | None = None
    #: It returns whatever else the results depend on, such as the version of R. It is None for a built-in method.
    environment: Callable[[], Any] | None = None
    #: It discards whatever earlier fits have left in the user's code. It is None for a built-in method.
    reset: Callable[[], None] | None = None
    #: The name under which `theory.rate_terms` has a bound for this method.
    theorem: str | None = None
    style: LineStyle = LineStyle()
    #: The report and design.tex print this to say what the method is.
    description: str = ""

    def needs_for(self, params: Params) -> Mapping[Need, str]:
        """Return what the method needs with these parameters."""
        return self.needs(params) if self.needs else {}


@dataclass(frozen=True)
class Variant:
    """A variant is a method with values for its parameters. A swept parameter gives one variant for each value."""

    name: str
    method: Method
    params: Params
    #: The values of the swept parameters, which are also in `params`.
    swept: Params = field(default_factory=dict)
