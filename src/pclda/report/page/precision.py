"""Find which cells meet a scenario's `target_mcse`, and how many replicates the others need."""

import math
from dataclasses import dataclass

from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import plain
from pclda.wording import counted

_MOST_REPLICATES = 1_000_000
#: The number that is needed is itself an estimate, so the line to paste asks for a tenth more.
_MARGIN = 1.1
#: These replicates are enough for a first estimate of a standard deviation.
_PILOT = 20


@dataclass(frozen=True)
class CellPrecision:
    """A cell is as precise as its method with the largest standard error."""

    cell: int
    method: str
    #: It is NaN if some method has only one value.
    mcse: float
    #: The number of replicates that would meet the target, or None if that is unknown.
    needed: int | None


class Precision:
    """The target is for the scenario's leading metric, on that metric's own scale."""

    def __init__(self, report: ScenarioReport, target: float) -> None:
        self.report, self.target = report, target
        self.metric = (report.ranked_metrics or report.metrics)[0]
        self.cells = [found for found in map(self._of_cell, report.every_cell) if found]
        self.meeting = [found for found in self.cells if found.mcse <= target]
        self.short = [found for found in self.cells if found.mcse > target]

    def _of_cell(self, cell: int) -> CellPrecision | None:
        report = self.report
        known = [method for method in report.methods if not math.isnan(report.mean(cell, method, self.metric))]
        errors = {method: report.row(cell, method, self.metric).mcse for method in known}
        if not errors:
            return None
        with_one_value = [method for method, mcse in errors.items() if math.isnan(mcse)]
        if with_one_value:
            return CellPrecision(cell, with_one_value[0], math.nan, None)
        method = max(errors, key=errors.__getitem__)
        # Counting from all the replicates, and not from the successes, allows for the share of fits that fail.
        needed = math.ceil(report.scenario.replicates * min(errors[method] / self.target, 1e9) ** 2)
        return CellPrecision(cell, method, errors[method], max(needed, 2))

    @property
    def verdict(self) -> str:
        """The sentences for the page and for the end of the run. The last one leads up to `line`, if there is one."""
        report, target = self.report, f"The target of {self.target:g} for the Monte Carlo error of {self.metric}"
        sentences = [f"{target} is met in {len(self.meeting):,} of {counted(len(report.every_cell), 'cell')}."]
        if self.short:
            worst = max(self.short, key=lambda found: found.mcse)
            sentences.append(f"About {worst.needed:,} replicates are needed for {plain(report.cell_name(worst.cell))}.")
        if any(found.needed is None for found in self.cells):
            sentences.append("One value gives no Monte Carlo error.")
        if not report.has_independent_replicates:
            sentences.append("This is only the noise of splitting these samples, not the uncertainty about new ones.")
        if self._suggested > _MOST_REPLICATES:
            sentences.append(f"A scenario has at most {_MOST_REPLICATES:,} replicates, so choose a larger target.")
        if self.line:
            sentences.append(f"Under the scenario {report.name}, set:")
        return " ".join(sentences)

    @property
    def line(self) -> str:
        """The line to paste into the config, if more replicates would help."""
        return f"replicates: {self._suggested}" if 0 < self._suggested <= _MOST_REPLICATES else ""

    @property
    def _suggested(self) -> int:
        if not self.short:
            return max(_PILOT, 2 * self.report.scenario.replicates) if len(self.meeting) < len(self.cells) else 0
        wanted = _MARGIN * max(found.needed or 0 for found in self.short)
        step = 10 ** max(0, math.floor(math.log10(wanted)) - 1)
        return int(math.ceil(wanted / step) * step)
