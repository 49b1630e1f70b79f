"""Find the header among the first rows of a file."""

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.columns import MISSING, column_number, is_numeric
from pclda.cohort.reading.headings import is_row_numbers, may_hold_names, names_genes
from pclda.cohort.reading.names import KnownNames, positions
from pclda.cohort.reading.questions import Questions
from pclda.errors import InputError, abridge, suggest
from pclda.spreadsheet.text_file import Row, TextFile, usual_width


def header_with(text: TextFile, name: str, entry: DatasetEntry, questions: Questions, hint: str = "") -> Row:
    """Return the first row that has a column of this name."""
    least = max(2, usual_width(text.top) // 2)
    wide = [row for row in text.top if len(row.cells) >= least]
    if not wide:
        raise InputError(f"{text.path}: the file has one column, and needs names or genes beside {name!r}")
    # cBioPortal describes each column in four rows that start with #, above the header. The keys may name either.
    if all(row.cells[0].startswith("#") for row in wide[:4]):
        beside = entry.sample_column
        wide.sort(key=lambda row: (not (beside and positions(beside, row.cells)), row.cells[0].startswith("#")))
    short = text.top[:1] if usual_width(text.top) == 2 else []  # as R writes a single column
    head = next((row for row in wide + short if positions(name, row.cells)), None)
    if head is None and column_number(name):
        return wide[0]
    if head is None:
        if _is_like_values(text, wide[0], KnownNames()):
            hint = ". That row holds values. If there is no header, set `header: false` and, say, `label: column 2`"
        raise InputError(f"{text.path}, row {wide[0].number}: no column {name!r}; {suggest(name, wide[0].cells)}{hint}")
    # R's short header above an empty last column looks like a separator at the end of each row.
    below = [row for row in text.top if row.number > head.number]
    is_short = below and all(row.fields == head.fields + 1 for row in below) and usual_width(below) <= len(head.cells)
    if is_short and not entry.header and not may_hold_names(head.cells[0]):
        questions.require(
            f"{text.path}, row {head.number}: the rows have one field more than the header, and it is empty. "
            f"If {head.cells[0]!r} is not the first column's heading, give that column one in the file.",
            {"header": True},
        )
    return head


def header_or_none(text: TextFile, head: Row, known: KnownNames, entry: DatasetEntry, questions: Questions) -> Row:
    """Return this row if it is a header. Otherwise make one that takes up no line: column 1, column 2 and so on."""
    is_ambiguous = entry.header is None and _is_like_values(text, head, known)
    if is_ambiguous:
        questions.ask(
            f"{text.path}, row {head.number} ({abridge(head.cells, 3)}) looks like values.",
            {"If the table has no header": {"header": False}, "If this row is its header": {"header": True}},
        )
    if is_ambiguous or entry.header is False:
        width = max(len(head.cells), usual_width(text.top))
        return Row(head.number, head.number - 1, [f"column {j + 1}" for j in range(width)], width)
    return head


def find_header(text: TextFile, known: KnownNames) -> Row:
    """Return the row that has the most known names, or else the first row that is as wide as the table."""
    least = usual_width(text.top) - 1
    wide = [row for row in text.top if len(row.cells) >= least]
    while len(wide) > 1 and len(wide[0].cells) == 1 and not is_numeric(wide[1].cells[-1]):
        del wide[0]  # a title above two columns
    first = next((row for row in wide if len(set(row.cells) - {""}) > len(row.cells) / 2), wide[0])
    rows = [row for row in text.top if row.number <= first.number or _is_second_header(row, text.top[-1], known)]
    best = max(rows, key=lambda row: known.count(row.cells))
    if known.count(best.cells) >= 2:
        return best
    # A row that repeats one word, such as the name of a panel, above a row of words is a title.
    is_title = len(set(wide[0].cells[1:]) - {""}) == 1 and not any(map(is_numeric, first.cells))
    return first if is_title else wide[0]


def _is_second_header(row: Row, below: Row, known: KnownNames) -> bool:
    """Tell whether a later row may be the header. Its numbers count as names only beside a heading or known words."""
    corner, *cells = row.cells
    words = [cell for cell in cells if not is_numeric(cell)]
    is_headed = (may_hold_names(corner) or names_genes(corner)) and corner != below.cells[0]
    return words == cells or bool((is_headed or known.count(words) > 1) and known.count(cells) > len(cells) / 2)


def _is_like_values(text: TextFile, head: Row, known: KnownNames) -> bool:
    """Tell whether a row has numbers where the next row has them, and nothing else marks it as the header."""
    below = next((row for row in text.top if row.number > head.number), None)
    if below is None or head.fields < below.fields - (len(below.cells) < below.fields):  # R's short header
        return False
    corner = next((above for above, cell in zip(head.cells, below.cells, strict=False) if above or cell), "")
    if may_hold_names(corner) or names_genes(corner):
        return False
    over_numbers = [above for above, cell in zip(head.cells, below.cells, strict=False) if _is_value(cell)]
    numbers = list(filter(is_numeric, over_numbers))
    if not numbers or sum(map(_is_value, over_numbers)) <= len(over_numbers) / 2:
        return False
    found, n_known = known.look_up(numbers)
    has_known_names = len(set(found.values())) > min(len(numbers), n_known) / 2
    # A row that has none of a classifier's genes changes no prediction, so distinct whole numbers may name the samples.
    has_no_gene = known.are_genes and not known.count(head.cells) and not column_number(known.lists[0][0])
    numbers_samples = has_no_gene and len(set(filter(str.isdecimal, numbers))) == len(over_numbers)
    return not (has_known_names or numbers_samples or (len(numbers) > 3 and is_row_numbers("", numbers)))


def _is_value(cell: str) -> bool:
    return bool(is_numeric(cell)) or cell.casefold() in MISSING
