# A key is a digest of a job's settings, code, data and package versions. So each different job has files of its own.


# Reads a table or a public data set once for all the replicates, with the cohort to test on if there is one.
rule read_dataset:
    input:
        stale=stale("dataset-{key}"),
    output:
        arrays=CACHE / "datasets" / "{key}.npz",
        description=CACHE / "datasets" / "{key}.json",
        receipt=RECEIPTS / "dataset-{key}.json",
    log:
        LOGS / "dataset-{key}.log",
    priority: 10**9  # a bad table should stop the run at once
    localrule: True  # compute nodes often cannot download
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
        dataset=arguments("dataset-{key}"),  # --dataset colon
    shell:
        "{params.program:q} read_dataset {params.config:q} {params.dataset:q} --output {output:q} --log {log:q}"


# Runs some replicates of one cell: draws or splits the data, fits the methods, and measures them.
# A cell that several scenarios share is run once, under the name of the first scenario.
rule run_block:
    input:
        data=lambda job: study.upstream_files(f"block-{job.key}", ".npz"),  # from read_dataset, for real data
        stale=stale("block-{key}"),
    output:
        block=CACHE / "blocks" / "{key}.npz",
        receipt=RECEIPTS / "block-{key}.json",
    log:
        LOGS / "block-{key}.log",
    priority: lambda job: round(1000 * study.plan.resources[job.key].seconds)  # the longest jobs start first
    conda:
        "../envs/jobs.yaml"
    resources:
        mem_mb=lambda job, attempt: study.plan.resources[job.key].memory_mb * 2 ** (attempt - 1),
        runtime=lambda job, attempt: study.plan.resources[job.key].minutes_limit * 4 ** (attempt - 1),
    params:
        program=PROGRAM,
        config=CONFIG,
        # --scenario dimension --cell p=300 --methods Bayes PCLDA --replicates 1 100
        replicates=arguments("block-{key}"),
    shell:
        "{params.program:q} run_block {params.config:q} {params.replicates:q}"
        " --input {input.data:q} --output {output:q} --log {log:q}"


# Checks the statements of the theory that need no scenario.
rule check_theory:
    input:
        stale=stale("theory-{key}"),
    output:
        verdicts=CACHE / "theory" / "{key}.json",
        receipt=RECEIPTS / "theory-{key}.json",
    log:
        LOGS / "theory-{key}.log",
    priority: 10_000  # its time in milliseconds, as for a block
    conda:
        "../envs/jobs.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "{params.program:q} check_theory {params.config:q} --output {output:q} --log {log:q}"
