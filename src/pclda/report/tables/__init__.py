"""This package makes a scenario's tables, in Markdown and LaTeX."""
