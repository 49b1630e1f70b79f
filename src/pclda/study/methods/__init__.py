"""This package has the built-in methods of a study. Their formulas are in `pclda.linear`."""
