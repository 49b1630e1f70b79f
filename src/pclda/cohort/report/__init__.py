"""What the report shows of a scenario on real data."""
