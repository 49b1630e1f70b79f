# A key is a digest of the job's settings, code, data and package versions, so a stored output is never stale.


rule read_dataset:
    output:
        arrays=store.dataset("{key}"),
        description=store.dataset_description("{key}"),
    log:
        store.log("dataset-{key}"),
    priority: 10**9  # a bad table should stop the run at once
    localrule: True  # compute nodes often cannot download
    conda:
        study.environment
    params:
        job=study.job,
        spec=study.dataset_spec,
    shell:
        "{params.job} data.prepare {params.spec:q} {output.arrays:q} {output.description:q} 2>&1 | tee {log:q} >&2"


rule run_block:
    input:
        data=ancient(study.block_data),
    output:
        store.block("{key}"),
    log:
        store.log("block-{key}"),
    priority: study.block_seconds  # the longest first, so that no core waits at the end
    conda:
        study.environment
    resources:
        mem_mb=study.block_memory_mb,
        runtime=study.block_minutes,
    params:
        job=study.job,
        spec=study.block_spec,
    shell:
        "{params.job} engine.block {params.spec:q} {output:q} {input.data:q} 2>&1 | tee {log:q} >&2"
