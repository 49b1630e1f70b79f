"""A model as a source of replicates: its keys, its cells and its samples."""
