"""The jobs of a study, where their files are kept, and all contact with Snakemake."""
