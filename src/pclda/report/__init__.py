"""From stored replicates to summaries, figures, tables and the report page."""
