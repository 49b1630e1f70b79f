"""This package builds a data set from its entries, and checks it before a study uses it. Start at `for_study.py`."""
