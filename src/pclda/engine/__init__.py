"""What a replicate job runs: draw or split the data, fit each method, measure it.

These modules import NumPy alone, because a job's start-up would otherwise cost more than its work.
"""
