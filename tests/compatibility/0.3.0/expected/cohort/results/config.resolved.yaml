seed: 1
replicates: 2
check_theory: false
max_memory_gb: 16
methods: {}
models: {}
metrics: {}
datasets:
  everyone:
    table: ../../values.csv
    label: status
    samples: ../../sheet.csv
    independent: true
    relabel: {c: control, t: tumour}
    unlabelled: refuse
    header: true
    ignore: [spike_*]
    missing: impute
  north:
    independent: false
    where:
      site: [north]
    unlabelled: refuse
    missing: refuse
    base: everyone
  south:
    independent: false
    where:
      site: [south]
    unlabelled: refuse
    missing: refuse
    base: everyone
scenarios:
  folded:
    datasets: [everyone]
    methods: [Ridge-LOO, DSDA, Majority]
    metrics: [auc, balanced_error]
    sampler: full
    draws: independent
    n_test: 200
    standardize: train
    plot: {yscale: linear, kind: mean, captions: true}
    table: {center: mean, spread: interval, bold: none, width: 4.8}
    description: ''
    on_request: false
    folds: [3]
    replicates: 2
  across:
    datasets: [north]
    methods: [Ridge-LOO, PCLDA-Khat]
    metrics: [auc]
    sampler: full
    draws: independent
    n_test: 200
    standardize: train
    plot: {yscale: linear, kind: mean, captions: true}
    table: {center: mean, bold: none, width: 4.8}
    description: ''
    on_request: false
    test: [south]
    replicates: 1
