"""This package writes report.html, which is one page about the whole study, and each scenario's design.tex."""
