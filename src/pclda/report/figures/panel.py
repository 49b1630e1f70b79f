"""These classes say what one panel of a figure shows. They draw nothing."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pclda.config.formula import is_number
from pclda.report.appearance import Appearance
from pclda.report.text import Text


class MeanPoint(NamedTuple):
    """A point stands for the mean of one method in one cell."""

    #: The index of its tick in the panel. It is None if the method does not have the parameter on the axis.
    tick: int | None
    cell: int
    variant: str


class LineValue(NamedTuple):
    """This is one value of the key `plot.lines`, with its entry in the legend."""

    label: Text
    appearance: Appearance


@dataclass(frozen=True)
class Series:
    """A series has the points that one line joins. They belong to one method, and to one value of `plot.lines`."""

    label: Text
    method_appearance: Appearance
    points: list[MeanPoint]
    line: LineValue | None = None
    #: Whether the figure has no other method, so that colours and markers are free to show the values of `lines`.
    is_only_method: bool = False

    @property
    def appearance(self) -> Appearance:
        if self.line is None:
            return self.method_appearance
        return self.line.appearance if self.is_only_method else self.method_appearance.varied_like(self.line.appearance)

    @property
    def is_constant(self) -> bool:
        """Whether the axis has a parameter that this method does not sweep."""
        return self.points[0].tick is None


class Loop(NamedTuple):
    """This is one key of a nested-loop plot."""

    #: An example is "n: 60, 120".
    label: Text
    #: For each tick, the index of the cell's value among the values of the key. It is None if the cell lacks the key.
    levels: list[int | None]


@dataclass(frozen=True, kw_only=True)
class Panel:
    """A panel shows one metric along one axis."""

    title: Text = ""
    metric: str
    #: The places on the axis. They are increasing numbers, which run across, or names, which run down the side.
    ticks: list[Any]
    series: list[Series] = field(default_factory=list)
    #: The key or the parameter on the axis, if there is one, and the label of the axis.
    key: str | None = None
    axis_label: Text = ""
    #: The swept keys, or the swept parameter, whose values change along the axis.
    along: Sequence[str] = ()
    #: The values that all its cells share, and in which it differs from other panels.
    position: Mapping[str, Any] = field(default_factory=dict)
    #: The method's name, if each method has a panel of its own.
    method: Text = ""
    #: Whether the ticks are the methods' names, so that no legend is needed.
    lists_methods: bool = False
    #: The keys of a nested-loop plot, from the outermost to the innermost. The ticks are then 0, 1, 2, …
    loops: Sequence[Loop] = ()

    @property
    def runs_across(self) -> bool:
        return are_numbers(self.ticks)

    @property
    def cells(self) -> set[int]:
        return {point.cell for series in self.series for point in series.points}


@dataclass(frozen=True, kw_only=True)
class HeatMap(Panel):
    """A heat map shows one method over two axes. Its `ticks` are the values of x, and `along` is (x, y)."""

    y_ticks: list[Any]
    #: The cells that it shows, and the titles of the method's variants.
    own_cells: list[int]
    variants: list[str]

    @property
    def runs_across(self) -> bool:
        return True


class Room(NamedTuple):
    """These are the rough width and height of a panel's axes, and the width left for names beside them, in inches."""

    width: float
    height: float
    names: float


def are_numbers(values: Collection[Any]) -> bool:
    return all(is_number(value) and math.isfinite(value) for value in values)


def without(position: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in position.items() if key not in keys}


def in_order(values: Collection[Any]) -> list[Any]:
    """Return the distinct values. Numbers are sorted, and other values keep their order."""
    distinct = list({repr(float(v) if is_number(v) else v): v for v in values}.values())
    return sorted(distinct) if are_numbers(distinct) else distinct
