"""These classes hold a table for a reader, before it is written as Markdown, LaTeX or HTML."""

from dataclasses import dataclass, field

from pclda.report.text import Text

Row = list[Text]


@dataclass(frozen=True)
class RowGroup:
    """A group has the rows between two horizontal lines. Its heading may be empty."""

    heading: Text
    rows: list[Row]


@dataclass(frozen=True)
class Table:
    """A table has a header, groups of rows, and a note under it."""

    header: Row
    groups: list[RowGroup]
    note: Text
    #: How many columns, from the first on, name the row. They are set flush left, and repeated if the table is cut.
    word_columns: int = 1
    #: In LaTeX these columns have their heading in two parts: a shared one, and their own.
    families: dict[int, tuple[Text, Text]] = field(default_factory=dict)
