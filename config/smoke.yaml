# yaml-language-server: $schema=schema.json
# A tiny grid of every kind of scenario. It writes to smoke/, apart from the real results.
title: Smoke study
replicates: 4
check_theory: true

methods:
  Logistic: {estimator: sklearn.linear_model.LogisticRegression}

datasets:
  example: {table: example.csv, label: group}  # 30 rows drawn from the factor model

scenarios:
  correlated:
    model: {n: 40, p: [20, 60], K: 2, eta: 5, loading_norm: 4, covariance: correlated}
    methods: [PCLDA, PCLDA-Khat, PCLDA-split, Oracle-LS, Bayes, Bayes-X]
  reduced:
    model: {n: 100, p: [300, 1000], K: 5, eta: 8}
    sampler: reduced
    methods: [GLS-Naive, GLS-Oracle, GLS-Plugin, GLS-ERM, GLS-LOO, Ridge-LOO]
    published: gls_table
    joint_table: together
  rate:
    model: {n: [30, 120], p: 1e9, K: 2, eta: 8, sigma_A: 1}
    sampler: reduced
    methods: [PCLDA, GLS-Plugin]
    claims: [holdout_is_consistent]
    plot: {x: n, rates: {}}
  one_cell:
    model: {n: 30, p: 40, K: 2, eta: 8, noise: student_t}
    methods: [PCLDA, PAMR, PenalizedLDA, DSDA]
  table:
    datasets: [example]
    methods: [PCLDA-Khat, GLS-Plugin, Logistic]
  sparse:
    model: {use: gaussian, n: 30, p: 40, nonzero: 5}
    methods: [Adaptive-LDA, Majority, Bayes]
    metrics: [auc, selected]
