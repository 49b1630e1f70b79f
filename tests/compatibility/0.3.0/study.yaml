# The keys that release 0.3.0 added for simulations.
seed: 5
replicates: 3

methods:
  Equal priors: {base: PCLDA, params: {priors: equal}}
  Tuned on hold-out: {base: PAMR, params: {cv: holdout}}
  Told: {estimator: "mine.py:Told", oracle: true}
  Recentred: {estimator: "mine.py:Recentred", recheck: false}

scenarios:
  common:
    model: {n: 40, p: [30, 90], K: 3, eta: 6, pi1: 0.3, loading_norm: 4, covariance: correlated}
    draws: common
    methods: [PCLDA, PCLDA-split, PCLDA-LOO, PCLDA-edge, Equal priors, Bayes-X]
    target_mcse: 0.01
    published: theirs.csv
    table: {center: median}
  factorial:
    model: {n: 45, p: 40, K: 3, eta: 8, classes: [2, 3], loading_share: [0.5, 1], label_noise: 0.05, class_sizes: fixed}
    methods: [PCLDA, Elastic-Net]
    metrics: [selected]
    plot: {kind: nested_loop}
  sparse:
    model: {use: gaussian, n: 40, p: [20, 40], nonzero: 3, size: [1, 2]}
    n_holdout: 30
    methods: [Tuned on hold-out, PenalizedLDA, PenalizedLDA-R, Told, Recentred]
    metrics: [selected_true, selected_false, exact_recovery]
    plot: {x: p, columns: size, metrics: [risk]}
