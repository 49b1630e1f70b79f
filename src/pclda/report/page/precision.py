"""`target_mcse`: which cells meet it, and how many replicates the others need."""

import math
from dataclasses import dataclass

from pclda.report.page.prose import two_digits
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.wording import counted

_MOST_REPLICATES = 1_000_000
#: The need is itself an estimate, so the line to paste asks for a tenth more.
_MARGIN = 1.1
#: Enough for a first estimate of a standard deviation.
_PILOT = 20


@dataclass(frozen=True)
class CellPrecision:
    """A cell is as precise as its noisiest method."""

    cell: int
    method: str
    #: NaN where some method has only one value.
    mcse: float
    #: How many replicates would meet the target; None if that is unknown.
    needed: int | None


class Precision:
    """Of a scenario's leading metric, on that metric's own scale."""

    def __init__(self, report: ScenarioReport, target: float) -> None:
        self.report, self.target = report, target
        self.metric = (report.ranked_metrics or report.metrics)[0]
        self.cells = [found for cell in report.every_cell if (found := self._of_cell(cell))]
        self.meeting = [found for found in self.cells if found.mcse <= target]
        self.short = [found for found in self.cells if found.mcse > target]
        self.unknown = [found for found in self.cells if found.needed is None]

    def _of_cell(self, cell: int) -> CellPrecision | None:
        report = self.report
        known = [method for method in report.methods if not math.isnan(report.mean(cell, method, self.metric))]
        errors = {method: report.row(cell, method, self.metric).mcse for method in known}
        if lone := [method for method, mcse in errors.items() if math.isnan(mcse)]:
            return CellPrecision(cell, lone[0], math.nan, None)
        if not errors:
            return None
        method = max(errors, key=errors.__getitem__)
        # Counting from all the replicates, and not the successes, allows for the share of fits that fail.
        needed = math.ceil(report.scenario.replicates * min(errors[method] / self.target, 1e9) ** 2)
        return CellPrecision(cell, method, errors[method], max(needed, 2))

    @property
    def headline(self) -> str:
        report, opening = self.report, f"The target of {self.target:g} for the Monte Carlo error of {self.metric}"
        if report.fits_once:
            return f"{opening} does not apply, as each rule is fitted once."
        if not self.meeting and not self.short:
            return f"{opening} cannot be judged yet."
        return f"{opening} is met in {len(self.meeting):,} of {counted(len(report.every_cell), 'cell')}."

    @property
    def verdict(self) -> str:
        """The headline and more. If there is a line to paste, the last sentence leads up to it."""
        report, sentences = self.report, [self.headline.removesuffix(".")]
        if report.fits_once:
            return f"{self.headline} Only a larger test cohort adds precision."
        if not self.cells:
            return f"{self.headline} No method has a value."
        if self.meeting and len(self.meeting) < len(report.every_cell):
            sentences[0] += f" ({self._names(self.meeting)})"
        if self.short:
            places = [f" for {report.cell_name(found.cell)}" * (len(report.every_cell) > 1) for found in self.short]
            needs = [f"{found.needed:,}{place}" for found, place in zip(self.short, places, strict=True)]
            sentences.append(f"Replicates needed: about {_abridged(needs)}")
        if self.unknown:
            sentences.append(f"One value gives no Monte Carlo error ({self._names(self.unknown)})")
        if report.is_real and (self.meeting or self.short):
            sentences.append("This is only the noise of splitting these samples, and not the doubt about new ones")
        if self._suggested > _MOST_REPLICATES:
            sentences.append(f"A scenario has at most {_MOST_REPLICATES:,} replicates, so choose a larger target")
        closing = f" Under the scenario {report.name}, {'set' if self.short else 'first try'}:" if self.line else ""
        return ". ".join(sentences) + "." + closing

    @property
    def line(self) -> str:
        """The line of config to paste, if more replicates would help."""
        is_of_use = not self.report.fits_once and 0 < self._suggested <= _MOST_REPLICATES
        return f"replicates: {self._suggested}" if is_of_use else ""

    @property
    def _suggested(self) -> int:
        if not self.short:
            return max(_PILOT, 2 * self.report.scenario.replicates) if self.unknown else 0
        wanted = _MARGIN * max(found.needed or 0 for found in self.short)
        step = 10 ** max(0, math.floor(math.log10(wanted)) - 1)
        return int(math.ceil(wanted / step) * step)

    def _names(self, cells: list[CellPrecision]) -> str:
        return _abridged([self.report.cell_name(found.cell) for found in cells])

    @property
    def table(self) -> Table | None:
        def row(found: CellPrecision) -> Row:
            names = self.report.cell_name(found.cell), self.report.label(found.method)
            if found.needed is None:
                return [*names, "–", "unknown", "–"]
            return [*names, two_digits(found.mcse), "yes" if found.mcse <= self.target else "no", f"{found.needed:,}"]

        if self.report.fits_once or not self.cells:
            return None
        header: Row = ["Setting", "Noisiest method", "Standard error", "Meets the target", "Replicates needed"]
        note = (
            "The error falls with the square root of the replicates. It is on the metric's own scale, not in percent."
        )
        return Table(header, [RowGroup("", list(map(row, self.cells)))], note, word_columns=2)


def _abridged(names: list[str], most: int = 8) -> str:
    """With semicolons, since a cell's name has commas."""
    return "; ".join(names[:most]) + (f"; and {len(names) - most:,} more in the report" if len(names) > most else "")


def precision_of(report: ScenarioReport) -> Precision | None:
    return Precision(report, report.entry.target_mcse) if report.entry.target_mcse else None
