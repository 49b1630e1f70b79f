"""What a reader must know first about real data: Majority, each class's error, the sheet, and unlike samples."""

import math
from collections.abc import Iterator

import numpy as np

from pclda.cohort.report.sheet import Rival, Sheet, rival_columns
from pclda.cohort.results.diagnostics import Diagnostics
from pclda.cohort.results.samples import SAMPLE_COLUMNS
from pclda.report.page.findings import Finding, finding, is_majority
from pclda.report.page.prose import listing, p_value_in_words, sentence
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import Bold, Text, joined, spans
from pclda.results import ranking
from pclda.results.results import Estimate
from pclda.wording import counted

ERROR = "test_error"
#: With more cells than this, only the tables tell each class's error.
_MOST_TOLD = 3
_MOST_NAMED = 6
_CONFOUNDING = " If it is a batch, a site or the like, the genes may be telling that and not the class."


class CohortFindings:
    def __init__(self, report: ScenarioReport, diagnostics: dict[int, Diagnostics]) -> None:
        self.report, self._diagnostics = report, diagnostics
        #: The contenders that look at the genes.
        self.methods = [method for method in ranking.contenders(report.scenario) if not is_majority(report, method)]
        #: By cell, those of them that beat Majority.
        self.winners = ranking.beat_majority(report)

    def all(self) -> list[Finding]:
        """The most important first."""
        report, cells = self.report, self.report.every_cell
        alerts = [*filter(None, map(self._unlike_samples, cells)), *self._rival_columns()]
        # The first finding has said all that a contest of one method with Majority could.
        contenders = self.methods if len(self.methods) == 1 else ranking.contenders(report.scenario)
        rest = [finding(report, contenders, eligible={method for own in self.winners.values() for method in own})]
        rest += filter(None, map(self._class_errors, cells if len(cells) <= _MOST_TOLD else []))
        first = [Finding(self._against_majority())] if self.methods else []
        return [*first, *(Finding(text, is_alert=True) for text in alerts), *map(Finding, rest)]

    def table(self, cell: int) -> Table:
        """Each method's error, whether it beats Majority, and its error in each class."""
        report, classes = self.report, sorted(self.report.class_counts(cell))
        rows: list[Row] = []
        for method in [m for m in report.methods if not math.isnan(report.mean(cell, m, ERROR))]:
            row, by_class = report.row(cell, method, ERROR), report.class_errors(cell, method)
            count = f" [{row.replicates} of {row.replicates + row.failed}]" if row.failed else ""
            errors = [_with_interval(by_class.get(name)) for name in classes]
            rows.append([report.label(method), self._verdict(cell, method), _with_interval(row) + count, *errors])
        header: Row = ["Method", "Beats Majority", "Error", *(f"Error in “{name}”" for name in classes)]
        note = (
            f"In percent, with 95% intervals for new samples. {self._majority(cell)}. The p-values are those of a "
            "paired test of the error, and a “yes” allows for the number of such tests in this scenario."
        )
        if positive := report.cell_records[cell]["positive_class"]:
            note += f" The positive class is “{positive}”: the sensitivity is 100 less its error."
        return Table(header, [RowGroup("", rows)], note, word_columns=2)

    def _verdict(self, cell: int, method: str) -> Text:
        if method not in self.methods:
            return "–"
        if ranking.mostly_failed(self.report, cell, method):
            return "mostly failed"
        test = ranking.against_majority(self.report, cell, method)
        if test is None or math.isnan(test.p_value):
            return "no test"
        if test.mean >= 0:
            return "no"
        p_value = p_value_in_words(test.p_value)
        verdict = Bold("yes") if method in self.winners.get(cell, []) else "not shown"
        return spans(verdict, f" (p {p_value if p_value.startswith('<') else '= ' + p_value})")

    def _majority(self, cell: int) -> str:
        rule, error = f"Majority always says “{self.report.majority_class(cell)}”", self.report.majority_error(cell)
        return rule if math.isnan(error) else f"{rule}, and errs on {self._error(error)}"

    def _against_majority(self) -> Text:
        report = self.report
        won = [cell for cell in report.every_cell if self.winners.get(cell)]
        rule = self._majority(0) if len(report.every_cell) == 1 else "Majority always says the largest class"
        if not won:
            return spans(Bold("No method was shown to beat Majority."), f" {rule}.")
        if len(report.every_cell) == 1:
            others = [method for method in self.methods if method not in self.winners[0]]
            errors = (spans(report.label(m), f" ({self._error(report.mean(0, m, ERROR))})") for m in self.winners[0])
            said = [
                sentence(listing(errors, most=_MOST_NAMED), " ", Bold("beat Majority"), " in misclassification error")
            ]
            said += [sentence("That was not shown for ", self._names(others, "or"))] if others else []
            return joined(" ", [*said, f"{rule}."])
        counts = {method: sum(method in self.winners[cell] for cell in won) for method in self.methods}
        tallies = (spans(report.label(m), f" in {counts[m]}") for m in sorted(counts, key=lambda m: -counts[m]))
        opening = f" in {len(won)} of the {counted(len(report.every_cell), report.cells_are)}: "
        said = [sentence(Bold("Some method beat Majority"), opening, listing(tallies, most=_MOST_NAMED))]
        if lost := [report.cell_name(cell) for cell in report.every_cell if cell not in won]:
            said.append(sentence("No method was shown to beat it in ", listing(lost, "or", _MOST_NAMED)))
        return joined(" ", [*said, f"{rule}."])

    def _names(self, methods: list[str], conjunction: str) -> Text:
        return listing(map(self.report.label, methods), conjunction, _MOST_NAMED)

    def _leader(self, cell: int) -> str | None:
        """The method with the least error, whether or not its lead means anything."""
        gaps = ranking.gaps(self.report, cell, ERROR)
        return min((method for method in self.methods if method in gaps), key=gaps.__getitem__, default=None)

    def _where(self, cell: int) -> str:
        return f"{self.report.cell_name(cell)}: " if len(self.report.every_cell) > 1 else ""

    def _class_errors(self, cell: int) -> Text:
        if (leader := self._leader(cell)) is None:
            return ""
        errors = {name: row.mean for name, row in self.report.class_errors(cell, leader).items() if row.mean >= 0}
        worst_first = sorted(errors, key=lambda name: -errors[name])
        told = listing((f"{self._error(errors[name])} of “{name}”" for name in worst_first), most=_MOST_NAMED)
        positive = self.report.cell_records[cell]["positive_class"]
        closing = f" The positive class is “{positive}”." if positive else ""
        return spans(self._where(cell), self.report.label(leader), " errs on ", told, ".", closing) if errors else ""

    def _unlike_samples(self, cell: int) -> Text:
        if not (count := self.report.unlike_training(cell)):
            return ""
        return spans(
            self._where(cell),
            Bold(f"{count} test samples {'is' if count.startswith('1 ') else 'are'} unlike the training samples."),
            " The errors include them, and so may show a difference between the cohorts, such as their scale. "
            "The column flag of samples.csv says why.",
        )

    def _rival_columns(self) -> Iterator[Text]:
        """A data set that has several cells is named once for each column."""
        report, told = self.report, set[tuple[str, str]]()
        for cell, sheet in _sheets(report).items():
            if (leader := self._leader(cell)) is None:
                continue
            dataset = report.cell_records[cell]["dataset"]
            rivals = rival_columns(sheet, self._diagnostics[cell].calls[leader], report.majority_error(cell))
            if rivals := [rival for rival in rivals if (dataset, rival.column) not in told]:
                told |= {(dataset, rival.column) for rival in rivals}
                yield self._rivalry(cell, leader, *rivals)

    def _rivalry(self, cell: int, leader: str, best: Rival, *others: Rival) -> Text:
        genes = self.report.mean(cell, leader, ERROR)
        how = "at least as well" if best.error <= genes + 1e-12 else "about as well"
        more = listing((f"“{rival.column}” ({self._error(rival.error)})" for rival in others), most=_MOST_NAMED)
        return spans(
            self._where(cell),
            Bold(f"The column “{best.column}” alone predicts the label {how} as the genes do."),
            f" On the same test samples it errs on {self._error(best.error)}, against {self._error(genes)} for ",
            sentence(self.report.label(leader)),
            _CONFOUNDING if leader in self.winners[cell] else "",
            sentence(" The same goes for ", more) if others else "",
        )

    def _error(self, share: float) -> str:
        return self.report.unit(ERROR).in_prose(share)


