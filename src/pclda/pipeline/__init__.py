"""This package plans a study's jobs, runs them under Snakemake, and decides which stored results are current."""
