"""This package defines the models, methods and metrics of a study, and runs its replicates.

Start with `contracts`, which says what each of those must provide, and then read `replicate.py`.
"""
