# The keys that release 0.3.0 added for cohorts.
replicates: 2

datasets:
  everyone: {table: values.csv, samples: sheet.csv, label: status, relabel: {c: control, t: tumour}, missing: impute,
             ignore: ["spike_*"], header: true, independent: true}
  north: {base: everyone, where: {site: north}}
  south: {base: everyone, where: {site: south}}

scenarios:
  folded:
    datasets: [everyone]
    folds: 3
    methods: [Ridge-LOO, DSDA, Majority]
    metrics: [auc, balanced_error]
    table: {spread: interval}
  across:
    datasets: [north]
    test: south
    methods: [Ridge-LOO, PCLDA-Khat]
    metrics: [auc]
