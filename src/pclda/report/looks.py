"""One look for each method, told apart by marker and dashes as well as by a colour-blind-safe colour."""

from dataclasses import dataclass

from pclda.study.scenario import Competitor

#: The lengths of dashes and spaces, in line widths.
DASHES: dict[str, tuple[float, ...]] = {"dashdot": (5, 1.5, 1, 1.5), "solid": (), "dashed": (4, 2), "dotted": (1, 1.5)}
_OWN_COLOURS = ("#EE6677", "#228833", "#004488", "#997700", "#AA3377", "#33BBEE", "#663333")
_OWN_MARKERS = "os^Dv*<>ph"


@dataclass(frozen=True)
class Appearance:
    color: str
    marker: str
    dashes: tuple[float, ...]
    #: The markers of a study's own methods are shaded, and those of the built-in ones are hollow.
    is_shaded: bool
    #: From 0 to 1, how far the colour is mixed with white.
    paleness: float = 0


def distinct_dashes(wanted: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
    """For lines that have no markers. One whose dashes are taken gets others."""
    spare = [*DASHES.values(), *((8, 2, *(1, 2) * dots) for dots in range(2, len(wanted)))]
    chosen: list[tuple[float, ...]] = []
    for own in wanted:
        chosen.append(next(dashes for dashes in (own, *spare) if dashes not in chosen))
    return chosen


def appearances(competitors: list[Competitor]) -> list[Appearance]:
    """A study's own method takes what it did not choose from its place in the config.

    The variants of one method share its colour, from full to pale.
    """
    found = []
    for competitor in competitors:
        family = [other.title for other in competitors if other.variant.name == competitor.variant.name]
        look, own, step = competitor.variant.method.style, competitor.own_number or 0, family.index(competitor.title)
        color = look.color or _OWN_COLOURS[own % len(_OWN_COLOURS)]
        marker = look.marker or _OWN_MARKERS[(own + step) % len(_OWN_MARKERS)]
        dashes = DASHES[look.dashes or list(DASHES)[(own + step) % len(DASHES)]]
        paleness = 0.6 * step / max(len(family) - 1, 1)
        found.append(Appearance(color, marker, dashes, competitor.own_number is not None, paleness))
    return found
