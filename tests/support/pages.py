"""Make the report of some stored results without drawing its figures, and read it as a user would."""

import html
import re

from PIL import Image
from stored import Page

from pclda.report.page.html import render
from pclda.report.page.html_text import as_html
from pclda.report.page.overview import Overview

VERSIONS = {"python": "3.11.7", "numpy": "2.3.1", "pclda": "0.3.0", "matplotlib": "3.10", "processor": "Abacus_9"}


def words(source):
    """Return the text of some HTML, with a space wherever a block ends."""
    source = re.sub(r"</(td|th|div|p|li|dd|dt|h\d|summary)>|<br>", " ", re.sub(r"(?s)<head>.*</head>", "", source))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", source)).split())


def plain(text):
    return words(str(as_html(text)))


def overview(stored, *names, waiting=(), claims=()):
    scenarios, others = ([stored.view(name).scenario for name in group] for group in (names, waiting))
    return Overview(stored.results, scenarios, list(claims), VERSIONS, 1, None, others)


class Report(Page):
    def __init__(self, source):
        super().__init__(source)
        self.source, self.text = source, words(source)

    def after(self, heading):
        return self.source[self.source.index(heading) :]

    def table(self, heading):
        """Return the rows of the first table after a heading, each as the texts of its entries."""
        rows = re.findall(r"(?s)<tr[^>]*>(.*?)</tr>", self.after(heading).partition("</table>")[0])
        return [[words(entry) for entry in re.findall(r"(?s)<t[dh][^>]*>(.*?)</t[dh]>", row)] for row in rows]

    @property
    def verdicts(self):
        """For the text of each link at the top, whether it is marked as bad."""
        links = re.findall(r"<a ([^>]*)>(.*?)</a>", self.source.partition("</header>")[0])
        return {words(text): "bad" in attributes for attributes, text in links}


def page_of(stored, *names, **keywords):
    stored.figures.mkdir(exist_ok=True)
    for name in names:
        Image.new("L", (60, 40)).save(stored.figures / f"{name}.png", dpi=(10, 10))
    files = [*stored.results.glob("*/*.csv"), *stored.figures.iterdir()]
    return Report(render(overview(stored, *names, **keywords), stored.figures, files))


def is_in_order(text, *phrases):
    places = [text.index(phrase) for phrase in phrases]
    return places == sorted(places)
