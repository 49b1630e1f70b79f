"""Give each line its appearance. Lines differ in markers and dashes as well as in colour, to be read in grey too."""

from dataclasses import dataclass, replace

from pclda.study.scenario import Competitor

#: These are the lengths of the dashes and of the spaces between them, in line widths.
DASHES: dict[str, tuple[float, ...]] = {"dashdot": (5, 1.5, 1, 1.5), "solid": (), "dashed": (4, 2), "dotted": (1, 1.5)}
#: Colour-blind readers can tell these colours apart. They are from Paul Tol's schemes.
_OWN_COLOURS = ("#EE6677", "#228833", "#004488", "#997700", "#AA3377", "#33BBEE", "#663333")
_OWN_MARKERS = "os^Dv*<>ph"
#: The values of `plot.lines` get these colours, from light to dark, and these ways to fill a marker.
_LINE_COLOURS = ("#E69F00", "#35B779", "#1F8F9D", "#3B6CB5", "#6A3D9A", "#440154")
_LINE_FILLS = ("none", "full", "left", "bottom", "right", "top")
MAX_LINES = len(_LINE_FILLS)


@dataclass(frozen=True)
class Appearance:
    color: str
    marker: str
    dashes: tuple[float, ...]
    #: The markers of a study's own methods are shaded, and those of the built-in methods are hollow.
    is_shaded: bool = False
    #: This is the share of white that is mixed into the colour.
    paleness: float = 0
    #: For a value of `plot.lines`, this is its rank among the values.
    rank: int | None = None

    @property
    def fill(self) -> str | None:
        """Which part of the marker is filled, in Matplotlib's words, if that shows a value of `plot.lines`."""
        return None if self.rank is None else _LINE_FILLS[self.rank % MAX_LINES]

    def varied_like(self, line: "Appearance") -> "Appearance":
        """Return a method's colour and marker, with the dashes, the shade and the fill of a value of `plot.lines`."""
        return replace(self, dashes=line.dashes, paleness=line.paleness, rank=line.rank)


def appearances(competitors: list[Competitor]) -> list[Appearance]:
    """Return the appearance of each method. The variants of one method share its colour, from full to pale.

    If a study's own method chooses no colour or marker, it gets them from its place in the config.
    """
    found = []
    for competitor in competitors:
        variants = [other.title for other in competitors if other.variant.name == competitor.variant.name]
        style, own, step = competitor.variant.method.style, competitor.own_number or 0, variants.index(competitor.title)
        color = style.color or _OWN_COLOURS[own % len(_OWN_COLOURS)]
        marker = style.marker or _OWN_MARKERS[(own + step) % len(_OWN_MARKERS)]
        dashes = DASHES[style.dashes or list(DASHES)[(own + step) % len(DASHES)]]
        paleness = 0.6 * step / max(len(variants) - 1, 1)
        found.append(Appearance(color, marker, dashes, competitor.own_number is not None, paleness))
    return found


def line_appearances(count: int, is_coloured: bool) -> list[Appearance]:
    """Return the appearance of each value of `plot.lines`. They are grey if colours and markers show the methods."""
    found = []
    for rank, dashes in enumerate(reversed(distinct_dashes([()] * count))):
        share = rank / max(count - 1, 1)
        if is_coloured:
            color = _LINE_COLOURS[round(share * (MAX_LINES - 1))]
            found.append(Appearance(color, _OWN_MARKERS[rank % len(_OWN_MARKERS)], dashes, rank=rank))
        else:
            found.append(Appearance("#000000", "o", dashes, paleness=0.4 * (1 - share), rank=rank))
    return found


def with_distinct_markers(wanted: list[Appearance]) -> list[Appearance]:
    """Return these appearances with hollow markers. A marker that is taken already is replaced by another."""
    spare = [marker for marker in _OWN_MARKERS if all(marker != other.marker for other in wanted)]
    chosen: list[Appearance] = []
    for own in wanted:
        is_taken = any(own.marker == other.marker for other in chosen)
        chosen.append(replace(own, marker=spare.pop(0) if is_taken and spare else own.marker, is_shaded=False))
    return chosen


def curve_dashes(index: int) -> tuple[float, ...]:
    """Return the dashes of a scenario's curve with this index. The first curve is solid."""
    return distinct_dashes([()] * (index + 1))[index]


def distinct_dashes(wanted: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
    """Return dashes for lines without markers. Each line keeps the dashes that it wants, unless they are taken."""
    spare = [DASHES[name] for name in ("solid", "dashed", "dotted", "dashdot")]
    spare += [(8, 2, *(1, 2) * dots) for dots in range(2, len(wanted))]
    chosen: list[tuple[float, ...]] = []
    for own in wanted:
        chosen.append(next(dashes for dashes in (own, *spare) if dashes not in chosen))
    return chosen
