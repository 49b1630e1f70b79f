"""A theoretical curve is drawn over the simulated points of a figure."""

from dataclasses import dataclass

from pclda.config.formula import parse
from pclda.study.plugins.loading import Reference
from pclda.study.signature import arguments_of


@dataclass(frozen=True)
class Curve:
    """A formula or a user's function of a cell's keys. With neither, it is the built-in predicted risk."""

    name: str
    #: What a reader sees in place of the name, with mathematics between dollar signs.
    label: str | None
    #: The metrics on whose panels it is drawn.
    metrics: tuple[str, ...]
    formula: str | None = None
    function: Reference | None = None

    @property
    def is_predicted_risk(self) -> bool:
        return self.formula is None and self.function is None

    def needs(self) -> list[str]:
        """Return the keys that its formula uses, or that its function lists."""
        if self.function:
            return list(arguments_of(self.function).names)
        return list(parse(self.formula).names) if self.formula else []


PREDICTED = Curve("predicted", None, ("risk", "excess_risk"))
