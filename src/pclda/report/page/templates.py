"""Load the Jinja templates, which hold all the sentences of the report, and give them a few filters."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from pclda.report.text import Text, from_label, joined, merged, spans
from pclda.wording import counted


@cache
def template(name: str, write: Callable[[Text], str]) -> jinja2.Template:
    """Return the template at this path in the package. `write` turns each text in it into HTML, or into LaTeX.

    Every value that the template prints passes through `write`, so a user's text stays text.
    """

    def finalize(value: Any) -> Markup:
        is_written = isinstance(value, Markup)  # as the output of a macro is
        return value if is_written else Markup(write(str(value) if isinstance(value, int | float) else value))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[2]),
        autoescape=True,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.filters |= {"counted": counted, "listing": listing, "label": from_label, "two_digits": two_digits}
    environment.filters |= {
        "quoted": lambda text: merged("“", text, "”"),
        "thousands": "{:,}".format,
        "percent": "{:.1%}".format,
    }
    environment.tests["nan"] = math.isnan
    return environment.get_template(name)


def listing(texts: Iterable[Text], conjunction: str = "and") -> Text:
    """Return a list such as "a, b and c"."""
    items = [text for text in texts if spans(text)]
    return joined(f" {conjunction} ", [joined(", ", items[:-1]), *items[-1:]])


def two_digits(value: float) -> str:
    """Return a number with two significant digits, or with all its whole ones, and with no exponent."""
    return f"{value:.{max(0, 1 - math.floor(math.log10(abs(value))))}f}" if value else "0"
