"""These modules turn a user's classifier into a `Method`. `estimator.py` does so for Python, and `r.py` for R."""
