"""These modules make a model into a source of data.

A `ModelFamily` turns a grid of keys into cells. Each cell has a `Simulation`, which draws a trial for each replicate.
"""
