"""The models that draw data, with their Bayes classifiers and the exact risk of a linear classifier."""
