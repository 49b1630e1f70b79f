"""The job that draws a scenario's figure and writes its tables."""

from pathlib import Path
from typing import Any

from pclda.files import write_text
from pclda.report import rates
from pclda.report.figures import save_figure
from pclda.report.markup import write_tables
from pclda.report.results import Results
from pclda.report.tables import scenario_tables
from pclda.study.steps import run_step
from pclda.study.store import Store


def present(store: Store, plan: dict[str, Any]) -> list[Path]:
    results = Results(store.results, plan)
    png, pdf, slopes_file = (
        *(store.figures / f"{results.name}.{kind}" for kind in ("png", "pdf")),
        results.folder / "slopes.csv",
    )
    written, slopes = [png, pdf], None
    slopes_file.unlink(missing_ok=True)
    if results.plot["rates"]:
        slopes = rates.slopes(results)
        write_text(slopes_file, slopes.to_csv(index=False, lineterminator="\n"))
        written.append(slopes_file)
    save_figure(results, slopes, png, pdf)
    return written + write_tables(scenario_tables(results, slopes), results.folder / "table")


def main(plan: str) -> None:
    run_step(present, Path(plan))
