"""This package writes the result files of a scenario on real data, with their intervals and tests."""
