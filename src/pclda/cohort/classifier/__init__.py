"""This package has the commands `pclda fit` and `pclda predict`, and the file that stores a fitted classifier."""
