# yaml-language-server: $schema=../../config/schema.json
title: The figures and the table of a theory paper
seed: 1
replicates: 100
output: theory_paper

labels:
  gamma: '$\gamma$'
  signal: '$\alpha$'
  penalty: '$\lambda$'
  loading_norm: '$\sigma_A\sqrt{p}$'
  risk: Risk

methods:
  # Ridge-LOO adds alpha to X'X, so this adds the penalty λ to the sample covariance X'X/n.
  RDA: {base: Ridge-LOO, params: {alpha: =penalty * n}, label: Ridge}
  Least squares: {base: GLS-LOO, color: '#D55E00', marker: o}
  Ridge: {base: Ridge-LOO, params: {alpha: 100}, color: '#0072B2', marker: s}

curves:
  Limit: {function: "theory.py:limiting_risk", label: 'Limit as $n \to \infty$'}
  Bayes: {formula: =Phi(-sqrt(eta) / 2), label: Bayes risk}

scenarios:
  proportional:
    description: >-
      The classes are normal with identity covariance and equal sizes, and their means are 2α apart. The limit is that
      of Dobriban and Wager (2018).
    model:
      use: gaussian
      n: [8, 32, 128]
      gamma: [0.25, 0.5, 0.75, 1, 1.5, 2, 4]
      p: =gamma * n
      signal: 1.5
      penalty: 0.1
      nonzero: =p
      size: =2 * signal / sqrt(p)
      class_sizes: fixed
    replicates: 400
    methods: [RDA]
    plot:
      x: gamma
      xlabel: '$\gamma = p/n$'
      xscale: log
      lines: n
      curves: [Limit]
      width: 3.17
      font_size: 8
      captions: false
    table: {columns: n, percent: true, digits: 2, spread: se, width: 3.17}

  double_descent:
    description: Least squares starts to interpolate the training labels near p = n, where its risk has a peak.
    model: {n: 100, p: [20, 40, 60, 80, 90, 100, 110, 130, 170, 250, 500, 1000], K: 5, eta: 8, sigma_A: 0.5}
    sampler: reduced
    methods: [Least squares, Ridge]
    plot: {curves: [predicted, Bayes], ylim: [0, 0.5], width: 3.17, font_size: 8, captions: false}

  phases:
    description: A second, unlabelled sample helps PCLDA where p is larger than about n times the squared loading norm.
    model: {n: 100, p: [1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6], K: 5, eta: 8, pi1: 0.3, loading_norm: [5, 10, 20, 40, 80]}
    sampler: reduced
    replicates: 50
    methods: [PCLDA, PCLDA-split]
    plot:
      kind: heatmap
      x: p
      y: loading_norm
      versus: PCLDA-split
      curves: [predicted]
      width: 3.17
      font_size: 8
      captions: false
