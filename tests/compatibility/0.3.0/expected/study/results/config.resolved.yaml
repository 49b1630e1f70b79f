seed: 5
replicates: 3
check_theory: false
max_memory_gb: 16
methods:
  Equal priors:
    base: PCLDA
    params: {priors: equal}
    recheck: true
    oracle: false
  Tuned on hold-out:
    base: PAMR
    params: {cv: holdout}
    recheck: true
    oracle: false
  Told: {estimator: '../../mine.py:Told', recheck: true, oracle: true}
  Recentred: {estimator: '../../mine.py:Recentred', recheck: false, oracle: false}
models: {}
metrics: {}
datasets: {}
scenarios:
  common:
    model:
      n: [40]
      p: [30, 90]
      K: [3]
      eta: [6.0]
      loading_norm: [4.0]
      pi1: [0.3]
      covariance: [correlated]
      noise: [gaussian]
      noise_df: [5.0]
    methods: [PCLDA, PCLDA-split, PCLDA-LOO, PCLDA-edge, Equal priors, Bayes-X]
    sampler: full
    draws: common
    n_test: 200
    standardize: train
    plot: {yscale: linear, kind: mean, captions: true}
    table: {center: median, bold: none, width: 4.8}
    description: ''
    on_request: false
    published: ../../theirs.csv
    target_mcse: 0.01
    replicates: 3
  factorial:
    model:
      n: [45]
      p: [40]
      K: [3]
      eta: [8.0]
      sigma_A: [0.3]
      pi1: [0.5]
      covariance: [identity]
      classes: [2, 3]
      loading_share: [0.5, 1.0]
      label_noise: [0.05]
      class_sizes: [fixed]
      noise: [gaussian]
      noise_df: [5.0]
    methods: [PCLDA, Elastic-Net]
    metrics: [selected]
    sampler: full
    draws: independent
    n_test: 200
    standardize: train
    plot: {yscale: linear, kind: nested_loop, captions: true}
    table: {center: mean, bold: none, width: 4.8}
    description: ''
    on_request: false
    replicates: 3
  sparse:
    model:
      use: [gaussian]
      n: [40]
      p: [20, 40]
      nonzero: [3]
      size: [1, 2]
    methods: [Tuned on hold-out, PenalizedLDA, PenalizedLDA-R, Told, Recentred]
    metrics: [selected_true, selected_false, exact_recovery]
    sampler: full
    draws: independent
    n_test: 200
    n_holdout: 30
    standardize: train
    plot:
      x: p
      columns: size
      metrics: [risk]
      yscale: linear
      kind: mean
      captions: true
    table: {center: mean, bold: none, width: 4.8}
    description: ''
    on_request: false
    replicates: 3
