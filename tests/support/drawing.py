"""These helpers draw a figure, and read what it shows."""

from pclda.report.figures.figure import draw_figure
from pclda.report.figures.style import styled
from pclda.results.loading import read_csv

COLUMN = {"width": 3.3, "font_size": 8}


def drawn(report):
    with styled(report.plot):
        return draw_figure(report)


def rows(stored, scenario, query, name="summary"):
    return read_csv(stored.results / scenario / f"{name}.csv").query(query)


def words(labels):
    return [label.get_text().replace("\n", " ") for label in labels]


def caption(figure):
    return words(figure.texts)[-1]
