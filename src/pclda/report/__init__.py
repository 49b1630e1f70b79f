"""This package turns a study's result files into its figures, its tables and the report page."""
