"""Choose the unit and the digits in which a scenario's table, its figure and the report show a metric."""

import math
import re
from dataclasses import dataclass

from pclda.report.text import Text, from_label, spans
from pclda.study.contracts import Metric

#: Beyond these limits, a value is written with an exponent, so that it does not widen its column.
_USUAL_DECIMALS, _MOST_DECIMALS, _LARGEST = 4, 6, 1e7


@dataclass(frozen=True)
class Unit:
    """A unit says how one metric is named, and how its values are written."""

    metric: Metric
    #: Whether shares are in percent.
    percent: bool
    #: The value of `table.digits`.
    digits: int | None
    #: Whether all the metric's means lie between −1 and 1.
    is_small: bool
    #: The number of digits that are added to `digits`.
    extra: int = 0
    #: The median size of the metric's means, without those that are 0.
    typical: float = 1
    #: What follows the metric's label, such as " for control".
    qualifier: str = ""
    #: Whether the metric depends on a positive class that differs between cells. Each cell must then name its own.
    has_several_positives: bool = False

    @property
    def is_percent(self) -> bool:
        return self.percent and self.metric.unit == "share"

    @property
    def factor(self) -> int:
        return 100 if self.is_percent else 1

    @property
    def name(self) -> Text:
        label = self.metric.label
        return spans(from_label(label), self.qualifier) if self.metric.label_is_math else label + self.qualifier

    @property
    def heading(self) -> Text:
        return spans(self.name, " (%)") if self.is_percent else self.name

    @property
    def difference_heading(self) -> Text:
        return spans(self.name, " (points)") if self.is_percent else self.name

    def decimals(self, mean: float) -> int:
        if self.metric.unit == "count":
            return 1 if self.digits is None else min(self.digits, 1)
        if self.digits is not None:
            # Beside 12.3%, an area under a curve is 0.912 and not 0.9.
            return self.digits + self.extra + (2 if self.percent and not self.is_percent and self.is_small else 0)
        if self.is_percent:
            return 2
        return _decimals_for_two_digits(mean)

    def write(self, value: float, like: float | None = None) -> str:
        """Write a value. If it is the spread of a mean `like`, write it with the same digits as that mean."""
        leading = value if like is None else like
        decimals, most = self.decimals(leading), max(_USUAL_DECIMALS, _decimals_for_two_digits(self.typical))
        is_tiny = self.digits is None and decimals > min(most, _MOST_DECIMALS)
        if is_tiny or abs(self.factor * value) >= _LARGEST:
            return _with_exponent(self.factor * value, 1 if like is None else 0)
        return f"{self.factor * value:z.{decimals}f}"

    def write_range(self, ends: list[float], like: float) -> str:
        """Write an interval or the quartiles around the value `like`, as in "0.120, 0.185"."""
        if "e" in self.write(like):  # with one digit, the ends might not hold the value
            return ", ".join(_with_exponent(self.factor * end, 1) for end in ends)
        return ", ".join(self.write(end, like) for end in ends)


def _decimals_for_two_digits(value: float) -> int:
    size = abs(value) if math.isfinite(value) and value else 1
    return max(3, 1 - math.floor(math.log10(size)))


def _with_exponent(value: float, decimals: int) -> str:
    """Write a value as in 4.2e-7."""
    return re.sub(r"e\+?(-?)0?", r"e\1", f"{value:.{decimals}e}") if value else "0"
