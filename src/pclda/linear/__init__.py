"""This package has the mathematics of each classifier. A fitting function takes arrays and returns a `LinearRule`.

Throughout, X has n rows and p features, and the labels y are 0, …, G − 1. Π centres the columns. The study and the
scikit-learn estimators both call these functions, which import only NumPy until they need more.
"""
