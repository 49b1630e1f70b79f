# yaml-language-server: $schema=schema.json
# This file has the slides' scenarios, in the slides' order, and then ours. README.md in this folder explains every key.
# To add a scenario, put it at the end of this file and run `./run snakemake --cores 8 NAME`.
title: Discriminant analysis in high-dimensional Gaussian latent mixtures
seed: 1
replicates: 100
output: .
check_theory: true

methods:
  PCLDA-uncentred: {base: PCLDA, params: {center: false}}
  GLS-Plugin-centred: {base: GLS-Plugin, params: {center: true}}
  GLS-Plugin-±1: {base: GLS-Plugin, params: {coding: plus_minus}}
  Linear SVM: {estimator: sklearn.svm.SVC, params: {kernel: linear, C: 1}}

models:
  Strong factors: {base: factor, params: {p: 300, K: 5, eta: 5, covariance: correlated}}
  Many features: {base: factor, params: {p: 1000, K: 5, eta: 8}}
  Weak factors: {base: factor, params: {p: 300, K: 5, eta: 5, sigma_A: 0.1, covariance: correlated}}
  Weak and wide: {base: factor, params: {p: 2000, K: 5, eta: 5, loading_norm: 3, covariance: correlated}}
  A rare class: {base: factor, params: {p: 1000, K: 5, eta: 8, pi1: 0.15}}
  Sparse: {base: gaussian, params: {p: 500, nonzero: 10, size: 0.9}}
  Sparse with AR(1): {base: gaussian, params: {p: 400, correlation: ar1, signal_on: beta, nonzero: 5, size: 0.6}}
  Sparse with equal correlation: {base: gaussian, params: {p: 400, correlation: equal, nonzero: 10, size: 0.7}}
  Dense: {base: gaussian, params: {p: 500, nonzero: 100, size: 0.35}}
  # These three are modelled on designs of Mai, Zou and Yuan (2012).
  Three genes: {base: gaussian, params: {p: 400, correlation: ar1, signal_on: beta, size: [1.668, 0.834, 0, 0, 1.112]}}
  A hidden gene: {base: gaussian, params: {p: 400, correlation: ar1, signal_on: beta, size: [1.746, 1.455, -1.6296]}}
  Mixed signs:
    base: gaussian
    params: {p: 400, correlation: equal, signal_on: beta, size: [1.185, 0.6715, -0.869, -0.8295, 1.00725]}
  Strong AR(1): {base: gaussian, params: {p: 400, correlation: ar1, rho: 0.8, nonzero: 10, size: 1}}

datasets:
  leukemia_normal_scores: {base: leukemia, transform: normal_scores}
  colon_normal_scores: {base: colon, transform: normal_scores}
  lung_normal_scores: {base: lung, transform: normal_scores}
  prostate_normal_scores: {base: prostate, transform: normal_scores}
  lymphoma_normal_scores: {base: lymphoma, transform: normal_scores}
  srbct_normal_scores: {base: srbct, transform: normal_scores}
  huntington_normal_scores: {base: huntington, transform: normal_scores}
  christensen_normal_scores: {base: christensen, transform: normal_scores}
  breast_normal_scores: {base: breast, transform: normal_scores}
  su_normal_scores: {base: su, transform: normal_scores}

