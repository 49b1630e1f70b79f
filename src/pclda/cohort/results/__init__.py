"""The result files of a scenario on real data, with their intervals and tests."""
