"""Real data: the public gene-expression sets, and users' own tables."""
