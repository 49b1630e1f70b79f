"""A scenario's own figure and tables."""

from pathlib import Path

from pclda.files import write_frame
from pclda.report.brief import Brief
from pclda.report.figures import save_figure
from pclda.report.markup import write_tables
from pclda.report.tables import scenario_tables
from pclda.report.view import View
from pclda.summary import published


def write_scenario(brief: Brief, results: Path, figures: Path) -> list[Path]:
    view = View(results, brief)
    written = save_figure(view, figures)
    if view.slopes is not None:
        written.append(write_frame(view.folder / "slopes.csv", view.slopes))
    if view.published is not None and len(view.published):
        written.append(write_frame(view.folder / "published.csv", published.combine([view.published])))
    return written + write_tables(scenario_tables(view), view.folder / "table")
