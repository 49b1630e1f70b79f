"""Write report.html. Its figures are inside it, so it opens offline."""

import base64
import os
import struct
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from pclda.report.page.design import design_html
from pclda.report.page.html_text import as_html
from pclda.report.page.overview import Overview
from pclda.report.page.templates import template
from pclda.results import published, ranking

_INCHES_PER_METRE = 1 / 0.0254


@dataclass(frozen=True)
class Picture:
    """A picture is stored once in the page, in its section. The gallery refers to that copy."""

    address: Markup
    #: The size in pixels, and the width in print.
    width: int
    height: int
    inches: float

    @classmethod
    def read(cls, path: Path) -> "Picture":
        png = path.read_bytes()
        width, height = struct.unpack_from(">II", png, 16)
        (pixels_per_metre,) = struct.unpack_from(">I", png, png.index(b"pHYs") + 4)
        address = Markup("data:image/png;base64," + base64.b64encode(png).decode())
        return cls(address, width, height, round(width / pixels_per_metre * _INCHES_PER_METRE, 2))


def render(overview: Overview, figures: Path, files: Collection[Path]) -> str:
    """Return the page's HTML. The folder `figures` has each scenario's PNG, and the page links to the `files`."""

    def address(path: Path) -> str:
        return quote(Path(os.path.relpath(path, overview.folder)).as_posix())

    return template("report/page/page.html", as_html).render(
        overview=overview,
        pictures={name: Picture.read(figures / f"{name}.png") for name in overview.reports},
        designs={section.report.name: design_html(section, overview.versions) for section in overview.sections},
        figures=figures,
        addresses={file: address(file) for file in sorted(files)},
        published=published,
        LEVEL=f"{ranking.LEVEL:.0%}",
    )
