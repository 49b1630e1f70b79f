# yaml-language-server: $schema=../../config/schema.json
# The simulation section of a paper about a new classifier. README.md in this folder walks through it.
title: A screened discriminant against two lasso rules
replicates: 100
output: new_method

models:
  Three genes:
    base: gaussian
    params: {correlation: ar1, rho: 0.5, signal_on: beta, size: [1.668, 0.834, 0, 0, 1.112]}
  Equal correlation:
    base: gaussian
    params: {correlation: equal, rho: 0.5, nonzero: 10, size: 0.7}
  Unequal variances: {generator: "my_models.py:Unequal", params: {ratio: 2}}

methods:
  Screened: {estimator: "my_methods.py:ScreenedLDA", label: 'Screened LDA ($\hat k$)', color: "#D55E00", marker: s}
  Fixed: {estimator: "my_methods.py:ScreenedLDA", sweep: {k: [2, 5, 10, 20, 40]}, label: Screened LDA, color: "#D55E00"}
  glmnet: {r: glmnet.R, params: {alpha: 0.5}, label: 'glmnet ($\alpha = 0.5$)', color: "#0072B2", marker: o}

metrics:
  angle: {scorer: "my_metrics.py:angle", label: Angle to β (degrees), better: lower}

scenarios:
  comparison:
    model: {use: [Three genes, Equal correlation, Unequal variances], n: [100, 200], p: 400}
    methods: [Screened, DSDA, glmnet]
    metrics: [selected, angle]
    table: {spread: se, digits: 1, percent: true, bold: best, width: 6.4}
    plot: {kind: box, x: n, metrics: [test_error], width: 3.17, font_size: 8, captions: false}

  tuning:
    model: {use: Three genes, n: 100, p: 400}
    methods: [Fixed, DSDA, Bayes]
    table: {spread: se, digits: 1, percent: true}
    plot: {x: k, metrics: [risk], width: 3.17, font_size: 8, captions: false}
