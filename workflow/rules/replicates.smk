# A key is a digest of a job's settings, code, data and package versions, so a stored output is never another job's.
# Each command runs one task of src/pclda/pipeline/tasks.py.


rule read_dataset:
    output:
        arrays=store.dataset("{key}"),
        description=store.description("{key}"),
    log:
        store.log("dataset-{key}"),
    priority: 10**9  # a bad table should stop the run at once
    localrule: True  # compute nodes often cannot download
    conda:
        "../envs/jobs.yaml"
    params:
        command=lambda job: study.command(f"dataset-{job.key}"),
    shell:
        "{params.command} >{log:q} 2>&1"


rule run_block:
    input:
        data=lambda job: [store.dataset(key) for key in [plan.block(job.key).dataset] if key],
    output:
        block=store.block("{key}"),
    log:
        store.log("block-{key}"),
    priority: lambda job: study.block_seconds(job.key)  # the longest first, so that no core waits at the end
    conda:
        "../envs/jobs.yaml"
    resources:
        mem_mb=lambda job, attempt: study.block_memory_mb(job.key, attempt),
        runtime=lambda job, attempt: study.block_minutes(job.key, attempt),
    params:
        command=lambda job: study.command(f"block-{job.key}"),
    shell:
        "{params.command} >{log:q} 2>&1"
