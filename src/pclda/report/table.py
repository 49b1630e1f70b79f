"""A table for a reader, before it is written as Markdown, LaTeX or HTML."""

from dataclasses import dataclass

from pclda.report.text import Text

Row = list[Text]


@dataclass(frozen=True)
class RowGroup:
    """Rows between two rules, with or without a heading."""

    heading: Text
    rows: list[Row]


@dataclass(frozen=True)
class Table:
    header: Row
    groups: list[RowGroup]
    note: Text
    #: How many columns, from the first on, hold words and so are set flush left.
    word_columns: int = 1
