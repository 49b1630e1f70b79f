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
  # glmnet: {r: glmnet.R, sweep: {alpha: [0.5, 1]}}

# Models with fixed values, or a class of your own. A scenario names them under `use`.
models:
  # Sparse: {base: gaussian, params: {correlation: ar1, nonzero: 5}}
  # Unequal: {generator: "my_models.py:Unequal"}

# Your own tables. Paths are relative to this file.
datasets:
  # wide: {table: samples_by_genes.csv, label: group}
  # cohort: {table: genes_by_samples.tsv, samples: sheet.csv, label: group, groups: patient}

scenarios:
  my_sweep:
    # n rows of p features, from K latent factors. Any value may be a list, and every combination is run.
    model: {n: 100, p: [300, 1000, 3000], K: 5, eta: 8, sigma_A: 0.3, pi1: 0.5, covariance: identity}
    # Also built in: PCLDA, PCLDA-split, PCLDA-LOO, PCLDA-edge, GLS-Naive, GLS-Oracle, GLS-ERM, GLS-Zero, Ridge-LOO,
    # PAMR, PenalizedLDA, PenalizedLDA-R, DSDA, Elastic-Net, Adaptive-LDA, Majority, Oracle-LS and Bayes-X.
    methods: [PCLDA-Khat, GLS-Plugin, GLS-LOO, Bayes]

  # my_data:
  #   datasets: [cohort, colon]
  #   folds: 5
  #   replicates: 10
  #   methods: [Adaptive-LDA, PAMR, Majority]
  #   metrics: [auc]
