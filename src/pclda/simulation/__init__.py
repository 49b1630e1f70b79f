"""The kind of scenario that simulates data from a model."""
