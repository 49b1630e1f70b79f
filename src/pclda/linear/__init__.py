"""The mathematics of each classifier: arrays in, a linear rule out. Labels are 0, …, G − 1.

The study and the scikit-learn estimators both call these functions, which import NumPy alone until they need more.
"""
