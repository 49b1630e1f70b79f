# yaml-language-server: $schema=pclda.schema.json
# Check it with `pclda check FILE`, run it with `pclda run FILE`. Results go to a folder named after the file.
# `pclda schema` describes every key.
seed: 1
replicates: 100

# Variants of the built-in methods, any scikit-learn classifier, or a class of your own.
methods:
  # PCLDA-3: {base: PCLDA, params: {n_components: 3}}
  # SVM: {estimator: sklearn.svm.LinearSVC, params: {C: 0.1}}
  # Mine: {estimator: "my_methods.py:MyClassifier"}

# Your own tables. Paths are relative to this file.
datasets:
  # wide: {table: samples_by_genes.csv, label: group}
  # cohort: {table: genes_by_samples.tsv, samples: sheet.csv, label: group}

scenarios:
  my_sweep:
    # Any value may be a list, and lists cross.
    model: {n: 100, p: [300, 1000, 3000], K: 5, eta: 8, sigma_A: 0.3, pi1: 0.5, covariance: identity}
    # Also built in: PCLDA, PCLDA-split, GLS-Naive, GLS-Oracle, GLS-ERM, GLS-Zero, Ridge-LOO, PAMR,
    # PenalizedLDA, DSDA, Oracle-LS and Bayes-X.
    methods: [PCLDA-Khat, GLS-Plugin, GLS-LOO, Bayes]

  # my_data:
  #   datasets: [cohort, colon]
  #   methods: [PCLDA-Khat, Ridge-LOO, SVM]
