"""This package says what the report shows of a scenario on real data."""