def _sheets(report: ScenarioReport) -> dict[int, Sheet]:
    """By cell, for those whose samples have further columns."""
    by_cell: dict[int, list[dict[str, str]]] = {}
    for row in report.records("samples.csv"):
        by_cell.setdefault(row["cell"], []).append(row)
    sheets = {}
    for cell, rows in by_cell.items():
        chain = report.datasets[report.cell_records[cell]["dataset"]]
        roles = {str(entry.get(key, "")).casefold() for entry in chain for key in ("label", "groups")}
        ours = {*SAMPLE_COLUMNS, *report.scenario.cells[cell].columns, "cell"}
        columns = {name: [row[name] for row in rows] for name in rows[0].keys() - ours if rows[0][name] is not None}
        # The file has "sheet_" before a name that it uses itself.
        names = {name: name.removeprefix("sheet_") if name.removeprefix("sheet_") in ours else name for name in columns}
        columns = {
            names[n]: columns[n] for n in sorted(columns) if names[n].casefold() not in roles and any(columns[n])
        }
        if columns:
            groups = [f"group {row['split_group']}" if row["split_group"] else str(at) for at, row in enumerate(rows)]
            y, numbers = (np.unique(texts, return_inverse=True)[1] for texts in ([r["truth"] for r in rows], groups))
            is_external = np.array([row["is_external"] == "True" for row in rows])
            sheets[cell] = Sheet([row["sample"] for row in rows], y, is_external, numbers, columns)
    return sheets


def _with_interval(row: Estimate | None) -> str:
    if row is None or math.isnan(row.mean):
        return "–"
    return f"{100 * row.mean:.1f}" + ("" if math.isnan(row.low) else f" ({100 * row.low:.1f} to {100 * row.high:.1f})")
