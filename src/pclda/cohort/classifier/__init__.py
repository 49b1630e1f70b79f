"""The commands `pclda fit` and `pclda predict`, and the file in which a fitted classifier is stored."""
