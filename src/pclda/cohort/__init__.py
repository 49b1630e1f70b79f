"""This package has all that only real data need. The rest of pclda knows it through `kind.py` alone."""