scenarios:
  # ---- The slides ----

  real_data:
    datasets: [leukemia, leukemia_normal_scores, colon, lung]
    standardize: all
    methods: [PCLDA-Khat, DSDA, PenalizedLDA-R, PAMR]  # PenalizedLDA with the R package's list of penalties
    on_request: true  # it downloads
    published: real_data
    origin: slides
    plot: {title: Three gene-expression data sets}
    table: {metrics: [test_error]}
    description: >-
      The slides' protocol, which standardizes each gene over all rows before splitting. Leukemia as distributed
      disagrees with the slides. That they used each sample's normal scores is our inference, not their statement.

  auxiliary_sample:
    model: {n: 100, p: [100, 500, 1000, 2000, 4000], K: 5, eta: 5, loading_norm: 3, covariance: correlated}
    draws: common
    methods: &pclda [PCLDA, PCLDA-Khat, PCLDA-split, Oracle-LS, Bayes]
    claims: [split_gains]
    origin: slides
    plot: {title: Components from an independent sample, metrics: &both [test_error, risk]}
    description: >-
      The signal-to-noise ratio is held fixed while p grows. The slides give n and K for this plot; the other
      values are our choice.

  sample_size:
    model: {n: [50, 100, 300, 500, 700], p: 300, K: 10, eta: 5, sigma_A: 0.3, covariance: correlated}
    draws: common
    methods: *pclda
    origin: slides
    plot: {title: PCLDA against the sample size, metrics: *both}

  signal_strength:
    model: {n: 100, p: 300, K: 5, eta: [2, 4, 6, 8, 10], sigma_A: 0.3, covariance: correlated}
    draws: common
    methods: *pclda
    origin: slides
    plot: {title: PCLDA against the signal strength, metrics: *both}
    description: The slides give Δ² for one draw of the factors' covariance. We draw it anew in each replicate.

  dimension:
    model: {n: 100, p: [100, 300, 500, 700, 900], K: 5, eta: 5, sigma_A: 0.3, covariance: correlated}
    draws: common
    methods: *pclda
    origin: slides
    plot: {title: PCLDA against the dimension, metrics: *both}

  gls_intercepts:
    model: {n: 100, p: [300, 600, 1000, 2000, 4000, 6000], K: 5, eta: 8, sigma_A: 0.3, covariance: identity}
    sampler: reduced
    methods: [GLS-Naive, GLS-Oracle, GLS-Plugin, GLS-ERM, Oracle-LS, Bayes]
    origin: slides
    plot: {title: One interpolating direction with four intercepts, metrics: *both}

  gls_dimension:
    model: {n: 100, p: [300, 600, 1000, 2000, 4000], K: 5, eta: 8, sigma_A: 0.3, covariance: identity}
    sampler: reduced
    methods: [GLS-Plugin]
    published: gls_table
    joint_table: closing_table
    origin: slides
    plot: {title: GLS-Plugin against the dimension, metrics: &three [test_error, beta_error, beta0_error]}

  gls_factors:
    model: {n: 100, p: 1000, K: [3, 5, 10, 15], eta: 8, sigma_A: 0.3, covariance: identity}
    sampler: reduced
    methods: [GLS-Plugin]
    published: gls_table
    joint_table: closing_table
    origin: slides
    plot: {title: GLS-Plugin against the number of factors, metrics: *three}

  gls_loadings:
    model: {n: 100, p: 1000, K: 5, eta: 8, sigma_A: [0.01, 0.05, 0.1, 0.24], covariance: identity}
    sampler: reduced
    methods: [GLS-Plugin]
    published: gls_table
    joint_table: closing_table
    origin: slides
    plot: {title: GLS-Plugin against the size of the loadings, metrics: *three}

  # ---- Ours: the theorems at work ----

  intercept_consistency:
    model: {n: [50, 100, 200, 400], p: 1e9, K: 5, eta: 8, sigma_A: 1, pi1: [0.25, 0.5]}
    sampler: reduced
    methods: [GLS-Naive, GLS-Zero, GLS-Oracle, GLS-Plugin, GLS-LOO]
    claims: [naive_is_inconsistent, zero_intercept_fails, holdout_is_consistent]
    origin: ours
    plot: {title: Which intercepts are consistent, metrics: [excess_risk], xscale: log, yscale: log, curves: [predicted]}
    description: The excess risk of a consistent classifier goes to zero as n grows. With equal classes, β₀ is zero.

  rate_n:
    model: {n: [25, 50, 100, 200, 400], p: 1e9, K: 5, eta: 8, sigma_A: 1}
    sampler: reduced
    methods: &rated [PCLDA, PCLDA-split, GLS-Plugin]
    origin: ours
    plot: {title: The rate in n, x: n, rates: {}, curves: [predicted]}
    description: With strong loadings and p far above n², the largest term of all three bounds is K/n.

  rate_K:
    model: {n: 200, p: 1e9, K: [4, 8, 16, 32], eta: 8, sigma_A: 1}
    sampler: reduced
    methods: *rated
    origin: ours
    plot: {title: The rate in K, x: K, rates: {}, curves: [predicted]}
    description: The largest term of all three bounds is again K/n, and here K grows while n stays fixed.

  rate_xi:
    model: {n: 100, p: 1e7, K: 5, eta: 8, pi1: 0.3, loading_norm: [100, 150, 180, 220, 270, 450, 1000]}
    sampler: reduced
    methods: *rated
    origin: ours
    plot: &excess {title: The excess risk in ξ when p is far above n, x: xi, metrics: [excess_risk],
                   xscale: log, yscale: log, curves: [predicted]}
    description: >-
      As ξ falls, the term (p/nξ)² lifts the excess risk of PCLDA and of GLS from K/n up to that of a constant
      classifier. PCLDA-split has no such term. The classes are unequal, because with equal classes the shrinkage
      that this term measures does not move the boundary of a centred classifier.

  rate_xi_small_p:
    model: {n: 1000, p: 50, K: 2, eta: 8, loading_norm: [1, 1.5, 2, 3, 5, 10, 30, 100]}
    methods: [PCLDA, PCLDA-split]
    origin: ours
    plot: {<<: *excess, title: The excess risk in ξ when p is below n}
    description: >-
      Here the largest term of the bound is 1/ξ, which is the price of not observing Z.

  rate_p:
    model: {n: 100, p: [1e7, 1e8, 2e8, 3e8, 4.5e8, 7e8, 1e9], K: 5, eta: 8, pi1: 0.3, loading_norm: 1500}
    sampler: reduced
    methods: *rated
    origin: ours
    plot: {<<: *excess, title: The excess risk in p at a fixed ξ, x: p}
    description: The term (p/nξ)² appears again, and here it grows with p.

  # ---- Ours: past the slides ----

  without_second_sample:
    model: {n: 100, p: [100, 500, 1000, 2000, 4000], K: 5, eta: 5, pi1: [0.5, 0.3], loading_norm: 3, covariance: correlated}
    draws: common
    methods: [PCLDA, PCLDA-split, PCLDA-LOO, PCLDA-Khat, PCLDA-edge, Bayes-X]
    origin: ours
    plot: {title: PCLDA without a second sample, metrics: [risk], curves: [predicted]}
    description: >-
      PCLDA-LOO keeps PCLDA's direction, and takes its scale and intercept from leave-one-out scores. It gains most of
      what PCLDA-split gains from a second sample. All three are told K. Of the two methods that choose K, PCLDA-Khat
      loses the factors as p grows, and PCLDA-edge keeps them. PCLDA-LOO and PCLDA-edge are ours, and no theorem covers them.

  second_sample_phases:
    model: {n: 100, p: [1e3, 1e4, 1e5, 1e6, 1e7], K: 5, eta: 8, pi1: 0.3, loading_norm: [3, 10, 30, 100, 300]}
    sampler: reduced
    draws: common
    methods: [PCLDA, PCLDA-split]
    claims: [prediction_agrees]
    origin: ours
    plot: {title: Where a second sample matters, kind: heatmap, x: p, y: loading_norm, metrics: [risk],
           versus: PCLDA-split, curves: [predicted]}
    table: {columns: p, spread: none}
    description: >-
      The colour is PCLDA's risk minus that of PCLDA-split, and the lines are the predicted difference. A second sample
      helps in a band. Above the band the factors are so strong that PCLDA's scores are not shrunk, and below it
      neither method finds the factors.

  loo_gain:
    model: {n: 100, p: [1e5, 3e5, 1e6, 3e6, 1e7, 3e7], K: 5, eta: 8, pi1: [0.5, 0.3], loading_norm: 100}
    sampler: reduced
    draws: common
    methods: [PCLDA, PCLDA-split, PCLDA-LOO]
    origin: ours
    plot: {title: The gain from leaving one out, x: p, xscale: log, metrics: [risk], curves: [predicted],
           xlabel: 'Dimension $p$, with $n\xi \approx 10^6$'}
    description: >-
      Here nξ is about 10⁶, so p/(nξ) runs from 0.1 to 30. Once it passes 1, PCLDA's training scores are too large, and it
      predicts the larger class too often. That shows first with unequal classes. PCLDA-LOO and PCLDA-split stay level.

  interpolation_peak:
    model: {n: 100, p: [20, 40, 60, 80, 90, 100, 110, 125, 150, 200, 400, 1000], K: 5, eta: 8}
    sampler: reduced
    methods: [GLS-Plugin, GLS-LOO, Ridge-LOO, PCLDA, Bayes-X]
    origin: ours
    plot: {title: Risk across p = n, metrics: [risk, train_error], curves: [predicted]}
    description: >-
      Least squares starts to interpolate at p = n, where the fit is least stable. GLS-Plugin still errs on its
      training rows past that point: whenever its intercept is positive, it predicts class 1 for all of them.

  class_balance:
    model: {n: 100, p: 1000, K: 5, eta: 8, pi1: [0.1, 0.3, 0.5, 0.7, 0.9]}
    sampler: reduced
    methods: [GLS-Plugin, GLS-Plugin-±1, GLS-Plugin-centred, GLS-LOO, Bayes]
    origin: ours
    plot: {title: Unequal classes and their coding, metrics: [risk, excess_risk], curves: [predicted]}
    description: >-
      π₁ and 1 − π₁ are the same problem with the labels swapped, so a method that does not depend on the coding
      has a symmetric curve.

  centring:
    model: {n: 100, p: [300, 1000, 3000, 10000], K: 5, eta: 8, pi1: [0.5, 0.8]}
    sampler: reduced
    methods: [PCLDA, PCLDA-uncentred, GLS-Plugin-centred, GLS-Plugin]
    origin: ours
    plot: {title: Centred against uncentred, metrics: [excess_risk], yscale: log, curves: [predicted]}
    description: The slides' formulas do not centre. Their PCLDA results need centring, and their GLS table needs none.

  leave_one_out:
    model: {n: 100, p: [300, 1000, 3000, 10000], K: 5, eta: 8}
    sampler: reduced
    methods: [GLS-Naive, GLS-Plugin, GLS-ERM, GLS-LOO, Ridge-LOO]
    origin: ours
    plot: {title: An intercept without a second sample, metrics: [excess_risk, labelled_rows], yscale: log,
           curves: [predicted]}
    description: >-
      GLS-LOO centres, still interpolates, and takes its intercept from leave-one-out scores. Ridge-LOO also
      chooses a ridge penalty by them.

  rank_selection:
    model: {n: 100, p: 300, K: 5, eta: 5, sigma_A: [0.05, 0.1, 0.125, 0.15, 0.175, 0.2, 0.25, 0.3], covariance: [identity, correlated]}
    methods: [PCLDA-Khat, PCLDA]
    origin: ours
    plot: {title: How often the rank criterion finds K, x: sigma_A, metrics: [finds_K, rank, risk], curves: [predicted]}
    description: PCLDA is told K. PCLDA-Khat chooses it, and with no component it predicts the larger class.

  rivals:
    model: {n: 100, p: 300, K: 5, eta: 5, sigma_A: [0.1, 0.3, 1], covariance: correlated}
    methods: [PCLDA-Khat, PCLDA, PAMR, PenalizedLDA, DSDA, Bayes-X]
    origin: ours
    plot: {title: PCLDA against the sparse classifiers, xscale: log, metrics: [risk], curves: [predicted]}
    description: The signal of the factor model is dense, so this comparison favours PCLDA over the sparse methods.

  heavy_tails:
    model: {n: 100, p: 300, K: 5, eta: 8, noise: [rademacher, gaussian, student_t], noise_df: [5, 3, 2.2]}
    methods: [PCLDA, PCLDA-Khat, GLS-Plugin, GLS-LOO, Bayes]
    origin: ours
    plot: {title: Heavy-tailed noise, metrics: [test_error, rank]}
    description: >-
      Every noise has unit variance, so with few degrees of freedom most of Student's t is small and a little of
      it is huge. It lies outside the theory's sub-Gaussian assumption, and has no exact risk.

  real_data_extended:
    datasets: [leukemia, colon, lung, prostate, lymphoma, srbct]
    standardize: train
    methods: [PCLDA-Khat, Ridge-LOO, Linear SVM, DSDA, PenalizedLDA, PAMR]
    on_request: true
    origin: ours
    plot: {title: Six gene-expression data sets}
    description: Genes are standardized by the training rows alone, so the test rows stay unseen.

  # ---- Ours: one classifier for every regime ----

  regimes:
    model:
      use: [Strong factors, Many features, Weak factors, Weak and wide, A rare class, Sparse, Sparse with AR(1),
            Sparse with equal correlation, Dense, Three genes, A hidden gene, Mixed signs, Strong AR(1)]
      n: 100
    methods: [Adaptive-LDA, PCLDA-Khat, Ridge-LOO, PAMR, PenalizedLDA, DSDA, Elastic-Net]
    on_request: true
    origin: ours
    plot: {title: Distance from the best method in thirteen regimes, kind: gap, metrics: [risk]}
    table: {percent: true, digits: 1, spread: se}
    description: >-
      The first five are factor models, and the others are Gaussian classes with a sparse or a dense signal.
      Adaptive-LDA was tuned on these regimes, which flatters it a little.

  ten_data_sets:
    datasets: [leukemia, colon, lung, prostate, lymphoma, srbct, huntington, christensen, breast, su,
               leukemia_normal_scores, colon_normal_scores, lung_normal_scores, prostate_normal_scores,
               lymphoma_normal_scores, srbct_normal_scores, huntington_normal_scores, christensen_normal_scores,
               breast_normal_scores, su_normal_scores]
    methods: [Adaptive-LDA, PCLDA-Khat, Ridge-LOO, PAMR, Linear SVM, Elastic-Net]
    on_request: true  # it downloads
    origin: ours
    plot: {title: Distance from the best method on ten data sets, kind: gap}
    table: {digits: 1, metrics: [test_error]}
    description: >-
      Each data set as it is distributed, and as each sample's normal scores, with the same splits. Genes are
      standardized by the training rows. Adaptive-LDA was tuned on these data, which flatters it a little.
