"""From a study's result files to its figures, its tables and the report page."""
