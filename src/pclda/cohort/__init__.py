"""Everything that only real data need. The rest of pclda knows this package through `kind.py` alone."""
