"""This package has the models that draw data, their Bayes classifiers, and the exact risk of a linear classifier."""
