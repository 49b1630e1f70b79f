# Joins a simulation's blocks into one table of replicates, and computes their means and paired differences.
# The blocks' names are piped, since there can be too many for a program's arguments.
rule summarize_simulation:
    input:
        blocks=lambda job: study.blocks(job.scenario),  # from run_block
        stale=stale("{scenario}.summary"),
    output:
        replicates=RESULTS / "{scenario}" / "replicates.csv",
        summary=RESULTS / "{scenario}" / "summary.csv",
        differences=RESULTS / "{scenario}" / "differences.csv",
        failures=RESULTS / "{scenario}" / "failures.csv",
        warnings=RESULTS / "{scenario}" / "warnings.csv",
        cells=RESULTS / "{scenario}" / "cells.csv",
        receipt=RECEIPTS / "{scenario}.summary.json",
    log:
        LOGS / "{scenario}.summary.log",
    wildcard_constraints:
        scenario=study.summarized_by("summarize_simulation"),
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "printf '%s\\n' {input.blocks:q} |"
        " {params.program:q} summarize_simulation {params.config:q} --scenario {wildcards.scenario}"
        " --input - --output {output:q} --log {log:q}"


# Does the same for real data, and also writes each sample's predictions and the most important features.
rule summarize_cohort:
    input:
        blocks=lambda job: study.blocks(job.scenario),  # from run_block
        descriptions=lambda job: study.descriptions(job.scenario),  # from read_dataset
        stale=stale("{scenario}.summary"),
    output:
        replicates=RESULTS / "{scenario}" / "replicates.csv",
        summary=RESULTS / "{scenario}" / "summary.csv",
        differences=RESULTS / "{scenario}" / "differences.csv",
        failures=RESULTS / "{scenario}" / "failures.csv",
        warnings=RESULTS / "{scenario}" / "warnings.csv",
        datasets=RESULTS / "{scenario}" / "datasets.csv",
        samples=RESULTS / "{scenario}" / "samples.csv",
        predictions=RESULTS / "{scenario}" / "predictions.csv",
        features=RESULTS / "{scenario}" / "features.csv",
        receipt=RECEIPTS / "{scenario}.summary.json",
    log:
        LOGS / "{scenario}.summary.log",
    wildcard_constraints:
        scenario=study.summarized_by("summarize_cohort"),
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "printf '%s\\n' {input.blocks:q} {input.descriptions:q} |"
        " {params.program:q} summarize_cohort {params.config:q} --scenario {wildcards.scenario}"
        " --input - --output {output:q} --log {log:q}"


# Evaluates the theoretical curves at the cells, for a scenario with `plot.curves`.
rule trace_curves:
    input:
        tables=lambda job: study.tables(job.scenario),
        stale=stale("{scenario}.curves"),
    output:
        curves=RESULTS / "{scenario}" / "curves.csv",
        receipt=RECEIPTS / "{scenario}.curves.json",
    log:
        LOGS / "{scenario}.curves.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "{params.program:q} trace_curves {params.config:q} --scenario {wildcards.scenario}"
        " --input {input.tables:q} --output {output:q} --log {log:q}"


# Fits the slopes of the excess risks on log axes, for a scenario with `plot.rates`.
rule fit_slopes:
    input:
        tables=lambda job: study.tables(job.scenario),
        stale=stale("{scenario}.slopes"),
    output:
        slopes=RESULTS / "{scenario}" / "slopes.csv",
        receipt=RECEIPTS / "{scenario}.slopes.json",
    log:
        LOGS / "{scenario}.slopes.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "{params.program:q} fit_slopes {params.config:q} --scenario {wildcards.scenario}"
        " --input {input.tables:q} --output {output:q} --log {log:q}"


# Compares our numbers with published ones, for a scenario with `published`.
rule compare_published:
    input:
        tables=lambda job: study.tables(job.scenario),
        stale=stale("{scenario}.published"),
    output:
        published=RESULTS / "{scenario}" / "published.csv",
        receipt=RECEIPTS / "{scenario}.published.json",
    log:
        LOGS / "{scenario}.published.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "{params.program:q} compare_published {params.config:q} --scenario {wildcards.scenario}"
        " --input {input.tables:q} --output {output:q} --log {log:q}"
