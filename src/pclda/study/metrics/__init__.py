"""These modules compute the metrics of a fit. `registry.py` lists the built-in ones."""
