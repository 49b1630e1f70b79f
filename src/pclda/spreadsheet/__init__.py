"""Read a CSV, TSV or xlsx file as rows of text. Cohorts and published tables are both read this way."""

#: The largest number of values that a file may have.
MAX_VALUES = 100_000_000
