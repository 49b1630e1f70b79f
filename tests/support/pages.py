"""The report of some stored results, made without drawing its figures."""

from stored import Page

from pclda.report.page.html import render
from pclda.report.page.html_text import as_html
from pclda.report.page.overview import Overview

VERSIONS = {"python": "3.11.7", "numpy": "2.3.1", "pclda": "0.3.0", "matplotlib": "3.10", "processor": "Abacus_9"}


def plain(text):
    return Page(str(as_html(text))).text


def overview(stored, *names, waiting=()):
    scenarios, others = ([stored.view(name).scenario for name in group] for group in (names, waiting))
    return Overview(stored.results, scenarios, [], VERSIONS, 1, None, others)


def page_of(stored, *names, waiting=()):
    stored.figures.mkdir(exist_ok=True)
    for name in names:
        (stored.figures / f"{name}.png").touch()
    page = Page(render(overview(stored, *names, waiting=waiting), stored.figures))
    page.text = " ".join(page.text.split())
    return page


def is_in_order(text, *phrases):
    places = [text.index(phrase) for phrase in phrases]
    return places == sorted(places)
