"""A scenario's own figure, table and paragraph on its design."""

from pathlib import Path

from pclda.files import write_text
from pclda.report.figures.figure import save_figure
from pclda.report.page.design import design_latex
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.output import write_tables


def write_scenario(report: ScenarioReport, figures: Path, versions: dict[str, str]) -> None:
    save_figure(report, figures, ["png", "pdf"])
    write_tables(report.tables(), report.folder / "table", report.entry)
    write_text(report.folder / "design.tex", design_latex(report.section(), versions))
