"""This package reads a config file, checks its keys, and reports each mistake with its file, line and cause."""
