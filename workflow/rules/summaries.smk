# Each step reads a plan, and leaves a receipt of every file that it wrote (src/pclda/study/steps.py).


rule summarize:
    input:
        plan=store.step("{scenario}.summary"),
        blocks=study.blocks,
    output:
        receipt=store.receipt("{scenario}.summary"),
        summary=store.results / "{scenario}" / "summary.csv",
        replicates=store.results / "{scenario}" / "replicates.csv",
        differences=store.results / "{scenario}" / "differences.csv",
    log:
        store.log("{scenario}.summary"),
    localrule: True
    conda:
        study.environment
    params:
        job=study.job,
    shell:
        "{params.job} report.summarize {input.plan:q} 2>&1 | tee {log:q} >&2"


rule present:
    input:
        plan=store.step("{scenario}.figure"),
        summary=store.receipt("{scenario}.summary"),
    output:
        receipt=store.receipt("{scenario}.figure"),
        png=store.figures / "{scenario}.png",
        pdf=store.figures / "{scenario}.pdf",
        markdown=store.results / "{scenario}" / "table.md",
        latex=store.results / "{scenario}" / "table.tex",
    log:
        store.log("{scenario}.figure"),
    localrule: True
    conda:
        study.environment
    params:
        job=study.job,
    shell:
        "{params.job} report.present {input.plan:q} 2>&1 | tee {log:q} >&2"


# A scenario's name is a target: it runs that scenario, and brings the report up to date.
for scenario in study.scenarios:

    rule:
        name:
            scenario
        input:
            study.finished,
